find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

# The report's page is compiled in, so that the program needs no files beside it.
set(parts page.html page.css texels.js shading.js viewer.js figures.js main.js)
list(TRANSFORM parts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
list(POP_FRONT parts html_file style_file)
file(READ ${html_file} html)
file(READ ${style_file} style)
set(script "")
foreach(part IN LISTS parts)
  file(READ ${part} text)
  string(APPEND script "${text}")
endforeach()
string(CONFIGURE "${html}" html @ONLY)
file(CONFIGURE OUTPUT page_text.cpp @ONLY CONTENT
  "namespace weft {\nconst char* page_text() { return R\"page(@html@)page\"; }\n}  // namespace weft\n")

target_sources(weft_pipeline PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
target_link_libraries(weft_pipeline PRIVATE PkgConfig::zstd ZLIB::ZLIB)
