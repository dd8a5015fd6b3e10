#   cmake -S . -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
#   cmake --build build --target speed-baseline     # once, and after each change that you accept
#   cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.20)
project(gated C)
enable_testing()
include(TaktGate.cmake)

add_executable(hash hash.c)

takt_add_gate(speed
  BASELINE "${CMAKE_CURRENT_SOURCE_DIR}/speed.profile"
  LIMITS cycles=2% cycles@main=2%
  FLOOR 1000
  COMMAND $<TARGET_FILE:hash>)
