find_package(GTest REQUIRED)
include(GoogleTest)

# aligned_add_tests(NAME SOURCES ... [LIBRARIES ...] [GPU]): a GoogleTest program in build/tests/.
# GPU labels its tests `gpu`; they start with ALIGNED_NEED_GPU() from tests/support/need_gpu.hpp.
function(aligned_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
  # Tests spend far longer compiling than running.
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  endif()
  set(properties LABELS host)
  if(arg_GPU)
    set(properties LABELS gpu RESOURCE_LOCK gpu)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endfunction()
