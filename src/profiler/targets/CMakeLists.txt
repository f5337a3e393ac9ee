add_library(coalesce_targets STATIC
  driver_versions.cpp library_modules.cpp missing_code.cpp present_gpus.cpp ptxas_check.cpp targets_report.cpp
  verdict.cpp)
target_link_libraries(coalesce_targets PUBLIC coalesce_device_code PRIVATE coalesce_report ${CMAKE_DL_LIBS})
set_target_properties(coalesce_targets PROPERTIES UNITY_BUILD ON)
