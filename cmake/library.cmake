# The library's modules, from the bottom up. Each may use only those above it in this file.

include(cmake/requirements.cmake)
set(glad ${PROJECT_BINARY_DIR}/generated/glad)
set(extensions GL_ARB_cl_event GL_EXT_memory_object GL_EXT_memory_object_fd GL_EXT_semaphore
               GL_EXT_semaphore_fd GL_NVX_gpu_memory_info)
list(JOIN extensions , extensions)
add_custom_command(OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
                   COMMAND ${BATON_GLAD_PYTHON} ${glad_flags} -m glad --quiet --reproducible --api gl:core=4.5
                           --extensions ${extensions} --out-path ${glad} c
                   COMMENT "Generating the GL loader")
add_library(baton_glad STATIC EXCLUDE_FROM_ALL ${glad}/src/gl.c)
target_include_directories(baton_glad SYSTEM PUBLIC ${glad}/include)

baton_module(core APART files.cpp PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} PRIVATE glm::glm)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     cl/* cuda/* shaders/* media/*.toml)
baton_embed(baton_core ${embedded})
# Where the modules that load late are installed, and the way there from the program.
set(BATON_MODULE_FOLDER ${CMAKE_INSTALL_LIBDIR}/baton)
if(SKBUILD)
  set(BATON_MODULE_FOLDER baton)
endif()
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/baton)
set_source_files_properties(src/core/module.cpp src/tools/cli/run.cpp PROPERTIES COMPILE_DEFINITIONS
                            BATON_MODULE_FOLDER="${from_program}")

baton_module(compiler/lang APART evaluate.cpp tree.cpp PUBLIC baton_core)
baton_module(compiler/passes APART hoist.cpp lower.cpp PUBLIC baton_lang)
baton_module(compiler/emit APART cuda.cpp PUBLIC baton_passes)
baton_module(compiler/effect PUBLIC baton_passes PRIVATE nlohmann_json::nlohmann_json)
baton_module(runtime/look PUBLIC baton_effect PRIVATE tomlplusplus::tomlplusplus)
baton_module(compiler/plan APART moment.cpp PUBLIC baton_effect baton_emit)
baton_module(device/compute PUBLIC baton_core)
baton_module(device/gl EXCEPT window.cpp APART glx_context.cpp PUBLIC baton_core baton_glad PRIVATE OpenGL::EGL OpenGL::GLX)
baton_module(device/interop PUBLIC baton_compute baton_gl)
target_include_directories(baton_interop SYSTEM PRIVATE ${BATON_VULKAN_HEADERS})

# Each route's file has a private `Item`.
baton_module(device/opencl APART route_*.cpp PUBLIC baton_interop)
target_include_directories(baton_opencl SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
if(CUDAToolkit_FOUND AND CUDA_nvrtc_LIBRARY)
  set(BATON_HAS_CUDA ON)
  message(STATUS "baton: CUDA ${CUDAToolkit_VERSION} found")
  baton_module(device/cuda APART route_*.cpp PUBLIC baton_interop PRIVATE CUDA::cudart_static)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  target_compile_definitions(baton_cuda PRIVATE BATON_NVRTC_PATH="${CUDA_nvrtc_LIBRARY}"
                                                BATON_CUDA_HEADERS="${cuda_headers}")
else()
  set(BATON_HAS_CUDA OFF)
  message(STATUS "baton: no CUDA toolkit, so the CUDA back end is left out")
  baton_module(device NAME cuda SOURCES no_cuda.cpp PUBLIC baton_opencl)
endif()
baton_module(device/glsl PUBLIC baton_interop)
baton_module(device NAME backends SOURCES backends.cpp PUBLIC baton_cuda baton_opencl baton_glsl)
baton_module(runtime/graph PUBLIC baton_plan PRIVATE glm::glm)
baton_module(runtime/exec PUBLIC baton_graph baton_backends PRIVATE glm::glm)
baton_module(runtime/hosts PUBLIC baton_exec)
baton_module(api/cpp PUBLIC baton_hosts baton_look)
baton_module(api/c PUBLIC baton_cpp)

# What users link: the public symbols of the modules above, and nothing else.
add_library(baton_library SHARED $<TARGET_OBJECTS:baton_cpp> $<TARGET_OBJECTS:baton_exec> $<TARGET_OBJECTS:baton_look>
                                 $<TARGET_OBJECTS:baton_core> $<TARGET_OBJECTS:baton_effect> $<TARGET_OBJECTS:baton_c>)
add_library(baton::baton ALIAS baton_library)
set_target_properties(baton_library PROPERTIES OUTPUT_NAME baton EXPORT_NAME baton
                      VERSION 2.0.0 SOVERSION 2 LINKER_LANGUAGE CXX)
target_compile_features(baton_library PUBLIC cxx_std_20)
target_link_libraries(baton_library PRIVATE baton_cpp)
target_link_options(baton_library PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
# A folder that holds only baton/, so that users cannot include the private headers.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/baton ${PROJECT_BINARY_DIR}/include/baton SYMBOLIC)
target_include_directories(baton_library INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
