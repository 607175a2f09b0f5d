# A tool that trains with an installed Weft.
cmake_minimum_required(VERSION 3.25)
project(uses_encoder CXX)
find_package(weft 0.1 REQUIRED COMPONENTS encoder)
add_executable(uses_encoder main.cpp)
target_link_libraries(uses_encoder PRIVATE weft::encoder)
add_executable(release_0_1 release_0_1.cpp)
target_compile_features(release_0_1 PRIVATE cxx_std_20)
target_link_libraries(release_0_1 PRIVATE weft::material weft::container weft::gpu weft::decoder)
