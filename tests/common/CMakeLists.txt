aligned_add_tests(common_test SOURCES common_test.cpp LIBRARIES aligned_common)
if(ALIGNED_HAVE_CUDA)
  target_link_libraries(common_test PRIVATE CUDA::toolkit)
endif()
