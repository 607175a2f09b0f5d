# An engine that fetches the decoder. WEFT_URL is a git repository, and WEFT_COMMIT what to take from it.
cmake_minimum_required(VERSION 3.25)
project(fetches_decoder C CXX)
include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG ${WEFT_COMMIT})
FetchContent_MakeAvailable(weft)
add_executable(decode_map ${weft_SOURCE_DIR}/examples/c/decode_map.c)
target_link_libraries(decode_map PRIVATE weft::decoder)
