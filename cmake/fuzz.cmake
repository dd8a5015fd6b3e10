# Defines `fuzz_targets`: the targets of tests/fuzz in one program, which clang builds. tests/fuzz/fuzz.h
# says which sources it compiles again; the linker takes the others from takt_core.
file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fuzz_targets})
set(fuzz_sources ${fuzz_targets})
foreach(target ${fuzz_targets})
  file(STRINGS ${target} lines REGEX "Instruments: ")
  string(REGEX MATCHALL "[a-z_]+/[^ ;]+\\.c" patterns "${lines}")
  foreach(pattern ${patterns})
    file(GLOB matches src/${pattern})
    if(NOT matches)
      set(matches ${PROJECT_SOURCE_DIR}/src/${pattern}) # which fails this target alone
    endif()
    list(APPEND fuzz_sources ${matches})
  endforeach()
endforeach()
list(REMOVE_DUPLICATES fuzz_sources)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz/objects)
foreach(source ${fuzz_sources})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(REPLACE / - name ${name})
  set(object ${PROJECT_BINARY_DIR}/fuzz/objects/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} clang -c ${source} -o ${object} -MD -MF ${object}.d
            -gline-tables-only -gdwarf-4 -fsanitize=fuzzer-no-link,address,undefined
            -fno-sanitize-recover=all -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src ${LIBRARIES_CFLAGS})
  list(APPEND fuzz_objects ${object})
endforeach()

# Clang 14's ASan cannot place its heap beside a position-independent program on recent kernels.
add_custom_command(OUTPUT fuzz/fuzzer DEPENDS ${fuzz_objects} takt_core VERBATIM
  COMMAND clang++ -o fuzz/fuzzer -no-pie -fsanitize=fuzzer,address,undefined ${fuzz_objects}
          -Wl,--gc-sections,--wrap=checksum_value $<TARGET_FILE:takt_core>
          ${LIBRARIES_LINK_LIBRARIES} ${IBERTY} ${llvm_libraries} -lzstd)
add_custom_target(fuzz_targets DEPENDS fuzz/fuzzer takt takt-plugin ${runtime_target})
