find_package(CLI11 CONFIG REQUIRED)

weft_add_room(cli EXCLUDE main.cpp)
target_link_libraries(weft_cli PUBLIC CLI11::CLI11)

add_executable(weft main.cpp)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Nothing here runs often, and optimising CLI11 is a tenth of the whole build.
  target_compile_options(weft_cli PRIVATE -O0)
  target_compile_options(weft PRIVATE -O0)
endif()
target_link_libraries(weft PRIVATE weft_cli)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
