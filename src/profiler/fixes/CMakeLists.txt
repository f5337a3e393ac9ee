# The analysis declares what it asks of a fix and these files define it, so they end up in its library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coalesce_fixes OBJECT ${sources})
target_link_libraries(coalesce_fixes PUBLIC coalesce_recording aligned_fixes)
set_target_properties(coalesce_fixes PROPERTIES UNITY_BUILD ON)
# It uses each kind's specialisations, which must not follow that use in one translation unit.
set_source_files_properties(parts/any_kind.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(coalesce_analysis PRIVATE $<TARGET_OBJECTS:coalesce_fixes>)
