include(${CMAKE_CURRENT_SOURCE_DIR}/FindClangLibraries.cmake)
find_package(CLI11 CONFIG QUIET)
find_package(fmt CONFIG QUIET)
if(NOT Clang_FOUND OR NOT CLI11_FOUND OR NOT fmt_FOUND)
  message(STATUS "aligned-check is left out: it needs Clang's libraries (19 or later), CLI11 and fmt. "
                 "On Debian: libclang-19-dev libclang-cpp19-dev llvm-19-dev libcli11-dev libfmt-dev")
  return()
endif()
message(STATUS "aligned-check: using Clang ${LLVM_PACKAGE_VERSION}")
find_package(Threads REQUIRED)

if(TARGET clang-cpp)
  set(llvm_libraries LLVM)
  set(clang_libraries clang-cpp)
else()
  set(llvm_libraries LLVMSupport LLVMTargetParser)
  set(clang_libraries clangTooling clangFrontend clangAST clangLex clangBasic)
endif()

# The build tree mirrors the install tree, so one relative path finds the shims in both.
file(RELATIVE_PATH shims_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/aligned/shims")
file(GLOB_RECURSE shims RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/shims" CONFIGURE_DEPENDS shims/*)
foreach(shim IN LISTS shims)
  configure_file(shims/${shim} "${PROJECT_BINARY_DIR}/share/aligned/shims/${shim}" COPYONLY)
endforeach()

add_library(check_core STATIC
  core/finding.cpp core/source_text.cpp
  input/command_line.cpp input/gpu_target.cpp input/msvc.cpp input/toolchain.cpp input/units.cpp
  views/clang_arguments.cpp views/view.cpp
  rules/c2719.cpp rules/layout_mismatch.cpp rules/ptx_requirements.cpp
  fix/apply.cpp
  output/baseline.cpp output/layout_table.cpp output/report.cpp output/sarif.cpp output/suppression.cpp)
target_include_directories(check_core PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_include_directories(check_core SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(check_core PUBLIC ${llvm_libraries} fmt::fmt Threads::Threads)
set_source_files_properties(input/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "ALIGNED_SHIMS_FROM_BIN=\"${shims_from_bin}\";ALIGNED_LLVM_LIBRARY_DIR=\"${LLVM_LIBRARY_DIR}\"")
set_source_files_properties(output/sarif.cpp cli/options.cpp PROPERTIES COMPILE_DEFINITIONS
  "ALIGNED_VERSION=\"${PROJECT_VERSION}\"")

# Everything that reads Clang's syntax tree.
add_library(check_frontend STATIC
  frontend/conditionals.cpp frontend/dependence.cpp frontend/parse.cpp frontend/parse_errors.cpp
  frontend/persona.cpp frontend/program.cpp frontend/sources.cpp frontend/syntax.cpp
  execution/calls.cpp execution/expressions.cpp execution/places.cpp execution/statements.cpp
  rules/arch_feature.cpp rules/by_value_param.cpp rules/gpu_types.cpp rules/misaligned_cast.cpp
  rules/record_layouts.cpp rules/under_aligned.cpp
  fix/add_alignas.cpp fix/pass_by_reference.cpp)
target_link_libraries(check_frontend PUBLIC check_core PRIVATE ${clang_libraries})
target_precompile_headers(check_frontend PRIVATE frontend/clang_ast.hpp)

add_executable(aligned-check
  cli/main.cpp cli/options.cpp cli/run.cpp
  views/check_project.cpp views/check_unit.cpp views/device_checks.cpp views/missing_features.cpp
  views/parameter_checks.cpp views/unit_views.cpp)
add_executable(aligned::check ALIAS aligned-check)
target_link_libraries(aligned-check PRIVATE check_frontend CLI11::CLI11)
set_target_properties(aligned-check PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The time goes into Clang's own library; optimising this code would only slow the build.
if(NOT MSVC)
  foreach(target check_core check_frontend aligned-check)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endif()

include(AlignedCheck)

install(TARGETS aligned-check RUNTIME COMPONENT check)
install(DIRECTORY shims DESTINATION "${CMAKE_INSTALL_DATADIR}/aligned" COMPONENT check)
install(FILES "${PROJECT_SOURCE_DIR}/cmake/AlignedCheck.cmake"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/aligned" COMPONENT check)
