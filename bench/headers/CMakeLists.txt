if(NOT TARGET aligned_nvrtc OR NOT TARGET CUDA::cuda_driver)
  message(STATUS "No NVRTC or no libcuda to link with: header-bench is left out")
  return()
endif()

set(header_tests "${PROJECT_SOURCE_DIR}/tests/headers")
# Built on request: the peers' templates take minutes to compile.
add_executable(header-bench EXCLUDE_FROM_ALL main.cpp buffers.cu access_speed.cu soa_speed.cu complex_speed.cu
  complex_error.cu scalar_speed.cu struct_speed.cpp contention_speed.cpp "${header_tests}/support/accuracy.cpp")
target_include_directories(header-bench PRIVATE "${header_tests}")
target_link_libraries(header-bench PRIVATE aligned::aligned aligned_nvrtc CUDA::cudart_static CUDA::cuda_driver)
