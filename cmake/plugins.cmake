# The plug-in that ships with baton: glare, and a module of Fourier transforms for each back end.

find_path(BATON_VKFFT_HEADERS vkFFT.h PATH_SUFFIXES vkFFT)
if(NOT BATON_VKFFT_HEADERS)
  message(STATUS "baton: no VkFFT, so the effect glare is left out")
  return()
endif()

# NUMBER is VkFFT's for the back end, and the rest are that API's libraries.
function(baton_fft backend number)
  baton_late_module(fft_${backend} src/plugins/glare/vkfft.cpp)
  set(target baton_fft_${backend}_module)
  target_include_directories(${target} SYSTEM PRIVATE ${BATON_VKFFT_HEADERS})
  target_compile_definitions(${target} PRIVATE VKFFT_BACKEND=${number} CL_TARGET_OPENCL_VERSION=120)
  # VkFFT is a megabyte of code that only prints kernels.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
  target_link_libraries(${target} PRIVATE baton_core ${ARGN})
endfunction()

baton_fft(opencl 3 OpenCL::OpenCL)
set(fft_backends opencl)
if(BATON_HAS_CUDA AND TARGET CUDA::cuda_driver)
  baton_fft(cuda 1 CUDA::cudart_static ${CUDA_nvrtc_LIBRARY} CUDA::cuda_driver)
  string(APPEND fft_backends " cuda")
endif()

baton_late_module(effect_glare src/plugins/glare/plugin.cpp)
target_link_libraries(baton_effect_glare_module PRIVATE baton_core)
target_compile_definitions(baton_effect_glare_module PRIVATE BATON_FFT_BACKENDS="${fft_backends}")
