#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/results/origin.hpp"
#include "analysis/results/remark.hpp"
#include "analysis/results/script_call.hpp"
#include "common/fixes.hpp"
#include "recording/recording.hpp"

namespace coalesce {

using common::Fix;

// Counters alone can only bound a waste; addresses make the two ends meet.
struct Bounds {
  double least = 0;
  double most = 0;
};

// One kind of access, summed over a kernel's sampled launches.
struct Figure {
  bool occurs = true;  // false only when the kernel is known to have no such access
  std::optional<double> efficiency;
  std::optional<std::uint64_t> sectors;
  std::optional<std::uint64_t> requests;
  std::optional<double> sectors_per_request;
};

// Summed over the sampled launches, like sectors.
struct SharedFigure {
  std::optional<std::uint64_t> wavefronts;
  std::optional<std::uint64_t> ideal_wavefronts;
  std::optional<double> over_ideal;  // their ratio, which needs no grid; 0 if there are none
};

struct LocalFigure {
  std::optional<std::uint64_t> sectors;
  std::optional<double> bytes_per_thread;  // of traffic
};

const char* name_of(Engine engine);
const char* name_of(AccessKind kind);

// A source line, or an instruction where there are no lines, and its share of a finding.
struct Site {
  std::optional<SourceLocation> source;
  std::string text;  // of the line, if the file could be read
  std::uint64_t offset = 0;
  std::vector<AccessKind> kinds;
  std::optional<double> efficiency;  // none if its accesses were not counted
  std::optional<double> efficiency_after;
};

// A scalar member, an array of them, or padding (no name).
struct FieldUse {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool used = false;
};

struct StructInfo {
  std::string name;
  std::optional<std::uint64_t> size;       // from debug information only
  std::optional<std::uint64_t> alignment;  // likewise
  std::optional<SourceLocation> definition;
  std::string member_path;  // from the pointer's type, where this struct is inside another
  std::vector<FieldUse> fields;
};

// A kind of access over the whole kernel, measured now and predicted after the fix.
struct EfficiencyChange {
  AccessKind kind = AccessKind::load;
  double before = 0;
  double after = 0;
};

struct Gain {
  enum class Verdict { unknown, slower, none, little, faster };

  Verdict verdict = Verdict::unknown;
  Remark why;                           // it is no more
  std::optional<double> speed_up;       // predicted
  std::optional<double> seconds_saved;  // over all of the kernel's launches
  std::optional<Bounds> range;          // of the speed-up, where the model cannot explain most of the time
  bool is_estimate = false;             // made with no hardware counts, from the addresses' footprint
};

// What a cause counts in one launch of the whole kernel, now and as predicted after the fix.
struct CountChange {
  std::string_view name;
  double before = 0;
  double after = 0;
};

// A variable, and the line that sets it.
struct NamedLine {
  std::string name;
  SourceLocation source;

  bool operator==(const NamedLine&) const = default;
};

// What a scattered access's index comes from.
enum class IndexSource { unknown, thread, chance, one_load, loads_in_loop };

struct OldLaunch {
  Dim3 grid, block;
  bool has_global_index = false;  // blockIdx and threadIdx only ever make up a place in the whole grid
};

// Where a fix would be made, in the program's own names. What could not be read is empty.
struct Places {
  Language language = Language::cuda;
  std::string library;  // whose code makes the accesses; empty if the user's does
  std::vector<std::string> arrays;
  std::vector<NamedLine> thread_indices;  // the variables that bring threadIdx into the accesses
  std::optional<NamedLine> loop;          // the counter that runs along a row
  std::vector<NamedLine> loops;           // to unroll
  bool splits_flat_index = false;         // into a quotient and a remainder
  std::optional<ScriptCall> script;       // that launched a library's kernel
  std::vector<std::string> totals;        // that the loop adds to, or keeps the least or greatest of
  IndexSource index_source = IndexSource::unknown;
  std::string nested_field;         // "corners[k].x", if the struct holds an array of structs
  std::string holder;               // "Drawing.polygons", if the structs are an array in another struct
  std::string field;                // "Pixel.colour", if each is a field of another
  std::optional<OldLaunch> launch;  // if its shape is the fault
  std::optional<std::string> tile;  // in shared memory, if that is what the loop passes over
  bool reads_window = false;        // around each cell, with checks of the edges
  bool has_narrow_cells = false;    // of less than a word
  bool is_stack = false;            // the data decides where a local array is written
  bool walks_diagonals = false;     // of a table
  bool keeps_best = false;          // one of `totals` is the least or greatest, and others go with it
  bool has_block_barriers = false;  // which order all threads now, and would not in several blocks
  std::optional<SourceLocation> swap_loop;  // where an atomic update is built from atomicCAS
};

// A fix, and what would come of it.
struct Advice {
  Fix fix;
  Places places;
  std::vector<Remark> price;  // beyond what every fix of its kind costs
  std::vector<EfficiencyChange> changes;
  std::optional<double> efficiency_after;  // of the accesses that it changes
  Gain gain;
  Remark after;  // in place of `changes`, where the fault is not one of efficiency
  std::optional<CountChange> count;
};

// One request of one warp, to draw: where each active lane's bytes lie, from the first sector's start.
struct LanePicture {
  struct Lane {
    unsigned lane = 0;
    std::uint64_t offset = 0;
    std::uint64_t offset_in_element = 0;
  };
  unsigned width = 0;
  std::vector<Lane> lanes;
  double mean_sectors = 0;       // of all requests like it; 0 if unknown
  unsigned lanes_per_phase = 0;  // in shared memory, where the offsets are to be drawn over banks
};

// The launch that a finding was seen in.
struct Call {
  std::optional<Dim3> grid;
  Dim3 block;
  std::string range;  // of NVTX
  std::optional<CallSite> site;
  std::optional<ScriptCall> script;
};

// Everything in one kernel that one fix would change.
struct Finding {
  std::string_view cause;             // its name in analysis/causes/causes.hpp
  Engine engine = Engine::addresses;  // where the addresses came from
  Remark seen;
  std::vector<Site> sites;
  std::optional<StructInfo> type;
  std::optional<std::uint32_t> parameter;  // that points to the data, from 0
  std::optional<Allocation> allocation;
  std::uint64_t element_bytes = 0;
  std::optional<std::int64_t> step_bytes;  // between neighbouring lanes
  double waste_share = 0;                  // of the kernel's sectors
  std::optional<double> waste_bytes;       // per launch
  Advice advice;
  std::optional<Advice> further;  // when the first leaves waste behind
  LanePicture picture;
  LanePicture picture_after;
  std::optional<StructInfo> type_after;  // if the fix reorders its fields
  Call call;
};

// A piece of a Python program that launches a kernel.
struct Caller {
  ScriptCall call;
  double part_of_kernel = 0;  // of the time of its launches
};

struct KernelResult {
  std::string symbol;
  std::string name;              // demangled
  std::string label;             // short, and unlike any other in the run
  std::string identity;          // survives a renamed parameter type; diff pairs by it
  std::size_t first_seen = 0;    // its place in the order of first launches
  std::optional<Engine> engine;  // of the figures; none if there are none. Only the model's are predicted.
  std::uint64_t launches = 0;
  std::uint64_t sampled_launches = 0;
  double counted_share = 1;                // below 1, sectors were scaled up from some of the blocks
  std::size_t unreached_instructions = 0;  // that the best sample did not reach, and the launch may execute
  ByKind<Figure> global{};
  SharedFigure shared;
  LocalFigure local;
  bool has_types = false;                    // of its parameters, from debug information
  std::optional<Bounds> waste_share;         // of all its sectors, from 0 to 1
  std::optional<Bounds> waste_bytes;         // per launch
  std::optional<double> seconds;             // per launch
  std::optional<double> time_share;          // of all timed kernels, from 0 to 1
  std::optional<double> dram_share;          // of peak bandwidth, from 0 to 1
  bool dram_is_estimate = false;             // from the footprint of its addresses
  bool share_is_bound = false;               // kernels without a time may have taken a good part of the run
  std::optional<double> sampled_time_share;  // of its own time: that of launches like the sampled ones
  double sampled_launch_share = 1;           // and likewise of its launches
  Bounds untimed_seconds;                    // of all its launches, if it has no `seconds`
  bool debug_build = false;
  std::string library;                           // that it belongs to; empty for the user's own
  Remark verdict;                                // for a wasteful kernel without findings
  Remark limit;                                  // for a costly one
  std::optional<SourceLocation> busiest_loop;    // likewise
  std::optional<SourceLocation> costliest_line;  // and if its instructions take the time
  double costliest_line_share = 0;
  std::vector<Finding> findings;
  std::vector<Caller> callers;  // that were sampled, the costliest first
  std::vector<Remark> unmeasured;
  std::vector<Remark> notes;
  std::vector<std::string> assumptions;  // the model's
  std::optional<RankSummary> ranks;  // if merged: the figures are of all ranks, the findings of the kept one
};

struct FindingIndex {
  std::size_t kernel = 0;
  std::size_t finding = 0;
};

// What an edit does to a kernel that has no finding for it.
struct SideEffect {
  std::size_t kernel = 0;
  std::vector<EfficiencyChange> changes;
  Gain gain;
  bool is_notable = false;  // it gets slower or faster, or wastes more
};

// One change to the program, judged by every kernel that it reaches.
struct Edit {
  enum class Worth { minor, harmful, advised };

  Worth worth = Worth::advised;
  std::vector<FindingIndex> findings;  // at most one in each kernel, the most wasteful first
  std::vector<SideEffect> side_effects;
  std::optional<double> time_share;     // of the run's kernel time that it saves; negative for a loss
  std::optional<double> further_share;  // the same for its findings' further fix
  bool further_is_better = false;
  double unknown_share = 0;  // of that time, in which its effect is not known
  double sector_share = 0;   // of the run's sectors that it saves
  double value = 0;          // by which it is ranked
  double most_saved = 0;     // of the run's kernel time, if all that is unknown turns out well
  bool is_rival = false;     // of a better edit to the same kernel's threads
  bool is_guess = false;     // nothing shows how much of the waste any edit could remove
};

struct RunResult {
  std::string command;
  std::vector<std::string> devices;
  std::optional<int> exit_status;
  bool partial = false;
  std::vector<Failure> failures;
  std::vector<Note> recorded_notes;
  std::vector<Remark> warnings;       // to read before the figures
  std::vector<KernelResult> kernels;  // the costliest first
  std::vector<Edit> edits;            // the most valuable first; each finding is in one
  std::vector<Remark> notes;
  std::optional<std::uint64_t> rank;
  std::uint64_t merged_ranks = 0;
  std::optional<double> sampled_time_share;  // of all kernel time
  bool shares_are_bounds = false;

  bool has_figures() const;
  const Finding& operator[](const FindingIndex& index) const {
    return kernels[index.kernel].findings[index.finding];
  }
};

// Below this share of the sectors, waste is a ragged edge and not worth a word.
constexpr double negligible_waste = 0.02;

// An edit that saves less of the run is not worth making.
constexpr double worthwhile_share = 0.02;

}  // namespace coalesce
