# The presets include this. Most of a build's time goes on library headers, so a library's files are compiled
# together, which needs their private names to differ. -DWEFT_UNITY=OFF makes rebuilding one file quicker.
option(WEFT_UNITY "Compile each folder's files together" ON)

function(weft_unite_folder folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  # The decoder's files each have their own instruction set or options.
  list(REMOVE_ITEM targets weft_decoder weft_container weft_bcn weft_emulator)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
  set_source_files_properties(
    ${PROJECT_SOURCE_DIR}/encoder/math/kernels.cpp ${PROJECT_SOURCE_DIR}/encoder/cpu/pass_kernels.cpp
    ${PROJECT_SOURCE_DIR}/encoder/cpu/search_kernels.cpp
    ${PROJECT_SOURCE_DIR}/tests/decoder/from_c.c
    DIRECTORY ${folder} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    weft_unite_folder(${child})
  endforeach()
endfunction()

if(WEFT_UNITY)
  cmake_language(DEFER CALL weft_unite_folder ${PROJECT_SOURCE_DIR})
endif()
