#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/access_kinds.hpp"
#include "recording/launch.hpp"
#include "recording/native_launch.hpp"
#include "recording/traffic.hpp"

namespace coalesce {

enum class Engine { counters, addresses, model, both };
inline constexpr std::array engine_names{"counters", "addresses", "model", "both"};

struct SourceLocation {
  std::string file;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

struct Allocation {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
};

// What one instruction does in one memory space. A generic access or an asynchronous copy can be in two.
struct Instruction {
  std::uint64_t offset = 0;  // in the kernel's machine code; for the model, any number that keeps PTX order
  AccessKind kind = AccessKind::load;
  AccessPath path = AccessPath::plain;
  std::uint32_t width = 0;         // bytes per lane
  std::optional<Traffic> traffic;  // summed over AccessProfile::counted_warps
  std::string why_unknown;         // when there is no traffic: "the address depends on loaded data"
  // The first few executions by a few warps. They are the same warps for every instruction, which is what
  // shows that two instructions move parts of one struct.
  std::vector<WarpRequest> requests;
  std::vector<SourceLocation> source;    // the innermost inlined function first; empty without -lineinfo
  std::optional<Allocation> allocation;  // that holds its first kept address; the model knows none
  std::optional<Allocation> range;       // from the lowest byte that any lane touched to the highest
};

// The distinct global memory that a launch touched, estimated to within a few percent.
struct Footprint {
  std::uint64_t read_bytes = 0;        // in whole sectors
  std::uint64_t read_burst_bytes = 0;  // in whole pairs of sectors, which is how DRAM delivers them
  std::uint64_t written_bytes = 0;     // in whole sectors
  std::uint64_t atomic_addresses = 0;
};

// The accesses of one launch, instruction by instruction: measured (addresses) or predicted (model).
struct AccessProfile {
  Engine engine = Engine::addresses;
  Launch launch;
  std::uint64_t counted_warps = 0;  // fewer than the launch has, if blocks were sampled or modelled
  BySpace<std::vector<Instruction>> instructions{};
  BySpace<bool> observed{{true, false, false}};  // the traffic of any other space is unknown, not zero
  std::vector<std::string> assumptions;          // the model's, in words
  std::string why_incomplete;                    // set when accesses may be missing from `instructions`
  bool debug_build = false;                      // compiled with -G
  std::optional<Footprint> footprint;
  std::optional<NativeLaunch> native;
  double patched_seconds = 0;      // an upper bound on the launch's own time; 0 if unknown
  bool launched_children = false;  // their accesses are left out, but their time is in the parent's

  std::vector<Instruction>& global() { return instructions[MemorySpace::global]; }
  const std::vector<Instruction>& global() const { return instructions[MemorySpace::global]; }
};

}  // namespace coalesce
