find_package(Boost 1.75 REQUIRED CONFIG)

foreach(example c2719 fft particles)
  add_executable(example-${example} ${example}.cu)
  target_link_libraries(example-${example} PRIVATE aligned::aligned Boost::headers)
endforeach()
target_link_libraries(example-fft PRIVATE CUDA::cufft)
