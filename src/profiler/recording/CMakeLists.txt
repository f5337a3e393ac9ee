add_library(coalesce_recording STATIC demangle.cpp finished_share.cpp kernel_filter.cpp launch_times.cpp
  library_files.cpp python_files.cpp shape_tally.cpp text_file.cpp traffic.cpp validate.cpp)
target_link_libraries(coalesce_recording PUBLIC coalesce_base)

add_library(coalesce_recording_io STATIC journal.cpp journal_reader.cpp json_fields.cpp memory_log.cpp
  recording_file.cpp session.cpp)
target_link_libraries(coalesce_recording_io PUBLIC coalesce_recording nlohmann_json::nlohmann_json)
# One translation unit instantiates nlohmann/json once.
set_target_properties(coalesce_recording coalesce_recording_io PROPERTIES UNITY_BUILD ON)
# The collector has no use for it, and must not need its libraries.
set_source_files_properties(text_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
