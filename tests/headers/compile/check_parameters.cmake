# cmake -DCOMPILE=command -DNM=path -P check_parameters.cmake
# No function of complex.hpp, internal ones included, may take a complex by value.

cmake_minimum_required(VERSION 3.25)
execute_process(COMMAND ${COMPILE} -O0 -c "${CMAKE_CURRENT_LIST_DIR}/every_function.cpp" -o every_function.o
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${NM}" --demangle every_function.o OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]*\\(([^()\n]*, )?aligned::complex<[a-z ]+>[,)][^\n]*" offenders "${symbols}")
if(NOT offenders MATCHES "^[0-9a-f]+ T planted\\([^;]*$")
  message(FATAL_ERROR "Only `planted` should take a complex by value. Found: ${offenders}")
endif()
