find_path(WEFT_XXHASH_FOLDER xxhash.h REQUIRED)

weft_add_room(gpu)
target_include_directories(weft_gpu SYSTEM PRIVATE ${WEFT_XXHASH_FOLDER})
target_link_libraries(weft_gpu PRIVATE fmt::fmt)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # It only passes calls on, so optimising it further would only slow the build.
  target_compile_options(weft_gpu PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
weft_embed_text(weft_gpu kWarpHeader warp.h)
weft_embed_text(weft_gpu kWarpHalfHeader warp_half.h)
weft_embed_text(weft_gpu kWarpRowsHeader warp_rows.h)
