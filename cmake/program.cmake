# The program's modules, above the library's. Each may use only those above it in this file.

find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(glfw3 3.3 REQUIRED)
find_library(BATON_DRACO draco REQUIRED)
pkg_check_modules(gtk IMPORTED_TARGET gtk+-3.0)
pkg_check_modules(libav REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswresample libswscale)
find_library(BATON_TINYGLTF tinygltf REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(x REQUIRED IMPORTED_TARGET x11 xcb-keysyms xcb-res xcb-xinput xkbcommon)

baton_module(device/gl NAME window SOURCES window.cpp PUBLIC baton_gl glfw)
baton_module(media/models PUBLIC baton_pictures
             PRIVATE glm::glm ${BATON_TINYGLTF} ${BATON_DRACO} nlohmann_json::nlohmann_json)
baton_module(media/video APART colours.cpp PUBLIC baton_pictures baton_cpp)
baton_module(media/ffmpeg EXCEPT module.cpp PUBLIC baton_core PkgConfig::libav)
baton_module(demo/scene PUBLIC baton_models baton_video baton_look baton_gl PRIVATE glm::glm)
baton_module(tools/trace PUBLIC baton_compute baton_gl PRIVATE nlohmann_json::nlohmann_json)
baton_module(tools/bench PUBLIC baton_cpp baton_scene baton_trace PRIVATE nlohmann_json::nlohmann_json Eigen3::Eigen)
baton_module(tools/inject EXCEPT entry.cpp APART glx_surface.cpp PUBLIC baton_cpp
             PRIVATE PkgConfig::x OpenGL::EGL OpenGL::GLX glm::glm)
baton_module(demo/ui EXCEPT gtk_dialog.cpp APART value_editor.cpp
             PUBLIC baton_inject baton_scene baton_trace baton_window PRIVATE PkgConfig::imgui)
# The panel's fonts are built into the program, from wherever the distribution keeps them.
file(GLOB font_folders /usr/share/fonts/* /usr/share/fonts/*/* /usr/local/share/fonts)
find_file(BATON_TEXT_FONT NAMES Inter-Regular.otf Inter-Regular.ttf DejaVuSans.ttf PATHS ${font_folders} REQUIRED)
find_file(BATON_CODE_FONT DejaVuSansMono.ttf PATHS ${font_folders} REQUIRED)
target_compile_definitions(baton_ui PRIVATE BATON_TEXT_FONT="${BATON_TEXT_FONT}" BATON_CODE_FONT="${BATON_CODE_FONT}")
baton_module(tools/cli EXCEPT main.cpp APART plan.cpp PUBLIC baton_ui baton_bench PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

# `baton run` preloads this, which loads the injected library when the program draws.
add_library(baton_preload MODULE src/tools/inject/preload.c src/tools/inject/never_swapped.c)
target_include_directories(baton_preload PRIVATE src)
target_compile_definitions(baton_preload PRIVATE _GNU_SOURCE)
# Its dlsym needs a tail call, in any type of build.
target_compile_options(baton_preload PRIVATE -O2 -fno-sanitize=all)
target_link_options(baton_preload PRIVATE -fno-sanitize=all)
baton_warnings(baton_preload)

add_executable(baton src/tools/cli/main.cpp)
target_link_libraries(baton PRIVATE baton_cli)
baton_warnings(baton)
add_dependencies(baton baton_preload baton_late_modules)

baton_late_module(inject src/tools/inject/entry.cpp)
target_link_libraries(baton_inject_module PRIVATE baton_inject)
baton_late_module(ffmpeg src/media/ffmpeg/module.cpp src/media/video/colours.cpp)
target_link_libraries(baton_ffmpeg_module PRIVATE baton_ffmpeg)
if(gtk_FOUND)
  baton_late_module(dialog src/demo/ui/gtk_dialog.cpp)
  target_link_libraries(baton_dialog_module PRIVATE baton_core PkgConfig::gtk)
else()
  message(STATUS "baton: no GTK 3, so the window has no file dialogs")
endif()

# Pictures, movies and the render loop's sources and sinks, for users' own programs.
add_library(baton_media SHARED $<TARGET_OBJECTS:baton_pictures> $<TARGET_OBJECTS:baton_video>)
add_library(baton::media ALIAS baton_media)
set_target_properties(baton_media PROPERTIES EXPORT_NAME media VERSION 2.0.0 SOVERSION 2
                      LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
target_link_libraries(baton_media PUBLIC baton_library PRIVATE baton_pictures)
