if(WEFT_BUILD_TOOLS)
  weft_add_tests(platform weft_platform ${CMAKE_DL_LIBS})
  weft_add_program_tests(Program.Outputs test_outputs.py)
endif()
