include(${CMAKE_CURRENT_LIST_DIR}/room_table.cmake)

# Sets `result` to the other libraries that the rooms of library `name` may use.
function(weft_libraries_used_by result name)
  set(libraries "")
  foreach(room IN LISTS WEFT_ROOMS)
    if(WEFT_LIBRARY_${room} STREQUAL name)
      foreach(used IN LISTS WEFT_USES_${room})
        weft_room_of(other ${used})
        list(APPEND libraries weft_${WEFT_LIBRARY_${other}})
      endforeach()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES libraries)
  list(REMOVE_ITEM libraries weft_${name})
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

# weft_add_room(<name> [EXCLUDE <file or folder>...])
#
# Makes the static library weft_<name> from the sources, in and under the current folder, that
# room_table.cmake gives it. Its build fails if a file there includes a header that the table does not allow.
function(weft_add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCLUDE)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "What ${name} may use belongs in cmake/room_table.cmake")
  endif()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.cu *.cuh *.h *.inc)
  set(sources "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${file})
    weft_room_of(room ${path})
    if(WEFT_LIBRARY_${room} STREQUAL name AND file MATCHES "\\.(cpp|h)$")
      list(APPEND sources ${file})
    endif()
  endforeach()
  foreach(excluded IN LISTS arg_EXCLUDE)
    file(GLOB_RECURSE left_out ${excluded} ${excluded}/*)
    list(REMOVE_ITEM sources ${left_out})
  endforeach()

  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  set(checker ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} -P ${checker}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${checker} ${PROJECT_SOURCE_DIR}/cmake/room_table.cmake
    COMMENT "Checking the includes of ${name}"
    VERBATIM)
  # As one of the library's own sources, the check would wait for all that the library links.
  add_custom_target(weft_${name}_includes DEPENDS ${stamp})

  add_library(weft_${name} STATIC ${sources})
  add_dependencies(weft_${name} weft_${name}_includes)
  add_library(weft::${name} ALIAS weft_${name})
  target_include_directories(weft_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  weft_libraries_used_by(libraries ${name})
  target_link_libraries(weft_${name} PUBLIC ${libraries})
endfunction()
