cmake_minimum_required(VERSION 3.25)
project(weft_viewer CXX)

# Within Weft's own build, the viewer is left out if one of its libraries is missing.
if(TARGET weft)
  set(VIEWER_WEFT $<TARGET_FILE:weft>)
  set(needed QUIET)
else()
  find_package(weft REQUIRED)
  find_program(VIEWER_WEFT weft HINTS ${weft_DIR}/../../../bin ${weft_DIR}/../../../../bin REQUIRED)
  set(needed REQUIRED)
endif()
find_package(Vulkan 1.3 ${needed} COMPONENTS glslangValidator)
find_package(glfw3 ${needed})
find_package(glm ${needed})
find_package(TinyGLTF ${needed})
find_package(PkgConfig REQUIRED)
pkg_check_modules(viewer_stb ${needed} IMPORTED_TARGET stb)
if(NOT (TARGET Vulkan::glslangValidator AND TARGET Vulkan::Vulkan AND glfw3_FOUND AND glm_FOUND AND TinyGLTF_FOUND
        AND viewer_stb_FOUND))
  message(WARNING "The viewer is not built: it needs Vulkan 1.3, glslang, GLFW, glm, tinygltf and stb")
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
# Vulkan's structs are mostly zeros.
add_compile_options(-Wno-missing-field-initializers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp modes/*.cpp scene/*.cpp vulkan/*.cpp)
add_executable(weft_viewer ${sources})
target_include_directories(weft_viewer PRIVATE .)
target_link_libraries(weft_viewer PRIVATE weft::decoder Vulkan::Vulkan glfw glm::glm TinyGLTF::TinyGLTF
                                          PkgConfig::viewer_stb)
target_compile_definitions(weft_viewer PRIVATE VIEWER_WEFT="${VIEWER_WEFT}"
  VIEWER_GLSLANG="${Vulkan_GLSLANG_VALIDATOR_EXECUTABLE}" VIEWER_SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
set_target_properties(weft_viewer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(TARGET weft)
  add_dependencies(weft_viewer weft)
endif()

add_executable(weft_viewer_sample sample/make_sample.cpp)
target_include_directories(weft_viewer_sample PRIVATE .)
target_link_libraries(weft_viewer_sample PRIVATE PkgConfig::viewer_stb)
