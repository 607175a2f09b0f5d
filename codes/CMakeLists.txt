weft_add_room(codes USES material container decoder)
target_link_libraries(weft_codes PRIVATE fmt::fmt TBB::tbb)
