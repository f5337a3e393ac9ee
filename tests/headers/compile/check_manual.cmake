# cmake -DNVCC=command -DMANUAL=path -P check_manual.cmake
# Compiles the manual's C++ blocks, in order, as one CUDA file.

cmake_minimum_required(VERSION 3.25)
file(READ "${MANUAL}" rest)
set(code "")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND code "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
if(code STREQUAL "")
  message(FATAL_ERROR "${MANUAL} has no C++ block")
endif()
file(WRITE manual.cu "${code}")
execute_process(COMMAND ${NVCC} -c manual.cu -o manual.o COMMAND_ERROR_IS_FATAL ANY)
