weft_add_room(encoder USES material container decoder gpu)
target_link_libraries(weft_encoder PUBLIC TBB::tbb PRIVATE hwy::hwy fmt::fmt)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # These let loops with square roots and selects vectorise. They change no result.
  target_compile_options(weft_encoder PRIVATE -fno-math-errno -fno-trapping-math)
endif()

file(GLOB gpu_backend CONFIGURE_DEPENDS gpu_backend/*.cpp)
target_sources(weft_encoder PRIVATE ${gpu_backend})
# The kernels are compiled at run time, with the sizes of the shape in hand.
weft_embed_text(weft_encoder kTrainKernels gpu_backend/kernels/train.cu)
foreach(part Arguments Backward Bases Forward Fragments Latents Loss Network Weights)
  string(TOLOWER ${part} stem)
  weft_embed_text(weft_encoder kTrain${part} gpu_backend/kernels/${stem}.h)
endforeach()
