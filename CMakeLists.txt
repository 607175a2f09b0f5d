cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "Neural texture compression" LANGUAGES C CXX)

option(WEFT_BUILD_TOOLS "Build the encoder and the weft program, not only the decoder" ON)
option(WEFT_BUILD_TESTS "Build the tests" OFF)
option(WEFT_BUILD_BENCH "Build the benchmark programs" OFF)
option(WEFT_BUILD_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(WEFT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/compiler.cmake)
include(cmake/rooms.cmake)

add_subdirectory(formats/container)
add_subdirectory(decoder)

if(WEFT_BUILD_TOOLS)
  find_package(fmt CONFIG REQUIRED)
  find_package(nlohmann_json CONFIG REQUIRED)
  find_package(TBB CONFIG REQUIRED)
  add_subdirectory(material)
  add_subdirectory(formats)
  add_subdirectory(pipeline)
endif()

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
