if(WEFT_BUILD_TOOLS)
  find_package(Vulkan REQUIRED)
  weft_add_tests(codegen weft_pipeline weft_codegen weft_loader weft_decoder weft_emulator Vulkan::Vulkan fmt::fmt)
  target_compile_definitions(codegen_tests PRIVATE
    WEFT_PYTHON="${Python3_EXECUTABLE}" WEFT_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
  weft_add_program_tests(Program.Codegen -m unittest test_codegen)
  set_tests_properties(Program.Codegen PROPERTIES LABELS codegen)
endif()
