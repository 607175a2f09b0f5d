if(WEFT_BUILD_TOOLS)
  weft_add_program_tests(Program.Outputs test_outputs.py)
endif()
