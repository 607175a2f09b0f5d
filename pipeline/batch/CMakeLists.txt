find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

weft_add_room(batch USES pipeline platform import material formats encoder)
target_link_libraries(weft_batch PRIVATE TBB::tbb PkgConfig::xxhash)
set_target_properties(weft_batch PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(WEFT_SANITIZE)
  # This is bookkeeping, and optimising it under the sanitizers takes longer than its tests do.
  target_compile_options(weft_batch PRIVATE -O0)
endif()

# The cache's encoder version is a hash of all that the program is made from, so nobody has to raise it.
set(folders ${PROJECT_SOURCE_DIR}/cli ${PROJECT_SOURCE_DIR}/cmake)
foreach(room IN ITEMS pipeline ${rooms})
  get_target_property(folder weft_${room} SOURCE_DIR)
  list(APPEND folders ${folder})
endforeach()
# An editor's backup and swap files are left out.
list(TRANSFORM folders APPEND "/[^.#]*[^~]" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE version_sources CONFIGURE_DEPENDS ${patterns})
list(APPEND version_sources ${PROJECT_SOURCE_DIR}/CMakeLists.txt)

set(version_tools "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS} hwy ${hwy_VERSION}")
pkg_check_modules(libjpeg QUIET libjpeg)
foreach(library IN ITEMS libjpeg tinyexr stb webp OpenImageIO)
  get_directory_property(version DIRECTORY ${PROJECT_SOURCE_DIR}/formats DEFINITION ${library}_VERSION)
  string(APPEND version_tools " ${library} ${version}")
endforeach()

set(inputs ${CMAKE_CURRENT_BINARY_DIR}/encoder_version_inputs.cmake)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/encoder_version.cpp)
file(CONFIGURE OUTPUT ${inputs} @ONLY CONTENT
  "set(ROOT [==[@PROJECT_SOURCE_DIR@]==])\nset(TOOLS [==[@version_tools@]==])\nset(FILES [==[@version_sources@]==])\n")
set(hash_sources ${CMAKE_COMMAND} -DINPUTS=${inputs} -DOUTPUT=${generated} -P ${CMAKE_CURRENT_SOURCE_DIR}/cache/encoder_version.cmake)
add_custom_command(OUTPUT ${generated} COMMAND ${hash_sources} DEPENDS ${inputs} ${version_sources}
  COMMENT "Hashing the sources for the cache's encoder version" VERBATIM)
# Tools that only configure, such as clang-tidy, need the file too.
if(NOT EXISTS ${generated})
  execute_process(COMMAND ${hash_sources} COMMAND_ERROR_IS_FATAL ANY)
endif()
target_sources(weft_batch PRIVATE ${generated})
set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
