# Picture formats, look-up tables and RetroArch's shaders. libbaton links none of them, and loads these modules for a file
# that needs one. The program needs them all; the library alone takes those whose libraries are there.

set(needed QUIET)
if(BATON_PROGRAM)
  set(needed REQUIRED)
endif()
find_package(PkgConfig ${needed})
if(NOT PkgConfig_FOUND)
  return()
endif()

# baton_codec(NAME PACKAGE...): the module of src/media/codecs/NAME.cpp, which links those of pkg-config.
function(baton_codec name)
  pkg_check_modules(${name} ${needed} IMPORTED_TARGET ${ARGN})
  if(${name}_FOUND)
    baton_late_module(${name} src/media/codecs/${name}.cpp)
    target_link_libraries(baton_${name}_module PRIVATE baton_core PkgConfig::${name})
  endif()
endfunction()

baton_codec(tables OpenColorIO)
# These are static libraries, and from version 15 glslang itself calls SPIRV-Tools, so the order matters.
baton_codec(slang spirv glslang SPIRV-Tools spirv-cross-c-shared)
if(slang_FOUND)
  find_library(BATON_GLSLANG_LIMITS glslang-default-resource-limits REQUIRED)
  target_link_libraries(baton_slang_module PRIVATE ${BATON_GLSLANG_LIMITS})
endif()
pkg_check_modules(pictures ${needed} IMPORTED_TARGET lcms2 libjpeg libpng libtiff-4 OpenEXR stb)
if(NOT pictures_FOUND)
  return()
endif()
find_library(BATON_TIFFXX tiffxx REQUIRED)
baton_module(media/pictures EXCEPT module.cpp APART exr_layers.cpp exr_read.cpp PUBLIC baton_core
             PRIVATE PkgConfig::pictures ${BATON_TIFFXX} glm::glm)
baton_late_module(pictures src/media/pictures/module.cpp)
target_link_libraries(baton_pictures_module PRIVATE baton_pictures)
baton_codec(heif libheif)
baton_codec(jxl libjxl libjxl_threads)
baton_codec(metadata exiv2)
