include(${CMAKE_CURRENT_SOURCE_DIR}/FindClangLibraries.cmake)
find_package(CLI11 CONFIG QUIET)
find_package(fmt CONFIG QUIET)
find_package(pugixml CONFIG QUIET)
if(NOT Clang_FOUND OR NOT CLI11_FOUND OR NOT fmt_FOUND OR NOT pugixml_FOUND OR NOT TARGET aligned_fixes)
  message(STATUS "aligned-check is left out: it needs Clang's libraries (19 or later), CLI11, fmt, pugixml and "
                 "nlohmann/json. On Debian: libclang-19-dev libclang-cpp19-dev llvm-19-dev libcli11-dev libfmt-dev "
                 "libpugixml-dev nlohmann-json3-dev")
  return()
endif()
message(STATUS "aligned-check: using Clang ${LLVM_PACKAGE_VERSION}")
find_package(Threads REQUIRED)

option(ALIGNED_STATIC_CLANG "Link the parts of Clang that the checker uses into it, on Linux" OFF)
if(ALIGNED_STATIC_CLANG)
  # Clang's own static targets would bring in the shared LLVM, with every code generator.
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  list(JOIN archives "," archives)
  set(clang_libraries "$<LINK_GROUP:RESCAN,${archives}>" z zstd ${CMAKE_DL_LIBS} rt -Wl,--gc-sections)
elseif(TARGET clang-cpp)
  set(clang_libraries clang-cpp LLVM)
else()
  set(clang_libraries clangTooling clangFrontend clangAST clangLex clangBasic LLVMSupport LLVMTargetParser)
endif()

# The build tree mirrors the install tree, so one relative path finds the shims in both.
file(RELATIVE_PATH shims_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/aligned/shims")
file(GLOB_RECURSE shims RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/shims" CONFIGURE_DEPENDS shims/*)
foreach(shim IN LISTS shims)
  configure_file(shims/${shim} "${PROJECT_BINARY_DIR}/share/aligned/shims/${shim}" COPYONLY)
endforeach()

# Clang's headers cost more than this code does, so the folders of each call are one translation unit.
function(add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${ARGV1})
  endforeach()
endfunction()

add_library(check_core STATIC)
add_folders(check_core core input output)
target_include_directories(check_core SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(check_core PUBLIC aligned_fixes ${clang_libraries} fmt::fmt pugixml::pugixml Threads::Threads)
if(WIN32)
  # A translation unit with Clang's headers has more sections than an ordinary object file holds.
  target_compile_options(check_core PUBLIC "$<IF:$<CXX_COMPILER_ID:MSVC>,/bigobj,-Wa$<COMMA>-mbig-obj>")
  target_compile_definitions(check_core PUBLIC NOMINMAX NOGDI WIN32_LEAN_AND_MEAN)
else()
  find_package(Iconv REQUIRED)
  target_link_libraries(check_core PRIVATE Iconv::Iconv)
endif()
target_compile_definitions(check_core PRIVATE ALIGNED_VERSION="${PROJECT_VERSION}"
  ALIGNED_SHIMS_FROM_BIN="${shims_from_bin}" ALIGNED_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")

# The interpreter is the only code here that is worth optimising.
add_library(check_execution OBJECT)
add_folders(check_execution execution)
target_link_libraries(check_execution PRIVATE check_core)
target_compile_options(check_execution PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)

# Everything else that reads Clang's syntax tree.
add_library(check_frontend STATIC)
add_folders(check_frontend ast rules driver)
add_folders(check_frontend flow)
add_folders(check_frontend fixes)
# As objects, the interpreter is linked first, so its optimised copies of inline functions are the ones kept.
target_link_libraries(check_frontend PUBLIC check_core INTERFACE check_execution $<TARGET_OBJECTS:check_execution>)
target_precompile_headers(check_frontend PRIVATE ast/clang_ast.hpp)

add_executable(aligned-check)
add_executable(aligned::check ALIAS aligned-check)
add_folders(aligned-check cli)
target_compile_definitions(aligned-check PRIVATE ALIGNED_VERSION="${PROJECT_VERSION}")
target_link_libraries(aligned-check PRIVATE check_frontend CLI11::CLI11)
set_target_properties(aligned-check PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# Most of the time goes into Clang's own library. -Og compiles as quickly as -O0, and inlines the accessors.
if(NOT MSVC)
  foreach(target check_core check_frontend aligned-check)
    target_compile_options(${target} PRIVATE -Og)
  endforeach()
endif()

install(TARGETS aligned-check RUNTIME COMPONENT check)
install(DIRECTORY shims DESTINATION "${CMAKE_INSTALL_DATADIR}/aligned" COMPONENT check)
install(FILES "${PROJECT_SOURCE_DIR}/cmake/AlignedCheck.cmake"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/aligned" COMPONENT check)
