weft_add_room(decoder)
target_include_directories(weft_decoder PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(weft_decoder PRIVATE -fno-exceptions -fno-rtti)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # This pass keeps a second copy of every accumulator that an intrinsic casts, and they spill.
  target_compile_options(weft_decoder PRIVATE -fno-tree-pre)
  if(WIN32)
    # GCC does not align Windows' stack for the vectors that it keeps there.
    target_compile_options(weft_decoder PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # These run once for a file or a call, so their size matters more than their speed.
  set(container ${PROJECT_SOURCE_DIR}/formats/container)
  set_source_files_properties(api/decoder.cpp api/gpu.cpp api/streaming.cpp textures.cpp
    ${container}/layouts.cpp ${container}/reader.cpp ${container}/sections.cpp ${container}/shape.cpp
    TARGET_DIRECTORY weft_decoder weft_container PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
endif()

# Each library stands alone, so it takes in what it needs of the container and of BCn. The container's writers
# would need the C++ library.
set_target_properties(weft_container PROPERTIES UNITY_BUILD OFF)
set(taken_in "$<FILTER:$<TARGET_OBJECTS:weft_container>,EXCLUDE,writer[^/]*$>"
             "$<FILTER:$<TARGET_OBJECTS:weft_bcn>,EXCLUDE,block_decoder[^/]*$>")
target_sources(weft_decoder PRIVATE ${taken_in})
set_target_properties(weft_decoder PROPERTIES INTERFACE_LINK_LIBRARIES
  "$<BUILD_INTERFACE:weft_container>;$<BUILD_INTERFACE:weft_bcn>;$<$<PLATFORM_ID:Linux,FreeBSD,Android>:m>")

add_library(weft_decoder_shared SHARED $<TARGET_OBJECTS:weft_decoder> ${taken_in})
add_library(weft::decoder_shared ALIAS weft_decoder_shared)
add_dependencies(weft_decoder_shared weft_decoder)
target_include_directories(weft_decoder_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(weft_decoder_shared PROPERTIES
  OUTPUT_NAME weft_decoder VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE CXX)
if(APPLE)
  target_link_options(weft_decoder_shared PRIVATE "LINKER:-exported_symbol,_weft_*")
else()
  target_link_options(weft_decoder_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed,--gc-sections)
  set_target_properties(weft_decoder_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
if(MINGW)
  target_link_options(weft_decoder_shared PRIVATE -static-libgcc)
endif()
