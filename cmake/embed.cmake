# weft_embed_text(<target> <name> <file>...)
#
# Lets the target's sources `#include <embedded/NAME.h>`, which declares the std::string_view
# weft::embedded::NAME: the files' text, joined. The text is in an object of its own, so an edit to it
# rebuilds that object and nothing else. The header is written while configuring, so that tools which
# read sources without building them find it.
function(weft_embed_text target name)
  set(files "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.h @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace weft::embedded {
extern const char @name@Characters[];
inline const std::string_view @name@ = @name@Characters;
}
]=])
  target_include_directories(${target} SYSTEM PRIVATE ${folder})

  set(source ${folder}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${files}" -DOUTPUT=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${name}"
    VERBATIM)
  add_library(${target}_${name} OBJECT ${source})
  set_target_properties(${target}_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${name}>)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  set(text "")
  foreach(file IN LISTS FILES)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(WRITE ${OUTPUT} "namespace weft::embedded {\nextern const char ${NAME}Characters[] = R\"embedded(${text})embedded\";\n}\n")
endif()
