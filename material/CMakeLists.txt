weft_add_room(material)
target_link_libraries(weft_material PRIVATE fmt::fmt TBB::tbb)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # These let loops with square roots and selects vectorise. They change no result.
  target_compile_options(weft_material PRIVATE -fno-math-errno -fno-trapping-math)
endif()
