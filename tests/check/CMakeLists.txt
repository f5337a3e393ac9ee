if(NOT TARGET aligned-check)
  return()
endif()

aligned_add_tests(check_tests
  SOURCES cli_test.cpp command_line_test.cpp fix_test.cpp layout_test.cpp marked_files_test.cpp
          parse_errors_test.cpp project_test.cpp ptx_test.cpp rule_test.cpp visual_studio_test.cpp workspace.cpp
  LIBRARIES check_frontend)
set_target_properties(check_tests PROPERTIES UNITY_BUILD ON)
target_compile_definitions(check_tests PRIVATE
  CHECK_PROGRAM="$<TARGET_FILE:aligned-check>" SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  CXX_COMPILER="${CMAKE_CXX_COMPILER}" CUDA_BIN_DIR="${CUDAToolkit_BIN_DIR}")
add_dependencies(check_tests aligned-check)

if(ALIGNED_HAVE_CUDA)
  add_test(NAME check_installed_in_a_project
    COMMAND ${CMAKE_COMMAND} "-DBUILD_DIR=${PROJECT_BINARY_DIR}" "-DCUDA_COMPILER=${CMAKE_CUDA_COMPILER}"
            "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed" -P "${CMAKE_CURRENT_SOURCE_DIR}/installed_test.cmake")
  set_tests_properties(check_installed_in_a_project PROPERTIES LABELS host)
endif()
