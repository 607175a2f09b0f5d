weft_add_room(quality USES material container codes)
target_link_libraries(weft_quality PRIVATE fmt::fmt TBB::tbb)
