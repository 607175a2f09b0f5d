find_package(JPEG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
find_package(PNG REQUIRED)
find_package(tinyexr CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET GLOBAL libwebp)

weft_add_room(formats USES material container decoder platform
  EXCLUDE container bcn/block_encoder.cpp bcn/block_packing.cpp bcn/bptc.cpp image/openimageio)
target_link_libraries(weft_formats
  PUBLIC nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE JPEG::JPEG PNG::PNG ZLIB::ZLIB tinyexr::tinyexr PkgConfig::stb PkgConfig::webp TBB::tbb)

# OpenImageIO takes a third of a second to load, so its reader is a module that is opened on first need.
option(WEFT_USE_OPENIMAGEIO "Read TIFF, DDS, PSD and every EXR compression, if OpenImageIO is found" ON)
if(WEFT_USE_OPENIMAGEIO)
  # Debian's CMake package for it names a folder that is not there.
  pkg_check_modules(OpenImageIO IMPORTED_TARGET OpenImageIO)
endif()
if(WEFT_USE_OPENIMAGEIO AND OpenImageIO_FOUND)
  add_library(weft_openimageio MODULE image/openimageio/dds.cpp image/openimageio/reader.cpp)
  target_link_libraries(weft_openimageio PRIVATE weft_formats PkgConfig::OpenImageIO)
  set_target_properties(weft_openimageio PROPERTIES
    PREFIX "" SUFFIX ".so" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
