weft_add_room(pipeline USES material)
target_link_libraries(weft_pipeline PUBLIC nlohmann_json::nlohmann_json fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
