if(WEFT_BUILD_TOOLS)
  weft_add_tests(onnx weft_network_runners LABEL codegen
                 SOURCES codegen/onnx/operators_test.cpp codegen/graph/run_schedule.cpp)

  # The Python that Debian's python3-onnx is for.
  set(Python3_EXECUTABLE /usr/bin/python3)
  set(python_tests ${CMAKE_CURRENT_LIST_DIR})
  weft_add_program_tests(Program.Compile -m unittest test_compile)
endif()
