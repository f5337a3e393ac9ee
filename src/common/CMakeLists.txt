# What both programs need. It uses only the standard library, since it is also linked into the collectors.
add_library(aligned_common STATIC architecture.cpp files.cpp gpu_traits.cpp input_limits.cpp ownership.cpp
  text_edits.cpp toolkit.cpp)
if(NOT WIN32)
  target_sources(aligned_common PRIVATE process.cpp)
endif()
target_include_directories(aligned_common PUBLIC "${PROJECT_SOURCE_DIR}/src")
set_target_properties(aligned_common PROPERTIES UNITY_BUILD ON)

# The fixes as data, and their JSON.
find_package(nlohmann_json QUIET)
if(nlohmann_json_FOUND)
  add_library(aligned_fixes STATIC fixes.cpp)
  target_link_libraries(aligned_fixes PUBLIC aligned_common nlohmann_json::nlohmann_json)
endif()
