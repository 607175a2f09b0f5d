weft_add_room(import)
target_link_libraries(weft_import PRIVATE TBB::tbb)
