find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One test program for each room, from the folder of the same name. Tests in a suite whose name
# starts with Slow get the label `slow`, which the sanitizer run leaves out.
function(weft_add_tests room)
  file(GLOB sources CONFIGURE_DEPENDS ${room}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${room}_tests ${sources})
  target_link_libraries(${room}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${room}_tests PRIVATE WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${room}_tests TEST_FILTER "-Slow*" DISCOVERY_MODE PRE_TEST)
  gtest_discover_tests(${room}_tests TEST_FILTER "Slow*" DISCOVERY_MODE PRE_TEST PROPERTIES LABELS slow)
endfunction()

if(WEFT_BUILD_TOOLS)
  weft_add_tests(material weft_material)
  weft_add_tests(formats weft_formats JPEG::JPEG ZLIB::ZLIB PkgConfig::webp)
  weft_add_tests(pipeline weft_pipeline TBB::tbb ZLIB::ZLIB)
  if(TARGET weft_openimageio)
    # A program looks for the module beside itself.
    add_dependencies(pipeline_tests weft_openimageio)
    file(CREATE_LINK ../weft_openimageio.so ${CMAKE_CURRENT_BINARY_DIR}/weft_openimageio.so SYMBOLIC)
  endif()
endif()
