# Keeps the sanitizer build, and its tests, short.

# These run too little to be worth optimising.
foreach(target weft_batch weft_codegen weft_gpu weft_import weft_pipeline weft_platform)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()

if(WEFT_BUILD_FUZZERS)
  # They parse nothing, so coverage there would guide no fuzzer.
  foreach(target weft_cli weft_codegen weft_codes weft_encoder weft_gpu weft_material weft_quality)
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
endif()

# Checking every pointer sum in the unrolled products takes minutes to compile. ASan still checks each access.
set_source_files_properties(${PROJECT_SOURCE_DIR}/encoder/math/kernels.cpp ${PROJECT_SOURCE_DIR}/encoder/cpu/pass_kernels.cpp TARGET_DIRECTORY weft_encoder
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow,alignment,null,object-size)
