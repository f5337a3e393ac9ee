# cmake -DNVCC=command -DDOCS=folder -P check_manual.cmake
# Compiles the C++ blocks of the manual and its two guides, in order, as one CUDA file.

cmake_minimum_required(VERSION 3.25)
file(READ "${DOCS}/headers.md" manual)
file(READ "${DOCS}/porting-complex.md" porting_guide)
file(READ "${DOCS}/windows.md" windows_guide)
set(rest "${manual}${porting_guide}${windows_guide}")
set(code "")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND code "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
if(code STREQUAL "")
  message(FATAL_ERROR "The manual in ${DOCS} has no C++ block")
endif()
file(WRITE manual.cu "${code}")
execute_process(COMMAND ${NVCC} -ptx manual.cu -o manual.ptx COMMAND_ERROR_IS_FATAL ANY)
