# Installs the checker, moves it, and lets a user's CMake project run it through aligned_add_check.

function(run expected_to_pass pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if((expected_to_pass AND status) OR NOT (expected_to_pass OR status) OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nexited with ${status}; expected output matching '${pattern}':\n${output}")
  endif()
endfunction()

file(REMOVE_RECURSE "${WORK}")
run(TRUE "aligned-check" ${CMAKE_COMMAND} --install "${BUILD_DIR}" --component check --prefix "${WORK}/first")
file(RENAME "${WORK}/first" "${WORK}/moved here")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/inputs/project/" DESTINATION "${WORK}/my project")
set(build "${WORK}/build")
set(checker "${WORK}/moved here/bin/aligned-check")

# The Makefile generator puts nvcc's include paths in response files.
run(TRUE "" ${CMAKE_COMMAND} -S "${WORK}/my project" -B "${build}" -G "Unix Makefiles"
    "-DCMAKE_CUDA_COMPILER=${CUDA_COMPILER}" "-DCMAKE_MODULE_PATH=${WORK}/moved here/share/cmake/aligned")
run(FALSE "sample.hpp:7:[0-9]+: error: [^\n]*C2719 with VS2015 x86.*2 errors in 2 files" ${CMAKE_COMMAND} --build "${build}")
run(TRUE "fixed 2 findings in 2 files" "${checker}" -p "${build}" --fix)
run(TRUE "No findings in 2 files" ${CMAKE_COMMAND} --build "${build}")

# Through FetchContent it takes an installed checker.
set(fetch ${CMAKE_COMMAND} -S "${WORK}/my project" -B "${WORK}/fetched" -G "Unix Makefiles"
    "-DCMAKE_CUDA_COMPILER=${CUDA_COMPILER}" "-DFETCH_FROM=${CMAKE_CURRENT_LIST_DIR}/../..")
run(TRUE "" ${fetch} "-DCMAKE_PREFIX_PATH=${WORK}/moved here")
run(TRUE "No findings in 2 files" ${CMAKE_COMMAND} --build "${WORK}/fetched")

file(REMOVE_RECURSE "${WORK}/moved here/share/aligned")
run(FALSE "its own headers are missing" "${checker}" -p "${build}")
