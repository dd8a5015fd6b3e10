# The code that runs in the traced process: QEMU's plugin, and the native tracer's runtime.

file(GLOB agent_sources CONFIGURE_DEPENDS src/trace/calls/*.c src/trace/agent/*.c)
add_library(takt_agent OBJECT ${agent_sources})

file(GLOB plugin_sources CONFIGURE_DEPENDS src/trace/plugin/*.c)
add_library(takt-plugin MODULE ${plugin_sources})
target_link_libraries(takt-plugin PRIVATE takt_agent)
set_target_properties(takt-plugin PROPERTIES PREFIX "")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  enable_language(ASM)
  find_library(ZYDIS Zydis REQUIRED)
  file(GLOB runtime_sources CONFIGURE_DEPENDS src/trace/translator/*.[cS] src/trace/runtime/*.[cS])
  add_executable(takt-runtime ${runtime_sources})
  set(runtime_target takt-runtime)
  target_link_libraries(takt-runtime PRIVATE takt_agent ${ZYDIS} Threads::Threads)
  # Out of the way of the program, and where every sanitizer expects a program's memory.
  target_link_options(takt-runtime PRIVATE -fuse-ld=bfd -pie LINKER:-Ttext-segment=0x7e9000000000
                      LINKER:-z,now)
endif()
