find_package(CLI11 REQUIRED)

add_executable(coalesce-report
  commands.cpp compare_command.cpp fix_command.cpp help.cpp main.cpp options.cpp output_file.cpp process_identity.cpp
  run_options.cpp suggestion.cpp terminal.cpp)
target_link_libraries(coalesce-report PRIVATE coalesce_fix coalesce_report coalesce_session coalesce_targets CLI11::CLI11)
target_compile_definitions(coalesce-report PRIVATE COALESCE_VERSION="${PROJECT_VERSION}")
# Not -O0, though nothing here is hot: the linker would give its copies of std::string to every library.
set_target_properties(coalesce-report PROPERTIES UNITY_BUILD ON)
if(TARGET coalesce_collectors)
  add_dependencies(coalesce-report coalesce_collectors)
endif()
install(TARGETS coalesce-report COMPONENT profiler)
