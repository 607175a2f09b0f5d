if(WEFT_BUILD_TOOLS)
  weft_add_tests(graph weft_codegen FOLDER codegen/graph LABEL codegen)
endif()
