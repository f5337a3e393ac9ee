# What both programs need. It uses only the standard library, since it is also linked into the collectors.
add_library(aligned_common STATIC architecture.cpp gpu_traits.cpp toolkit.cpp)
if(NOT WIN32)
  target_sources(aligned_common PRIVATE process.cpp)
endif()
target_include_directories(aligned_common PUBLIC "${PROJECT_SOURCE_DIR}/src")
set_target_properties(aligned_common PROPERTIES UNITY_BUILD ON)
