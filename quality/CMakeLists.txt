weft_add_room(quality)
target_link_libraries(weft_quality PRIVATE fmt::fmt TBB::tbb)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # This lets loops with square roots vectorise. It changes no result.
  target_compile_options(weft_quality PRIVATE -fno-math-errno)
endif()
