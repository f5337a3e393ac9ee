#pragma once

#include <array>
#include <cstdint>
#include <map>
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
static_assert(has_row_for_each(engine_names, Engine::both));

struct SourceLocation {
  std::string file;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

// Some or all of the lines of a program's files.
using SourceLines = std::map<SourceLocation, std::string>;

struct Allocation {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
};

// How an instruction finds its place in local memory: at a constant offset, at an address that is computed at
// run time, or in a slot that ptxas chose for a register.
enum class LocalUse { fixed, computed, spill };

// A variable in shared or local memory that an instruction's line names, as the source declares it.
struct Declaration {
  std::string name;
  SourceLocation source;
  std::string element_type;
  std::vector<std::string> extents;      // as written between the brackets
  std::optional<std::uint64_t> columns;  // the last extent's value

  bool operator==(const Declaration&) const = default;
};

// What one instruction does in one memory space. A generic access or an asynchronous copy can be in two.
struct Instruction {
  std::uint64_t offset = 0;  // in the kernel's machine code; for the model, any number that keeps PTX order
  AccessKind kind = AccessKind::load;
  AccessPath path = AccessPath::plain;
  std::uint32_t width = 0;         // bytes per lane
  std::optional<Traffic> traffic;  // summed over AccessProfile::counted_warps
  // "the address depends on loaded data". With traffic too, a request's cost is known but not their number.
  std::string why_unknown;
  // The first few executions by a few warps. They are the same warps for every instruction, which is what
  // shows that two instructions move parts of one struct.
  std::vector<WarpRequest> requests;
  std::vector<SourceLocation> source;  // the innermost inlined function first; empty without -lineinfo
  std::optional<Allocation>
      allocation;                     // that holds its first kept address; the model knows only shared arrays
  std::optional<Allocation> range;    // from the lowest byte that any lane touched to the highest
  std::optional<LocalUse> local_use;  // from the model, only if the instruction is sure to run
  std::optional<std::uint32_t> copied_parameter;  // that it stores to local memory
  // The analysis reads these from the source lines. Earlier recordings hold them in place of those lines.
  std::vector<Declaration> declarations;
  bool has_saved_declarations = false;
};

// The distinct global memory that a launch touched, estimated to within a few percent.
struct Footprint {
  std::uint64_t read_bytes = 0;        // in whole sectors
  std::uint64_t read_burst_bytes = 0;  // in whole pairs of sectors, which is how DRAM delivers them
  std::uint64_t written_bytes = 0;     // in whole sectors
  std::uint64_t atomic_addresses = 0;
};

// A memory instruction in the kernel's machine code that no counted warp executed.
struct UnreachedAccess {
  std::uint64_t offset = 0;
  MemorySpace space = MemorySpace::global;  // a generic access counts as global
  AccessKind kind = AccessKind::load;
};

// An allocation that a launch could reach, and that was not all on the GPU when it began.
struct HostMemory {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;  // that were on the host, or had yet to be made
  bool is_pinned = false;   // and so stays there; otherwise it is managed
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
  std::uint32_t architecture = 0;                // that the model's PTX was compiled for: 90 for compute_90
  std::optional<Footprint> footprint;
  std::optional<NativeLaunch> native;
  double patched_seconds = 0;      // an upper bound on the launch's own time; 0 if unknown
  bool launched_children = false;  // their accesses are left out, but their time is in the parent's
  // Set if the counted warps were stopped before their end: "it reached its deadline". Efficiencies are then
  // those of the part that ran, and scaling by counted_warps gives too little.
  std::string why_stopped;
  // Empty if every block ran to its end. Otherwise the launch may or may not execute these.
  std::vector<UnreachedAccess> unreached;
  std::optional<std::vector<HostMemory>> host_memory;  // only scouts find it out
  bool has_fast_math = false;                          // its floats flush denormals, as under --use_fast_math

  std::vector<Instruction>& global() { return instructions[MemorySpace::global]; }
  const std::vector<Instruction>& global() const { return instructions[MemorySpace::global]; }
};

}  // namespace coalesce
