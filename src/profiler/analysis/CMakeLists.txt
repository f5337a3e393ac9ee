file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coalesce_analysis STATIC ${sources})
target_link_libraries(coalesce_analysis PUBLIC coalesce_recording)
set_target_properties(coalesce_analysis PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
