# A tool that trains with an installed Weft.
cmake_minimum_required(VERSION 3.25)
project(uses_encoder CXX)
find_package(weft 0.1 REQUIRED COMPONENTS encoder)
add_executable(uses_encoder main.cpp)
target_link_libraries(uses_encoder PRIVATE weft::encoder)
