add_subdirectory(fuzz)

add_library(model_test_support STATIC arithmetic_cases.cpp support.cpp)
target_include_directories(model_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(model_test_support PUBLIC coalesce_model)
target_compile_options(model_test_support PRIVATE -O0)
target_compile_definitions(model_test_support PRIVATE
  BUILT_INPUTS="${CMAKE_CURRENT_BINARY_DIR}/inputs" SOURCE_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

aligned_add_tests(model_test
  SOURCES arithmetic_test.cpp control_flow_test.cpp realistic_test.cpp settings_test.cpp
  LIBRARIES model_test_support coalesce_recording_io)
set_target_properties(model_test_support model_test PROPERTIES UNITY_BUILD ON)

if(NOT ALIGNED_HAVE_CUDA)
  return()
endif()
# The inputs hold code for the newest GPUs, in the newest formats.
if(CUDAToolkit_VERSION VERSION_LESS 13)
  add_test(NAME model_on_compiled_inputs COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: they need CUDA 13")
  set_tests_properties(model_on_compiled_inputs PROPERTIES LABELS host SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()
include(inputs.cmake)

target_sources(model_test PRIVATE compiled_test.cpp device_code_test.cpp program_details_test.cpp spaces_test.cpp targets_test.cpp)
target_link_libraries(model_test PRIVATE coalesce_session coalesce_targets)
aligned_add_tests(model_gpu_test GPU SOURCES gpu_test.cpp LIBRARIES model_test_support coalesce_targets CUDA::cudart_static)
foreach(test model_test model_gpu_test)
  add_dependencies(${test} model_test_inputs)
  target_compile_definitions(${test} PRIVATE
    CUOBJDUMP="${ALIGNED_CUOBJDUMP}" NVDISASM="${ALIGNED_NVDISASM}" PTXAS="${CUDAToolkit_BIN_DIR}/ptxas"
    DEVICE_RUNTIME="${CUDAToolkit_LIBRARY_DIR}/libcudadevrt.a")
endforeach()
