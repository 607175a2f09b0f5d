weft_add_room(encoder USES material container decoder)
target_link_libraries(weft_encoder PUBLIC TBB::tbb PRIVATE hwy::hwy fmt::fmt)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # These let loops with square roots and selects vectorise. They change no result.
  target_compile_options(weft_encoder PRIVATE -fno-math-errno -fno-trapping-math)
endif()
