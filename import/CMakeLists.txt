weft_add_room(import USES formats material platform)
target_link_libraries(weft_import PRIVATE TBB::tbb)
