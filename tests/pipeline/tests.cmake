if(WEFT_BUILD_TOOLS)
  find_program(WEFT_OIIOTOOL oiiotool)
  file(GLOB sources CONFIGURE_DEPENDS pipeline/*.cpp pipeline/compress/*.cpp pipeline/decompress/*.cpp)
  weft_add_tests(pipeline weft_pipeline weft_generated weft_emulator TBB::tbb SOURCES ${sources})
  target_compile_definitions(pipeline_tests PRIVATE WEFT_OIIOTOOL="${WEFT_OIIOTOOL}")

  weft_add_program_tests(SlowProgram.ComparePage ${CMAKE_CURRENT_LIST_DIR}/compare/test_page.py)
  set_tests_properties(SlowProgram.ComparePage PROPERTIES LABELS slow)
endif()
