weft_add_room(pipeline USES material formats container decoder encoder)
target_link_libraries(weft_pipeline PUBLIC nlohmann_json::nlohmann_json fmt::fmt PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
