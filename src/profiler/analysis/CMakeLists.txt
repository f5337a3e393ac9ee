file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coalesce_analysis STATIC ${sources})
target_link_libraries(coalesce_analysis PUBLIC coalesce_recording aligned_fixes)
target_include_directories(coalesce_analysis PRIVATE "${PROJECT_SOURCE_DIR}/include")
# It is the largest library, so it has two halves that compile side by side.
set_target_properties(coalesce_analysis PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP figures)
list(FILTER sources INCLUDE REGEX "/analysis/(causes|edits|gain|source)/[^/]*$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP advice)
# Most of an analysis is spent here, so it is optimised even in a quick build.
set_source_files_properties(access/replay.cpp PROPERTIES COMPILE_OPTIONS -O2)
