cmake_minimum_required(VERSION 3.20)
project(chain C)

find_package(takt 0.1 REQUIRED)
add_executable(chain chain.c)
target_link_libraries(chain PRIVATE takt::takt)
