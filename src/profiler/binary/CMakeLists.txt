add_library(coalesce_cubin STATIC cubin.cpp wait_loops.cpp)
target_link_libraries(coalesce_cubin PUBLIC coalesce_recording)
