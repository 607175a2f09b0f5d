weft_add_room(pipeline)
target_link_libraries(weft_pipeline PUBLIC nlohmann_json::nlohmann_json fmt::fmt PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
add_subdirectory(compare)
add_subdirectory(batch)
