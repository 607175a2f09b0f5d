if(WEFT_BUILD_TOOLS)
  weft_add_tests(gpu_training weft_encoder weft_emulator weft_generated fmt::fmt hwy::hwy FOLDER encoder/gpu
                 LABEL gpu-emulated)

  # These are built with the tests because they use their emulator.
  add_executable(weft_gpu_train_bench ${PROJECT_SOURCE_DIR}/bench/gpu_train_bench.cpp)
  target_link_libraries(weft_gpu_train_bench PRIVATE weft_pipeline weft_emulator weft_generated fmt::fmt)
  add_executable(weft_gpu_counts ${PROJECT_SOURCE_DIR}/bench/gpu_counts.cpp)
  target_link_libraries(weft_gpu_counts PRIVATE weft_pipeline weft_emulator weft_generated fmt::fmt)
  target_compile_options(weft_gpu_counts PRIVATE -O0)
  add_test(NAME SlowGpuTraining.Counts COMMAND weft_gpu_counts uniform-s-f1c1 1 gfx90a)
  set_tests_properties(SlowGpuTraining.Counts PROPERTIES
    LABELS gpu-emulated-slow PASS_REGULAR_EXPRESSION "in a step: 3\n.*gfx90a \\| [1-9]")
  add_test(NAME SlowGpuTraining.Benchmark COMMAND weft_gpu_train_bench sm_90 2 64)
  set_tests_properties(SlowGpuTraining.Benchmark PROPERTIES
    LABELS gpu-emulated-slow PASS_REGULAR_EXPRESSION " 64x64 \\|.* dB \\|")
endif()
