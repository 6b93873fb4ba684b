if(BATON_FUZZ)
  foreach(name effect readers)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE baton_plan baton_emit baton_preset baton_io)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(GTest REQUIRED)
find_library(BATON_RAPIDCHECK rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(baton_tests support.cpp shots.cpp generator.cpp host_cuda.cpp ${sources})
# Their private names clash with those of other tests.
set_property(SOURCE compiler_test.cpp inputs_test.cpp maths_test.cpp realism_test.cpp subset_test.cpp
             fuzz/effect.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(baton_tests PRIVATE baton_ui baton_c GTest::gmock OpenCL::OpenCL
                      ${BATON_RAPIDCHECK} Eigen3::Eigen glm::glm nlohmann_json::nlohmann_json
                      ZLIB::ZLIB PkgConfig::imgui)
target_compile_definitions(baton_tests PRIVATE BATON_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(baton_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(baton_tests PRIVATE ${BATON_COMMON_HEADERS} <gmock/gmock.h>)
baton_warnings(baton_tests)
add_dependencies(baton_tests baton baton_sharing_layer baton_odd_driver)

foreach(name sharing_layer odd_driver)
  add_library(baton_${name} MODULE ${name}.cpp)
  set_target_properties(baton_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  baton_warnings(baton_${name})
endforeach()
target_link_libraries(baton_sharing_layer PRIVATE OpenGL::OpenGL)

find_package(SDL2 REQUIRED)
add_executable(guest_program guest_program.cpp)
target_link_libraries(guest_program PRIVATE SDL2::SDL2)
baton_warnings(guest_program)

# The fuzzers' own code, so that the usual build compiles and checks it too.
add_library(baton_fuzzers OBJECT fuzz/effect.cpp fuzz/readers.cpp)
target_link_libraries(baton_fuzzers PRIVATE baton_core)
baton_warnings(baton_fuzzers)

set(layer OPENCL_LAYERS=$<TARGET_FILE:baton_sharing_layer>)
function(baton_test name)
  # Not `cmake -E env`, which turns the status of a skip into that of a failure.
  add_test(NAME ${name} COMMAND env POCL_WORK_GROUP_SPECIALIZATION=0 XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
           XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/config ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 SKIP_RETURN_CODE 77)
endfunction()
set(gtest $<TARGET_FILE:baton_tests> --gtest_brief=1)
set(listed Sharing.*)
foreach(suites Language:Subset:Planner:Expression Compiler:Layers:Loops Generated Effects:Geometry
               Schedule Glsl:Maths:Fastest Conformance:Library Inputs:Values:CInterface
               Files:Alphas:Colours:Exr:Gltf Realism:RealismInFiles Resampling Houdini:HoudiniFiles:Shaders:ShaderFiles
               Video:Times:Samples:Keyframes)
  string(REGEX MATCH "^[A-Za-z]+" name ${suites})
  string(TOLOWER ${name} name)
  string(REPLACE ":" ".*:" filter ${suites})
  baton_test(${name} ${gtest} --gtest_filter=${filter}.*)
  string(APPEND listed :${filter}.*)
endforeach()
baton_test(others ${gtest} --gtest_filter=-${listed})
baton_test(sharing ${layer} ${gtest} --gtest_filter=Conformance.*:Sharing.*:Geometry.*EveryMode*)
baton_test(modules ${CMAKE_CURRENT_SOURCE_DIR}/modules.sh)
baton_test(window ${CMAKE_CURRENT_SOURCE_DIR}/window.sh $<TARGET_FILE:baton>)
baton_test(wayland ${CMAKE_CURRENT_SOURCE_DIR}/wayland.sh $<TARGET_FILE:baton>)
if(NOT BATON_SANITIZE)
  baton_test(python ${CMAKE_CURRENT_SOURCE_DIR}/python.sh ${PROJECT_BINARY_DIR})
  baton_test(run PATH=${PROJECT_BINARY_DIR}:$ENV{PATH} xvfb-run -a -s "-screen 0 1280x800x24 -noreset"
             ${PROJECT_BINARY_DIR}/venv/bin/pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python/test_run.py)
  baton_test(packages ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh)
  baton_test(old_nvrtc ${CMAKE_CURRENT_SOURCE_DIR}/old_nvrtc.sh $<TARGET_FILE:baton>
             ${PROJECT_BINARY_DIR}/nvrtc)
  baton_test(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh $<TARGET_FILE:baton>)
  baton_test(installed ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})
endif()
