weft_add_room(gpu)
target_link_libraries(weft_gpu PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
weft_embed_text(weft_gpu kWarpHeader warp.h)
weft_embed_text(weft_gpu kWarpHalfHeader warp_half.h)
