if(WEFT_BUILD_TOOLS)
  weft_add_tests(gpu weft_emulator LABEL gpu-emulated)
endif()
