file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/build_watch.cpp$")
add_library(coalesce_fix STATIC ${sources})
target_link_libraries(coalesce_fix PUBLIC coalesce_compare coalesce_session coalesce_analysis PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(coalesce_fix PROPERTIES UNITY_BUILD ON)

file(RELATIVE_PATH headers_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
target_compile_definitions(coalesce_fix PRIVATE COALESCE_HEADERS_FROM_BIN="${headers_from_bin}")
# The build tree mirrors the install tree, so that `fix` can lend the headers from either.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include/aligned" "${PROJECT_BINARY_DIR}/include/aligned" SYMBOLIC)

add_preloaded_library(coalesce-build-watch build_watch.cpp)
add_dependencies(coalesce_fix coalesce-build-watch)
