add_library(coalesce_report STATIC json.cpp phrases.cpp text_diff.cpp text_layout.cpp text_run.cpp)
target_link_libraries(coalesce_report PUBLIC coalesce_analysis PRIVATE coalesce_recording_io)
