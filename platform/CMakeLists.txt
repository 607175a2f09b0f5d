weft_add_room(platform)
target_link_libraries(weft_platform PRIVATE fmt::fmt TBB::tbb ${CMAKE_DL_LIBS})
