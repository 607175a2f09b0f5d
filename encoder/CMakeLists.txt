weft_add_room(encoder)
target_link_libraries(weft_encoder PUBLIC TBB::tbb PRIVATE hwy::hwy fmt::fmt)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # These let loops with square roots and selects vectorise. They change no result.
  target_compile_options(weft_encoder PRIVATE -fno-math-errno -fno-trapping-math)
endif()

# The kernels are compiled at run time, with the sizes of the shape in hand.
weft_embed_text(weft_encoder kTrainKernels gpu/kernels/train.cu)
foreach(part Arguments Backward Bases Batch Forward Fragments Latents Loss Network Weights)
  string(TOLOWER ${part} stem)
  weft_embed_text(weft_encoder kTrain${part} gpu/kernels/${stem}.h)
endforeach()
