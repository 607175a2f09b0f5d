# weft_add_room(<name> [USES <room>...] [EXCLUDE <file or folder>...])
#
# Makes the static library weft_<name> from the sources in and under the current folder. Its build fails if
# a file there includes a header from a room that USES does not list.
function(weft_add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXCLUDE")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  set(sources ${files})
  foreach(excluded IN LISTS arg_EXCLUDE)
    file(GLOB_RECURSE left_out ${excluded} ${excluded}/*)
    list(REMOVE_ITEM sources ${left_out})
  endforeach()

  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  set(checker ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  string(JOIN "," allowed ${name} ${arg_USES})
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DALLOWED=${allowed} -P ${checker}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${checker}
    COMMENT "Checking the includes of ${name}"
    VERBATIM)

  add_library(weft_${name} STATIC ${sources} ${stamp})
  add_library(weft::${name} ALIAS weft_${name})
  target_include_directories(weft_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  list(TRANSFORM arg_USES PREPEND weft_)
  target_link_libraries(weft_${name} PUBLIC ${arg_USES})
endfunction()
