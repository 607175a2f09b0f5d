# This one needs only the decoder, so it runs on Arm too.
weft_add_tests(transcode weft_decoder LABEL decoder SOURCES bcn/transcode_test.cpp)

if(WEFT_BUILD_TOOLS)
  find_program(WEFT_OIIOTOOL oiiotool)
  weft_add_tests(bcn weft_pipeline weft_generated weft_emulator TBB::tbb
                 SOURCES bcn/blocks_test.cpp bcn/decompress_test.cpp)
  target_compile_definitions(bcn_tests PRIVATE WEFT_OIIOTOOL="${WEFT_OIIOTOOL}")

  weft_add_program_tests(Program.Bcn ${CMAKE_CURRENT_LIST_DIR}/test_bcn.py)
  weft_add_program_tests(SlowProgram.ComparePage ${CMAKE_CURRENT_LIST_DIR}/test_page.py)
  weft_add_program_tests(SlowProgram.BcnCorpus ${CMAKE_CURRENT_LIST_DIR}/test_baselines.py)
  set_tests_properties(SlowProgram.ComparePage SlowProgram.BcnCorpus PROPERTIES LABELS slow)
endif()
