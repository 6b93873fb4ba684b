if(BATON_FUZZ)
  foreach(name effect readers)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE baton_plan baton_emit baton_look baton_models)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
find_library(BATON_RAPIDCHECK rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
# Of the FFmpeg module they need only this file, so they run where FFmpeg is not installed.
add_executable(baton_tests ${sources} ../src/media/ffmpeg/times.cpp)
target_include_directories(baton_tests PRIVATE .)
# Their private names clash with those of other tests.
set_property(SOURCE compiler/compiler_test.cpp runtime/inputs_test.cpp compiler/maths_test.cpp
             runtime/realism_test.cpp compiler/subset_test.cpp compiler/passes_test.cpp fuzz/effect.cpp
             PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/internals.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control
                            SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(baton_tests PRIVATE baton_ui baton_c GTest::gmock OpenCL::OpenCL
                      ${BATON_RAPIDCHECK} Eigen3::Eigen glm::glm nlohmann_json::nlohmann_json
                      ZLIB::ZLIB PkgConfig::imgui)
target_compile_definitions(baton_tests PRIVATE BATON_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(baton_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(baton_tests PRIVATE ${BATON_COMMON_HEADERS} <gmock/gmock.h>)
baton_warnings(baton_tests)
add_dependencies(baton_tests baton baton_sharing_layer baton_odd_driver)

foreach(name sharing_layer odd_driver)
  add_library(baton_${name} MODULE fakes/${name}.cpp)
  set_target_properties(baton_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  baton_warnings(baton_${name})
endforeach()
target_link_libraries(baton_sharing_layer PRIVATE OpenGL::OpenGL)

find_package(SDL2 REQUIRED)
add_executable(gl_program fakes/gl_program.cpp)
target_link_libraries(gl_program PRIVATE SDL2::SDL2)
baton_warnings(gl_program)

# The fuzzers' own code, so that the usual build compiles and checks it too.
add_library(baton_fuzzers OBJECT fuzz/effect.cpp fuzz/readers.cpp)
target_link_libraries(baton_fuzzers PRIVATE baton_core)
baton_warnings(baton_fuzzers)

set(layer OPENCL_LAYERS=$<TARGET_FILE:baton_sharing_layer>)
# A test keeps out of the user's folders, and lists what it skips for ./run to count.
function(baton_test name)
  # Not `cmake -E env`, which turns the status of a skip into that of a failure.
  add_test(NAME ${name} COMMAND env POCL_WORK_GROUP_SPECIALIZATION=0 XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
           XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/config XDG_STATE_HOME=${PROJECT_BINARY_DIR}/state
           BATON_TEST_SKIPS=${PROJECT_BINARY_DIR}/skipped.txt ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 SKIP_RETURN_CODE 77)
endfunction()
# One that `./run test --long` runs.
function(baton_long_test name)
  baton_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS long)
endfunction()

set(gtest $<TARGET_FILE:baton_tests> --gtest_brief=1)
set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
set(listed Sharing.*:Vendors.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suites.txt)
file(STRINGS suites.txt groups REGEX "^(quick|long) ")
foreach(group IN LISTS groups)
  separate_arguments(group UNIX_COMMAND "${group}")
  list(POP_FRONT group length on_gpu)
  list(GET group 0 name)
  string(TOLOWER ${name} name)
  list(JOIN group ".*:" filter)
  baton_test(${name} ${gtest} --gtest_filter=${filter}.*)
  set_tests_properties(${name} PROPERTIES LABELS ${length})
  string(APPEND listed :${filter}.*)
endforeach()
baton_test(others ${gtest} --gtest_filter=-${listed})
baton_test(sharing ${layer} ${gtest} --gtest_filter=Conformance.*:Sharing.*:Geometry.*EveryMode*)
baton_test(modules ${scripts}/modules.sh)
foreach(name window closing wayland)
  baton_test(${name} ${scripts}/${name}.sh $<TARGET_FILE:baton>)
endforeach()
baton_long_test(many_programs BATON_TEST_SEEDS=200:2000 ${gtest} --gtest_filter=Generated.*Planned*)
# Under another name llvmpipe is taken for a GPU, and runs the kernels that are planned for one.
baton_long_test(pretend_gpu force_gl_renderer=PretendGPU BATON_TEST_BACKEND=gl BATON_TEST_SEEDS=32:8 ${gtest}
                --gtest_filter=Glsl.APretendGpu*:Schedule.*:RandomChains.*:Effects.*:Layers.*:Framing.*:Resampling.*:Descriptions.*:DynamicResolution.*:LayerFormats.*:Generated.*Agree*)
if(NOT BATON_SANITIZE)
  baton_test(python ${scripts}/python.sh ${PROJECT_BINARY_DIR})
  baton_test(run PATH=${PROJECT_BINARY_DIR}:$ENV{PATH} ${scripts}/with_display.sh 1280x800
             ${PROJECT_BINARY_DIR}/venv/bin/pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/api/python/test_run.py)
  baton_test(packages ${scripts}/packages.sh)
  baton_test(installed ${scripts}/installed.sh ${PROJECT_BINARY_DIR})
  baton_long_test(radeonsi ${scripts}/radeonsi.sh $<TARGET_FILE:baton_tests> ${PROJECT_BINARY_DIR}/mesa)
  baton_long_test(old_nvrtc ${scripts}/old_nvrtc.sh $<TARGET_FILE:baton> ${PROJECT_BINARY_DIR}/nvrtc)
  baton_long_test(oclgrind ${scripts}/oclgrind.sh $<TARGET_FILE:baton>)
endif()
