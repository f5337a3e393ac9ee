find_package(Boost 1.75 REQUIRED CONFIG)

add_library(header_accuracy STATIC support/accuracy.cpp)
target_link_libraries(header_accuracy PUBLIC aligned::aligned)

aligned_add_tests(header_tests SOURCES complex_test.cpp operands_test.cpp soa_test.cpp structs_test.cpp
  LIBRARIES header_accuracy Boost::headers)
set_target_properties(header_tests PROPERTIES UNITY_BUILD ON)

if(ALIGNED_HAVE_CUDA)
  target_include_directories(header_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(header_tests PRIVATE HAVE_CUDA_HEADERS)
  set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)  # Without -O3, which is for the host. Kernels are optimised anyway.
  aligned_add_tests(header_gpu_tests GPU SOURCES header_gpu_tests.cu LIBRARIES aligned::aligned Boost::headers)
  aligned_add_tests(complex_gpu_tests GPU SOURCES complex_gpu_test.cu LIBRARIES header_accuracy CUDA::cublas)
  if(TARGET aligned_nvrtc)
    aligned_add_tests(nvrtc_tests SOURCES nvrtc_test.cpp LIBRARIES aligned_nvrtc)
  else()
    message(WARNING "No NVRTC: the headers are not tested with it")
  endif()
  aligned_add_tests(header_program_tests GPU SOURCES programs_gpu_test.cpp)
  if(ALIGNED_BUILD_EXAMPLES)
    target_compile_definitions(header_program_tests PRIVATE HAVE_EXAMPLES)
  endif()
endif()

add_subdirectory(compile)
