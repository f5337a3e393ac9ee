# These use the built programs as a user would, and read their output with other people's parsers.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

set(suites dev install layout release)
if(TARGET demo-plain)
  list(APPEND suites demo)
endif()
if(TARGET coalesce-report)
  list(APPEND suites advice coverage following formats gain gate html merge outputs recordings sketches spaces terminal
       words)
  add_executable(print-sketches print_sketches.cpp)
  target_link_libraries(print-sketches PRIVATE coalesce_analysis)
  target_compile_options(print-sketches PRIVATE -O0)
  set_target_properties(print-sketches PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
# Python cannot load a library that was built with a sanitizer.
if(TARGET coalesce_python AND NOT ALIGNED_SANITIZE)
  list(APPEND suites python_frames)
  add_library(python-probe MODULE python_probe.cpp)
  target_link_libraries(python-probe PRIVATE coalesce_python)
  set_target_properties(python-probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
if(TARGET coalesce-report AND ALIGNED_HAVE_CUDA)
  list(APPEND suites fix_threads_gpu sketches_gpu)
endif()
if(TARGET coalesce-report AND TARGET aligned-check AND ALIGNED_HAVE_CUDA)
  list(APPEND suites fix fix_edits fix_properties fix_threads overlap)
endif()
set(parts "")
if(ALIGNED_BUILD_HEADERS)
  list(APPEND parts headers)
endif()
foreach(program coalesce-report aligned-check coalesce-collector)
  if(TARGET ${program})
    list(APPEND parts ${program})
  endif()
endforeach()
list(JOIN parts " " parts)

if(ALIGNED_BUILD_HEADERS)
  find_package(Boost 1.75 REQUIRED CONFIG)
endif()

set(environment
  "ALIGNED_BOOST=${Boost_INCLUDE_DIRS}" "ALIGNED_CXX=${CMAKE_CXX_COMPILER}"
  PYTHONDONTWRITEBYTECODE=1 "ALIGNED_BUILD=${PROJECT_BINARY_DIR}" "ALIGNED_PARTS=${parts}"
  "ALIGNED_CMAKE=${CMAKE_COMMAND}" "ALIGNED_NVCC=$<$<BOOL:${ALIGNED_HAVE_CUDA}>:${CMAKE_CUDA_COMPILER}>")
foreach(suite IN LISTS suites)
  add_test(NAME product.${suite} COMMAND Python3::Interpreter -m unittest --verbose ${suite}_test
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(product.${suite} PROPERTIES LABELS host ENVIRONMENT "${environment}"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
if(TARGET demo-plain)
  set_tests_properties(product.demo PROPERTIES RUN_SERIAL TRUE)
endif()
if(TEST product.sketches_gpu)
  set_tests_properties(product.fix_threads_gpu product.sketches_gpu PROPERTIES LABELS gpu)
endif()
