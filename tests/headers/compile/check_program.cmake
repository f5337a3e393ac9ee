# cmake [-DCOMPILE=command -DSOURCE=file] -DPROGRAM=path [-DOUTPUT=pattern] [-DMUST_FAIL=ON] -P check_program.cmake
# Builds a program, runs it, and holds it to its exit status and to all that it prints.

cmake_minimum_required(VERSION 3.25)
if(COMPILE)
  execute_process(COMMAND ${COMPILE} "${SOURCE}" -o "${PROGRAM}" COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND "${PROGRAM}" RESULT_VARIABLE status OUTPUT_VARIABLE printed ERROR_VARIABLE printed)
string(STRIP "${printed}" printed)
if((MUST_FAIL AND status EQUAL 0) OR (NOT MUST_FAIL AND NOT status EQUAL 0) OR NOT printed MATCHES "^${OUTPUT}$")
  message(FATAL_ERROR "${PROGRAM} ended with `${status}`, and printed: ${printed}")
endif()
