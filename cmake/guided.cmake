# `make tuned`: GCC builds the code that runs for each traced instruction from a profile of its own.
set(TAKT_GUIDED "" CACHE STRING "Profile-guided optimisation: generate, use, or empty for none")

if(TAKT_GUIDED AND NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "A profile-guided build needs GCC")
endif()

file(GLOB guided_sources src/model/*.c src/collect/*.c)
if(TAKT_GUIDED STREQUAL "generate")
  set_property(SOURCE ${guided_sources} APPEND PROPERTY COMPILE_OPTIONS -fprofile-arcs)
  target_link_options(takt_core PUBLIC -fprofile-arcs)
elseif(TAKT_GUIDED STREQUAL "use")
  # Code that the training missed, or that has changed since, is optimised as usual.
  set_property(SOURCE ${guided_sources} APPEND PROPERTY COMPILE_OPTIONS
               -fprofile-use -fno-profile-values -fprofile-correction -fprofile-partial-training
               -Wno-missing-profile -Wno-coverage-mismatch)
endif()
