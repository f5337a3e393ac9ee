if(NOT ALIGNED_HAVE_CUDA)
  return()
endif()

set(header_tests "${PROJECT_SOURCE_DIR}/tests/headers")
add_executable(header-bench main.cpp buffers.cu access_speed.cu soa_speed.cu complex_speed.cu complex_error.cu
  "${header_tests}/support/accuracy.cpp")
target_include_directories(header-bench PRIVATE "${header_tests}")
target_link_libraries(header-bench PRIVATE aligned::aligned CUDA::cudart_static)
