find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Every library here includes its neighbours as "recording/launch.hpp".
add_library(coalesce_base INTERFACE)
target_include_directories(coalesce_base INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(coalesce_base INTERFACE aligned_common fmt::fmt)

# Relative to the prefix, and to the build folder.
set(COALESCE_COLLECTOR_DIR lib/aligned)

add_subdirectory(recording)
add_subdirectory(binary)
add_subdirectory(collect)
add_subdirectory(analysis)
add_subdirectory(fixes)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(targets)
add_subdirectory(session)
add_subdirectory(compare)
add_subdirectory(fix)
add_subdirectory(cli)

# These neither run inside the user's program nor loop over its data, and -Og compiles them a third faster.
if(ALIGNED_QUICK_BUILD)
  foreach(target coalesce_analysis coalesce_fixes coalesce_report coalesce_targets coalesce_session coalesce_fix
                 coalesce-report)
    target_compile_options(${target} PRIVATE -Og)
  endforeach()
endif()
