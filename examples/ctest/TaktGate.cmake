# takt_add_gate(NAME BASELINE file LIMITS limit... [FLOOR cycles] COMMAND program argument...)
#
# Adds the test NAME, which fails if the command exceeds a limit against the stored profile, and the
# target NAME-baseline, which stores that profile.
find_program(TAKT takt REQUIRED)

function(takt_add_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 gate "" "BASELINE;FLOOR" "LIMITS;COMMAND")
  if(NOT gate_BASELINE OR NOT gate_LIMITS OR NOT gate_COMMAND)
    message(FATAL_ERROR "takt_add_gate(${name}) needs BASELINE, LIMITS and COMMAND")
  endif()
  list(TRANSFORM gate_LIMITS PREPEND "--limit=")
  if(gate_FLOOR)
    list(APPEND gate_LIMITS "--floor=${gate_FLOOR}")
  endif()
  set(profile "${CMAKE_CURRENT_BINARY_DIR}/${name}.profile")

  add_custom_target(${name}-baseline VERBATIM
    COMMAND "${TAKT}" run --hermetic -o "${gate_BASELINE}" -- ${gate_COMMAND})
  add_test(NAME ${name}-run COMMAND "${TAKT}" run --hermetic -o "${profile}" -- ${gate_COMMAND})
  add_test(NAME ${name} COMMAND "${TAKT}" diff ${gate_LIMITS} "${gate_BASELINE}" "${profile}")
  set_tests_properties(${name}-run PROPERTIES FIXTURES_SETUP ${name})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${name})
endfunction()
