weft_add_room(quality)
target_link_libraries(weft_quality PRIVATE fmt::fmt TBB::tbb)
