include(${CMAKE_CURRENT_SOURCE_DIR}/FindClangLibraries.cmake)
find_package(CLI11 CONFIG QUIET)
find_package(fmt CONFIG QUIET)
find_package(pugixml CONFIG QUIET)
if(NOT Clang_FOUND OR NOT CLI11_FOUND OR NOT fmt_FOUND OR NOT pugixml_FOUND)
  message(STATUS "aligned-check is left out: it needs Clang's libraries (19 or later), CLI11, fmt and pugixml. "
                 "On Debian: libclang-19-dev libclang-cpp19-dev llvm-19-dev libcli11-dev libfmt-dev libpugixml-dev")
  return()
endif()
message(STATUS "aligned-check: using Clang ${LLVM_PACKAGE_VERSION}")
find_package(Threads REQUIRED)

if(TARGET clang-cpp)
  set(clang_libraries clang-cpp LLVM)
else()
  set(clang_libraries clangTooling clangToolingCore clangAnalysis clangFrontend clangAST clangLex clangBasic
                      LLVMSupport LLVMTargetParser)
endif()

# The build tree mirrors the install tree, so one relative path finds the shims in both.
file(RELATIVE_PATH shims_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/aligned/shims")
file(GLOB_RECURSE shims RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/shims" CONFIGURE_DEPENDS shims/*)
foreach(shim IN LISTS shims)
  configure_file(shims/${shim} "${PROJECT_BINARY_DIR}/share/aligned/shims/${shim}" COPYONLY)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp input/*.cpp output/*.cpp)
add_library(check_core STATIC ${sources})
target_include_directories(check_core SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(check_core PUBLIC aligned_common ${clang_libraries} fmt::fmt pugixml::pugixml Threads::Threads)
set_source_files_properties(input/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "ALIGNED_SHIMS_FROM_BIN=\"${shims_from_bin}\";ALIGNED_LLVM_LIBRARY_DIR=\"${LLVM_LIBRARY_DIR}\"")
set_source_files_properties(output/sarif.cpp cli/options.cpp PROPERTIES COMPILE_DEFINITIONS
  "ALIGNED_VERSION=\"${PROJECT_VERSION}\"")

# Everything that reads Clang's syntax tree.
file(GLOB sources CONFIGURE_DEPENDS ast/*.cpp execution/*.cpp rules/*.cpp driver/*.cpp edits/*.cpp)
add_library(check_frontend STATIC ${sources})
target_link_libraries(check_frontend PUBLIC check_core)
target_precompile_headers(check_frontend PRIVATE ast/clang_ast.hpp)
# Clang's headers cost more than this code does, so each folder is one translation unit. Rules stay apart.
set_target_properties(check_frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder ast execution driver edits)
  file(GLOB sources ${folder}/*.cpp)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_executable(aligned-check cli/main.cpp cli/options.cpp cli/run.cpp)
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
