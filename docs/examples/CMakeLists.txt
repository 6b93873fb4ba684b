cmake_minimum_required(VERSION 3.25)
project(baton_examples LANGUAGES CXX)

find_package(baton REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)

foreach(name custom_effect glfw_program host_memory render_file viewports)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE baton::baton)
endforeach()
target_link_libraries(glfw_program PRIVATE glfw OpenGL::OpenGL)
target_link_libraries(render_file PRIVATE baton::media)
target_link_libraries(viewports PRIVATE glfw OpenGL::OpenGL)
