cmake_minimum_required(VERSION 3.25)
project(weft_c_example C)

if(NOT TARGET weft::decoder)
  find_package(weft REQUIRED)
endif()

add_executable(decode_map decode_map.c)
target_link_libraries(decode_map PRIVATE weft::decoder)
