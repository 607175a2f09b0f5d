if(WEFT_BUILD_TOOLS)
  weft_add_tests(tiles weft_codegen weft_emulator weft_decoder ${CMAKE_DL_LIBS} FOLDER gpu/tiles LABEL gpu-emulated)
  target_compile_definitions(tiles_tests PRIVATE WEFT_DECODER_LIBRARY="$<TARGET_FILE:weft_decoder_shared>")
  add_dependencies(tiles_tests weft_decoder_shared)

  if(NOT WEFT_SANITIZE)
    add_test(NAME SlowTileRequests.BuildWithCub COMMAND ${PROJECT_SOURCE_DIR}/scripts/bench-tiles sm_90 --build-only)
    set_tests_properties(SlowTileRequests.BuildWithCub PROPERTIES
      LABELS gpu-emulated-slow SKIP_RETURN_CODE 77 ENVIRONMENT WEFT_BUILD=${PROJECT_BINARY_DIR})
  endif()
endif()
