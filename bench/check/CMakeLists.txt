find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT TARGET aligned-check OR NOT ALIGNED_HAVE_CUDA OR NOT Python3_FOUND)
  return()
endif()

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*/*.cu")
file(GLOB small CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/check/inputs/marked/clean_aligned_*.cu")
set(libraries "${PROJECT_SOURCE_DIR}/tests/check/inputs/marked/clean_libraries.cu")
set(compare Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/against_nvcc.py"
    --checker $<TARGET_FILE:aligned-check> --nvcc "${CMAKE_CUDA_COMPILER}" --include "${PROJECT_SOURCE_DIR}/include")

add_custom_target(bench-check
  COMMAND ${compare} --name "small kernels" ${small}
  COMMAND ${compare} --name "Thrust, CUB and cuFFT" ${libraries}
  COMMAND ${compare} --name "the examples" ${examples}
  DEPENDS aligned-check USES_TERMINAL VERBATIM)
