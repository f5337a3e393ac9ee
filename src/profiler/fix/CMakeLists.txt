file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(coalesce_fix STATIC ${sources})
target_link_libraries(coalesce_fix PUBLIC coalesce_compare coalesce_session coalesce_analysis PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(coalesce_fix PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(RELATIVE_PATH headers_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
target_compile_definitions(coalesce_fix PRIVATE COALESCE_HEADERS_FROM_BIN="${headers_from_bin}")
