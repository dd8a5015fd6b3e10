# Writes the man pages, completion and the reference of the commands into ${manuals}, with a program
# that links the commands' tables of options.
set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(GLOB manual_writers CONFIGURE_DEPENDS packaging/manuals/*.c)
add_executable(takt-manuals ${manual_writers})
target_link_libraries(takt-manuals PRIVATE takt_commands)
add_custom_command(OUTPUT ${manuals}/commands.md DEPENDS takt-manuals VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manuals}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manuals}/man1
  COMMAND takt-manuals ${manuals}
  COMMAND gzip -9nr ${manuals}/man1)
add_custom_target(write_manuals ALL DEPENDS ${manuals}/commands.md)
