# weft_embed_text(<target> <name> <file>)
#
# Lets the target's sources `#include <embedded/NAME.h>`, which defines the std::string_view
# weft::embedded::NAME as the file's text. The header is written while configuring, so that tools
# which read sources without building them find it.
function(weft_embed_text target name file)
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.h @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace weft::embedded {
using namespace std::string_view_literals;
inline constexpr std::string_view @name@ = R"embedded(@text@)embedded"sv;
}
]=])
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
