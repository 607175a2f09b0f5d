if(WEFT_BUILD_TOOLS)
  set(python_tests ${CMAKE_CURRENT_LIST_DIR})
  weft_add_program_tests(SlowFormatPage -m unittest test_format_page)
endif()
