# The program's modules, above the library's. Each may use only those above it in this file.

find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED)
find_library(BATON_TIFFXX tiffxx REQUIRED)
find_library(BATON_DRACO draco REQUIRED)
pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
# Only their headers: the libraries are loaded when a file needs them.
pkg_check_modules(libav REQUIRED libavcodec libavformat libavutil libswresample libswscale)
find_library(BATON_TINYGLTF tinygltf REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(x REQUIRED IMPORTED_TARGET x11 xcb-keysyms xcb-res xcb-xinput xkbcommon)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

baton_module(device/gl NAME window SOURCES window.cpp PUBLIC baton_gl glfw)
baton_module(media/pictures APART exr_layers.cpp exr_read.cpp PUBLIC baton_core
             PRIVATE PkgConfig::stb PNG::PNG OpenEXR::OpenEXR glm::glm JPEG::JPEG TIFF::TIFF
                     ${BATON_TIFFXX} PkgConfig::lcms)
target_include_directories(baton_pictures SYSTEM PRIVATE ${libav_INCLUDE_DIRS})
baton_module(media/models PUBLIC baton_pictures
             PRIVATE glm::glm ${BATON_TINYGLTF} ${BATON_DRACO} nlohmann_json::nlohmann_json)
baton_module(media/video PUBLIC baton_pictures PRIVATE glm::glm)
target_include_directories(baton_video SYSTEM PRIVATE ${libav_INCLUDE_DIRS})
baton_module(demo/scene PUBLIC baton_models baton_video baton_look baton_gl PRIVATE glm::glm)
baton_module(tools/trace PUBLIC baton_compute baton_gl PRIVATE nlohmann_json::nlohmann_json)
baton_module(tools/bench PUBLIC baton_cpp baton_scene baton_trace PRIVATE nlohmann_json::nlohmann_json Eigen3::Eigen)
baton_module(tools/inject EXCEPT entry.cpp APART glx_surface.cpp PUBLIC baton_cpp baton_scene PRIVATE PkgConfig::x OpenGL::EGL OpenGL::GLX glm::glm)
baton_module(demo/ui APART value_editor.cpp PUBLIC baton_inject baton_bench baton_window PRIVATE PkgConfig::imgui)
# The panel's fonts are built into the program, from wherever the distribution keeps them.
file(GLOB font_folders /usr/share/fonts/* /usr/share/fonts/*/* /usr/local/share/fonts)
find_file(BATON_TEXT_FONT NAMES Inter-Regular.otf Inter-Regular.ttf DejaVuSans.ttf PATHS ${font_folders} REQUIRED)
find_file(BATON_CODE_FONT DejaVuSansMono.ttf PATHS ${font_folders} REQUIRED)
target_compile_definitions(baton_ui PRIVATE BATON_TEXT_FONT="${BATON_TEXT_FONT}" BATON_CODE_FONT="${BATON_CODE_FONT}")
baton_module(tools/cli EXCEPT main.cpp APART plan.cpp PUBLIC baton_ui PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(baton_cli PRIVATE BATON_VERSION="${PROJECT_VERSION}")

# `baton run` preloads the first of these, which loads the second when the program draws.
set(BATON_MODULE_FOLDER ${CMAKE_INSTALL_LIBDIR}/baton)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/baton)
set_source_files_properties(src/tools/cli/run.cpp PROPERTIES COMPILE_DEFINITIONS BATON_MODULE_FOLDER="${from_program}")
add_library(baton_preload MODULE src/tools/inject/preload.c src/tools/inject/never_swapped.c)
target_include_directories(baton_preload PRIVATE src)
target_compile_definitions(baton_preload PRIVATE _GNU_SOURCE)
# Its dlsym needs a tail call, in any type of build.
target_compile_options(baton_preload PRIVATE -O2 -fno-sanitize=all)
target_link_options(baton_preload PRIVATE -fno-sanitize=all)
add_library(baton_injected MODULE src/tools/inject/entry.cpp)
set_target_properties(baton_injected PROPERTIES OUTPUT_NAME baton_inject)
target_link_libraries(baton_injected PRIVATE baton_inject)
# The program may have a libbaton of its own, of another release.
target_link_options(baton_injected PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
baton_warnings(baton_preload)
baton_warnings(baton_injected)

add_executable(baton src/tools/cli/main.cpp)
target_link_libraries(baton PRIVATE baton_cli)
baton_warnings(baton)
add_dependencies(baton baton_preload baton_injected)
