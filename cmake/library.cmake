# libtakt, with its pkg-config file and the version of its CMake package. It is linked from the
# objects that the program is, so nothing is compiled twice.
file(GLOB library_sources CONFIGURE_DEPENDS src/library/*.c)
set(library_exports ${PROJECT_SOURCE_DIR}/src/library/exports.map)
add_library(libtakt SHARED ${library_sources})
set_target_properties(libtakt PROPERTIES OUTPUT_NAME takt EXPORT_NAME takt SOVERSION 0
                      VERSION ${PROJECT_VERSION} C_VISIBILITY_PRESET default
                      LINK_DEPENDS ${library_exports})
target_include_directories(libtakt PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(libtakt PRIVATE takt_core ${CMAKE_DL_LIBS})
# GLib cannot be unloaded, so dlclose must leave the library in place.
target_link_options(libtakt PRIVATE LINKER:--version-script=${library_exports} LINKER:-z,nodelete
                    $<$<NOT:$<BOOL:${TAKT_SANITIZE}>>:LINKER:--no-undefined>)

configure_file(packaging/takt.pc.in takt.pc @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(takt-config-version.cmake COMPATIBILITY SameMajorVersion)
