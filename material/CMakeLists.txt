weft_add_room(material)
target_link_libraries(weft_material PRIVATE fmt::fmt TBB::tbb)
