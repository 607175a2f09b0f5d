if(WEFT_BUILD_TOOLS)
  weft_add_tests(gpu weft_emulator ${CMAKE_DL_LIBS} LABEL gpu-emulated)
  add_library(mock_vendor SHARED gpu/mocks/vendor.cpp)
  target_include_directories(mock_vendor PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(mock_vendor PRIVATE -O0)
  add_library(mock_rocm_6 MODULE gpu/mocks/rocm_6.c)
  target_link_libraries(mock_rocm_6 PRIVATE mock_vendor)
  target_link_options(mock_rocm_6 PRIVATE LINKER:--no-as-needed)
  add_library(mock_builtins SHARED gpu/mocks/builtins.c)
  set_target_properties(mock_builtins PROPERTIES OUTPUT_NAME nvrtc-builtins SOVERSION 13.99 LIBRARY_OUTPUT_DIRECTORY mocks)
  add_dependencies(gpu_tests mock_rocm_6 mock_builtins)
  target_compile_definitions(gpu_tests PRIVATE $<$<BOOL:${WEFT_SANITIZE}>:WEFT_SANITIZED>
    WEFT_MOCK_VENDOR="$<TARGET_FILE:mock_vendor>" WEFT_MOCK_ROCM_6="$<TARGET_FILE:mock_rocm_6>"
    WEFT_MOCK_BUILTINS="$<TARGET_FILE:mock_builtins>")

  weft_add_program_tests(Program.Devices ${CMAKE_CURRENT_LIST_DIR}/test_devices.py $<TARGET_FILE:mock_vendor>)
endif()
