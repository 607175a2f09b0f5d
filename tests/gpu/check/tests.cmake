if(TARGET weft_viewer AND NOT WEFT_SANITIZE)
  # It shares the viewer's Vulkan code.
  set(viewer ${PROJECT_SOURCE_DIR}/examples/viewer)
  find_package(Vulkan REQUIRED)
  find_package(glm REQUIRED)
  add_executable(weft_gpu_sampler_bench
    ${PROJECT_SOURCE_DIR}/bench/sampler/main.cpp ${PROJECT_SOURCE_DIR}/bench/sampler/ways.cpp
    ${viewer}/vulkan/gpu.cpp ${viewer}/vulkan/pipeline.cpp ${viewer}/vulkan/resources.cpp
    ${viewer}/vulkan/shader_compiler.cpp)
  target_include_directories(weft_gpu_sampler_bench PRIVATE ${viewer})
  target_link_libraries(weft_gpu_sampler_bench PRIVATE weft_formats weft_decoder Vulkan::Vulkan glm::glm fmt::fmt)
  target_compile_definitions(weft_gpu_sampler_bench PRIVATE
    VIEWER_WEFT="weft" VIEWER_GLSLANG="glslangValidator" VIEWER_SHADERS=".")
  target_compile_options(weft_gpu_sampler_bench PRIVATE -O0 -Wno-missing-field-initializers)

  weft_add_program_tests(SlowProgram.SamplerBench ${CMAKE_CURRENT_LIST_DIR}/test_sampler_bench.py)
  weft_add_program_tests(Program.GpuCheck ${CMAKE_CURRENT_LIST_DIR}/test_gpu_check.py)
endif()
