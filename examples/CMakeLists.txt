# Each of these is also a project of its own, which builds against an installed Weft. cuda/ takes one nvcc command.
add_subdirectory(c)
if(WEFT_BUILD_TOOLS)
  add_subdirectory(viewer)
endif()
