weft_add_room(decoder USES container)
target_include_directories(weft_decoder PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(weft_decoder PRIVATE -fno-exceptions -fno-rtti)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # This pass keeps a second copy of every accumulator that an intrinsic casts, and they spill.
  target_compile_options(weft_decoder PRIVATE -fno-tree-pre)
endif()
