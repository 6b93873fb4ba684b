# Helpers for the project's targets.

# Compiled once for all modules. clang-tidy runs without them, and so finds a missing #include.
set(BATON_COMMON_HEADERS <algorithm> <chrono> <cmath> <filesystem> <functional> <future> <map>
                         <memory> <optional> <set> <span> <string> <vector> <fmt/format.h>)

function(baton_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                         $<$<BOOL:${BATON_WERROR}>:-Werror>)
  # GCC 12 reports overlaps and overflows inside std::string and std::vector that are not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# baton_module(FOLDER [NAME n] [SOURCES ...] [EXCEPT ...] [APART ...] [PUBLIC ...] [PRIVATE ...]):
# a static library of SOURCES, or else of every source in src/FOLDER but EXCEPT. It is called
# baton_NAME, by default after the last part of FOLDER. Sources are compiled several at a time,
# except those that are APART because their private names clash.
function(baton_module path)
  cmake_parse_arguments(ARG "" NAME "SOURCES;EXCEPT;APART;PUBLIC;PRIVATE" ${ARGN})
  cmake_path(GET path FILENAME name)
  if(ARG_NAME)
    set(name ${ARG_NAME})
  endif()
  set(folder ${PROJECT_SOURCE_DIR}/src/${path})
  if(NOT ARG_SOURCES)
    file(GLOB ARG_SOURCES CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cpp)
    list(REMOVE_ITEM ARG_SOURCES "" ${ARG_EXCEPT})
  endif()
  list(TRANSFORM ARG_SOURCES PREPEND ${folder}/)
  list(TRANSFORM ARG_APART PREPEND ${folder}/)
  if(ARG_APART)
    file(GLOB ARG_APART ${ARG_APART})
  endif()
  set_property(SOURCE ${ARG_APART} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(baton_${name} STATIC EXCLUDE_FROM_ALL ${ARG_SOURCES})
  target_include_directories(baton_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(baton_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  baton_warnings(baton_${name})
  # Some libraries ask for it, and a precompiled header serves only sources with the same options.
  target_compile_options(baton_${name} PRIVATE -pthread)
  set(header_owner core)
  # These never loop over pixels, and compile a third faster at a lower level of optimisation.
  if(name MATCHES "^(effect|look|graph|cpp|c|trace|bench|inject|ui|cli|video|ffmpeg)$")
    target_compile_options(baton_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
    set(header_owner effect)
  endif()
  if(name STREQUAL header_owner)
    target_precompile_headers(baton_${name} PRIVATE ${BATON_COMMON_HEADERS})
  else()
    target_precompile_headers(baton_${name} REUSE_FROM baton_${header_owner})
  endif()
endfunction()

add_custom_target(baton_late_modules)
# baton_late_module(NAME SOURCE...): libbaton_NAME.so, which is loaded when it is first needed.
function(baton_late_module name)
  add_library(baton_${name}_module MODULE ${ARGN})
  set_target_properties(baton_${name}_module PROPERTIES OUTPUT_NAME baton_${name})
  target_include_directories(baton_${name}_module PRIVATE src)
  # The process may have a libbaton of its own, of another release.
  target_link_options(baton_${name}_module PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
  target_compile_options(baton_${name}_module PRIVATE $<$<CONFIG:Release>:-O1>)
  baton_warnings(baton_${name}_module)
  install(TARGETS baton_${name}_module DESTINATION ${BATON_MODULE_FOLDER})
  add_dependencies(baton_late_modules baton_${name}_module)
endfunction()

# Builds the files, named from the project's root, into `target`; see src/core/embedded.hpp.
function(baton_embed target)
  set(declarations "")
  set(rows "")
  set(paths "")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "baton_${file}" symbol)
    set(path ${PROJECT_SOURCE_DIR}/${file})
    list(APPEND paths ${path})
    string(APPEND declarations
           "asm(\".pushsection .rodata\\n${symbol}: .incbin \\\"${path}\\\"\\n"
           "${symbol}_end:\\n.popsection\");\n"
           "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "        {\"${file}\", ${symbol}, ${symbol}_end},\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "core/embedded.hpp"
@declarations@
std::span<const baton::EmbeddedFile> baton::embedded_files() {
    static const EmbeddedFile files[] = {
@rows@    };
    return files;
}
]])
  # In a unity batch it would not be compiled again when one of the files changes.
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
