if(WEFT_BUILD_TOOLS)
  find_package(Vulkan REQUIRED)
  add_library(weft_network_runners STATIC
    codegen/network/runners.cpp codegen/network/run_on_host.cpp codegen/network/run_dispatches.cpp
    codegen/vulkan_compute.cpp codegen/webgpu_compute.cpp)
  target_link_libraries(weft_network_runners PUBLIC weft_codegen weft_emulator fmt::fmt
                                             PRIVATE Vulkan::Vulkan nlohmann_json::nlohmann_json)
  target_compile_definitions(weft_network_runners PRIVATE
    WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_PYTHON="${Python3_EXECUTABLE}")
  target_compile_options(weft_network_runners PRIVATE -O0)

  file(GLOB sources CONFIGURE_DEPENDS codegen/network/*_test.cpp)
  weft_add_tests(network weft_network_runners nlohmann_json::nlohmann_json LABEL codegen
                 SOURCES ${sources} codegen/network/networks.cpp)
  weft_add_program_tests(SlowProgram.NetworkExamples ${CMAKE_CURRENT_LIST_DIR}/test_examples.py)
endif()
