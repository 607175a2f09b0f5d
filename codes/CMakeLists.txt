weft_add_room(codes)
target_link_libraries(weft_codes PRIVATE fmt::fmt TBB::tbb)
