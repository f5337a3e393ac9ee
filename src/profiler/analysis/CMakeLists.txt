add_library(coalesce_analysis STATIC
  access_group.cpp advice.cpp analyse.cpp assessment.cpp diagnosis.cpp diff.cpp explain.cpp figures.cpp findings.cpp gain.cpp
  labels.cpp lane_pattern.cpp pointee.cpp remarks.cpp replay.cpp shared_data.cpp results.cpp struct_info.cpp type_layout.cpp user_line.cpp
  gate.cpp merge.cpp ranks.cpp suppressions.cpp)
target_link_libraries(coalesce_analysis PUBLIC coalesce_recording)
set_target_properties(coalesce_analysis PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
