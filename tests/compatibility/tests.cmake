if(WEFT_BUILD_TOOLS AND NOT WEFT_SANITIZE)
  set(python_tests ${CMAKE_CURRENT_LIST_DIR})
  weft_add_program_tests(Program.Releases -m unittest test_releases)
endif()
