# Each of these is also a project of its own, which builds against an installed Weft. cuda/ takes one nvcc command.
add_subdirectory(c)
if(WEFT_BUILD_TOOLS AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/viewer/CMakeLists.txt)
  add_subdirectory(viewer)
endif()
