cmake_minimum_required(VERSION 3.20)
project(takt VERSION 0.1.0 LANGUAGES C CXX)

option(TAKT_WERROR "Treat compiler warnings as errors" OFF)
option(TAKT_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Hidden functions cannot be interposed, so position-independent code may still inline them.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TAKT_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE TAKT_VERSION="${PROJECT_VERSION}")
include_directories(src)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 jansson libdeflate libdw libelf liblzma libseccomp
                  libsodium libzstd sqlite3 zlib)
find_library(IBERTY iberty REQUIRED)
include(cmake/llvm.cmake)
include(cmake/architectures.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|library|trace/(calls|agent|plugin|translator|runtime))/[^/]*$")
add_library(takt_core STATIC ${core_sources})
set_source_files_properties(src/tools/doctor/setup.c PROPERTIES OBJECT_DEPENDS
                            ${PROJECT_SOURCE_DIR}/src/tools/doctor/build-qemu)
include(cmake/embed.cmake)
embed_files(takt_core data/cpus *.json machine/cpu/shipped.h shipped_file)
embed_files(takt_core data/html * views/export/html_files.h html_file)
target_link_libraries(takt_core PUBLIC PkgConfig::LIBRARIES ${IBERTY} Threads::Threads m
                                PRIVATE llvm_mc)

# The tests link LLVM's archives dozens of times, which mold does in a third of the time.
find_program(MOLD mold)
if(MOLD)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold LINKS_WITH_MOLD)
endif()
set(quick_linker $<$<BOOL:${LINKS_WITH_MOLD}>:-fuse-ld=mold>)

# The plugin does not link the core, and so stays free of sanitizers, which QEMU could not load.
if(TAKT_SANITIZE)
  target_compile_options(takt_core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all
                                          -fno-omit-frame-pointer -O1 -g1 -UNDEBUG)
  target_link_options(takt_core PUBLIC -fsanitize=address,undefined ${quick_linker})
  # Every command would otherwise begin by relocating the tables of the sanitizers.
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
  # Only here, as precompiled headers would hide a missing include from the ordinary build.
  target_precompile_headers(takt_core PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:<glib.h$<ANGLE-R>>"
    "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/src/machine/llvm/backends.h>")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(takt_commands OBJECT ${cli_sources})
target_link_libraries(takt_commands PUBLIC takt_core)
add_executable(takt src/cli/main.c)
target_link_libraries(takt PRIVATE takt_commands)

include(cmake/tracers.cmake)
add_executable(trace_alone EXCLUDE_FROM_ALL bench/programs/trace_alone.c)
target_link_libraries(trace_alone PRIVATE takt_core)
include(cmake/library.cmake)

enable_testing()
file(GLOB unit_tests CONFIGURE_DEPENDS tests/*/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE takt_core cmocka)
  target_link_options(${name} PRIVATE ${quick_linker})
  target_include_directories(${name} PRIVATE tests/support)
  target_compile_definitions(${name} PRIVATE TAKT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(${name} takt-plugin ${runtime_target})
  add_test(NAME ${name} COMMAND ${name})
  list(APPEND unit_targets ${name})
endforeach()
target_link_libraries(test_library PRIVATE libtakt)
add_dependencies(test_library takt)
add_custom_target(unit_tests DEPENDS ${unit_targets})

include(cmake/manuals.cmake)
include(cmake/install.cmake)
include(cmake/fuzz.cmake)
