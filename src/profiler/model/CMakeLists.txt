find_package(Threads REQUIRED)

add_library(coalesce_model STATIC
  known_alignment.cpp launch_hints.cpp local_use.cpp lowering.cpp model.cpp prediction.cpp program_code.cpp ptxas_rewrites.cpp
  evaluate/arguments.cpp evaluate/arithmetic.cpp evaluate/block_runner.cpp evaluate/block_sample.cpp
  evaluate/cross_lane.cpp evaluate/float_arithmetic.cpp
  evaluate/frame_control.cpp evaluate/frame_memory.cpp evaluate/frame_registers.cpp evaluate/guards.cpp
  evaluate/integer_arithmetic.cpp evaluate/own_memory.cpp evaluate/path.cpp
  evaluate/tally.cpp evaluate/value.cpp evaluate/warp.cpp
  ptx/control_flow.cpp ptx/declaration.cpp ptx/mnemonic.cpp ptx/module.cpp ptx/operand_parser.cpp
  ptx/parser.cpp ptx/routine.cpp ptx/scopes.cpp)
set_target_properties(coalesce_model PROPERTIES UNITY_BUILD ON)
target_link_libraries(coalesce_model PUBLIC coalesce_device_code coalesce_recording PRIVATE Threads::Threads)
