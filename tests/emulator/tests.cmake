if(WEFT_BUILD_TOOLS)
  file(GLOB sources CONFIGURE_DEPENDS emulator/*.cpp)
  add_library(weft_emulator STATIC ${sources})
  target_link_libraries(weft_emulator PUBLIC weft_gpu PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
  target_compile_definitions(weft_emulator PRIVATE
    WEFT_HOST_COMPILER="${CMAKE_CXX_COMPILER}" WEFT_KERNEL_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/kernels"
    $<$<BOOL:${WEFT_SANITIZE}>:WEFT_SANITIZED>)
  # Kernels are loaded as shared libraries, and call back into the test program.
  target_link_options(weft_emulator INTERFACE "LINKER:--export-dynamic-symbol=weft_emulator_*")
  weft_embed_text(weft_emulator kDeviceCodeHeader emulator/device_code.h)
  weft_embed_text(weft_emulator kRuntimeHeader emulator/runtime.h)
  weft_embed_text(weft_emulator kCudaRuntimeHeader emulator/cuda/cuda_runtime.h)
  weft_embed_text(weft_emulator kCubHeader emulator/cuda/cub.cuh)
  # Only these files run often. The sanitizers are for the kernels, and would take most of a test's time here.
  target_compile_options(weft_emulator PRIVATE -O0)
  set_source_files_properties(emulator/fibre.cpp emulator/matrix_unit.cpp emulator/scheduler.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=all")
endif()
