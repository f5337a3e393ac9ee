#include "recording/json_fields.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <span>
#include <string_view>

#include "common/input_limits.hpp"
#include "recording/input_error.hpp"

namespace coalesce {

using nlohmann::json;

namespace {

// Names in the order of their enumerators.
constexpr std::array access_path_names{"plain", "async-copy", "bulk-copy", "matrix"};
static_assert(has_row_for_each(access_path_names, AccessPath::matrix));
constexpr std::array local_use_names{"fixed", "computed", "spill"};
static_assert(has_row_for_each(local_use_names, LocalUse::spill));
constexpr std::array type_kind_names{"scalar", "pointer", "array", "struct"};
static_assert(has_row_for_each(type_kind_names, TypeKind::structure));
constexpr std::array note_kind_names{
    "no-driver",       "no-gpu",         "collector-not-loaded", "no-kernel-launched", "none-selected",
    "counters-denied", "counters-busy",  "counters-unsupported", "collector-error",    "stuck-sample",
    "fell-back",       "detail-missing", "counters-polluted",    "own-profiler-blind", "second-run-failed",
    "no-sanitizer"};
static_assert(has_row_for_each(note_kind_names, NoteKind::no_sanitizer));

// NLOHMANN_JSON_SERIALIZE_ENUM would read an unknown name as the first enumerator.
std::size_t index_of_name(std::span<const char* const> names, const json& in) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (in == names[i]) return i;
  }
  throw InputError("unknown name " + dump(in) + " where one such as \"" + names[0] + "\" belongs");
}

std::string to_hex(const std::vector<std::uint8_t>& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

std::vector<std::uint8_t> from_hex(const std::string& text) {
  std::vector<std::uint8_t> bytes((text.size() + 1) / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* first = text.data() + 2 * i;
    if (std::from_chars(first, first + 2, bytes[i], 16).ptr != first + 2) {
      throw InputError("a kernel argument is not in hexadecimal");
    }
  }
  return bytes;
}

// Members whose JSON names come from their keys. Most types have none.
template <class T>
void write_keyed(json& /*out*/, const T& /*value*/) {}
template <class T>
void read_keyed(const json& /*in*/, T& /*value*/) {}

template <class T>
concept HasGlobalByKind = requires(T value) { value.global[AccessKind::load]; };

template <HasGlobalByKind T>
void write_keyed(json& out, const T& value) {
  for (std::size_t i = 0; i < all_kinds.size(); ++i) out[access_kind_names[i]] = value.global.at(i);
}

template <HasGlobalByKind T>
void read_keyed(const json& in, T& value) {
  for (std::size_t i = 0; i < all_kinds.size(); ++i) in.at(access_kind_names[i]).get_to(value.global.at(i));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define COALESCE_JSON_ENUM(Enum, names)                                                      \
  void to_json(json& out, const Enum& value) { out = names.at(static_cast<size_t>(value)); } \
  void from_json(const json& in, Enum& value) { value = static_cast<Enum>(index_of_name(names, in)); }

#define COALESCE_JSON_STRUCT(Type, ...)                                        \
  void to_json(json& nlohmann_json_j, const Type& nlohmann_json_t) {           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
    write_keyed(nlohmann_json_j, nlohmann_json_t);                             \
  }                                                                            \
  void from_json(const json& nlohmann_json_j, Type& nlohmann_json_t) {         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
    read_keyed(nlohmann_json_j, nlohmann_json_t);                              \
  }

// With `added` members, which earlier files lack.
#define COALESCE_JSON_IF_PRESENT(member)   \
  if (nlohmann_json_j.contains(#member)) { \
    NLOHMANN_JSON_FROM(member)             \
  }
#define COALESCE_JSON_EACH(action, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))
#define COALESCE_JSON_LIST(...) __VA_ARGS__
#define COALESCE_JSON_GROWN_STRUCT(Type, added, ...)                            \
  void to_json(json& nlohmann_json_j, const Type& nlohmann_json_t) {            \
    COALESCE_JSON_EACH(NLOHMANN_JSON_TO, __VA_ARGS__, COALESCE_JSON_LIST added) \
    write_keyed(nlohmann_json_j, nlohmann_json_t);                              \
  }                                                                             \
  void from_json(const json& nlohmann_json_j, Type& nlohmann_json_t) {          \
    COALESCE_JSON_EACH(NLOHMANN_JSON_FROM, __VA_ARGS__)                         \
    COALESCE_JSON_EACH(COALESCE_JSON_IF_PRESENT, COALESCE_JSON_LIST added)      \
    read_keyed(nlohmann_json_j, nlohmann_json_t);                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

COALESCE_JSON_ENUM(Engine, engine_names)
COALESCE_JSON_ENUM(AccessKind, access_kind_names)
COALESCE_JSON_ENUM(MemorySpace, space_names)
COALESCE_JSON_ENUM(AccessPath, access_path_names)
COALESCE_JSON_ENUM(LocalUse, local_use_names)
COALESCE_JSON_ENUM(BlockEnd, block_end_names)
COALESCE_JSON_ENUM(TypeKind, type_kind_names)
COALESCE_JSON_ENUM(NoteKind, note_kind_names)

void to_json(json& out, const Dim3& value) { out = {value.x, value.y, value.z}; }

void from_json(const json& in, Dim3& value) { value = {in.at(0), in.at(1), in.at(2)}; }

// Most warps step evenly from lane to lane, so one "step" stands for the list of "steps".
void to_json(json& out, const WarpRequest& value) {
  std::vector<std::int64_t> steps;
  std::optional<std::uint64_t> first;
  std::uint64_t previous = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!value.is_active(lane)) continue;
    if (first) steps.push_back(static_cast<std::int64_t>(value.addresses[lane] - previous));
    previous = value.addresses[lane];
    if (!first) first = previous;
  }
  out = {{"warp", value.warp}, {"occurrence", value.occurrence}, {"active", value.active}};
  out["first"] = first.value_or(0);
  if (std::ranges::adjacent_find(steps, std::not_equal_to()) == steps.end()) {
    out["step"] = steps.empty() ? 0 : steps.front();
  } else {
    out["steps"] = steps;
  }
}

void from_json(const json& in, WarpRequest& value) {
  value = {.warp = in.at("warp"), .occurrence = in.at("occurrence"), .active = in.at("active")};
  const auto step = in.find("step");
  std::uint64_t address = in.at("first");
  std::size_t seen = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!value.is_active(lane)) continue;
    if (seen > 0) {
      const json& distance = step != in.end() ? *step : in.at("steps").at(seen - 1);
      address += static_cast<std::uint64_t>(distance.get<std::int64_t>());
    }
    value.addresses[lane] = address;
    ++seen;
  }
}

COALESCE_JSON_GROWN_STRUCT(PointerArgument, (is_managed), parameter, offset, address, allocation_base,
                           allocation_bytes)
COALESCE_JSON_STRUCT(ModuleVariable, symbol, address, bytes, is_managed, type)
COALESCE_JSON_GROWN_STRUCT(LaunchResources, (ptx_architecture), registers, local_bytes, static_shared_bytes,
                           dynamic_shared_bytes, resident_blocks)
COALESCE_JSON_STRUCT(PythonFrame, file, function, line, column, end_line, end_column)

void to_json(json& out, const Launch& value) {
  out = {{"ordinal", value.ordinal},   {"device", value.device},
         {"grid", value.grid},         {"block", value.block},
         {"pointers", value.pointers}, {"may_page_fault", value.may_page_fault},
         {"arguments", json::array()}, {"resources", value.resources},
         {"group", value.group},       {"range", value.range}};
  out["variables"] = value.variables;
  out["has_heap"] = value.has_heap;
  for (const auto& argument : value.arguments) out["arguments"].push_back(to_hex(argument));
  if (!value.python_stack.empty()) out["python_stack"] = value.python_stack;
  if (!value.operators.empty()) out["operators"] = value.operators;
}

void from_json(const json& in, Launch& value) {
  value = {.ordinal = in.at("ordinal"), .device = in.at("device"), .block = in.at("block")};
  in.at("grid").get_to(value.grid);
  in.at("pointers").get_to(value.pointers);
  in.at("may_page_fault").get_to(value.may_page_fault);
  in.value("resources", json()).get_to(value.resources);
  in.value("group", json()).get_to(value.group);
  value.range = in.value("range", "");
  in.value("variables", json::array()).get_to(value.variables);
  value.has_heap = in.value("has_heap", false);
  in.value("python_stack", json::array()).get_to(value.python_stack);
  in.value("operators", json::array()).get_to(value.operators);
  for (const json& argument : in.at("arguments")) value.arguments.push_back(from_hex(argument));
}

COALESCE_JSON_STRUCT(SourceLocation, file, line)
COALESCE_JSON_GROWN_STRUCT(Traffic, (wavefronts, ideal_wavefronts, atomic_lanes), requests, sectors, bytes,
                           fewest_sectors)
COALESCE_JSON_STRUCT(Allocation, base, bytes)
COALESCE_JSON_STRUCT(Declaration, name, source, element_type, extents, columns)

namespace {

void write_keyed(json& out, const Instruction& value) {
  if (value.has_saved_declarations) out["declarations"] = value.declarations;
}

void read_keyed(const json& in, Instruction& value) {
  value.has_saved_declarations = in.contains("declarations");
  if (value.has_saved_declarations) in["declarations"].get_to(value.declarations);
}

}  // namespace

COALESCE_JSON_GROWN_STRUCT(Instruction, (allocation, range, local_use, copied_parameter), offset, kind, path,
                           width, traffic, why_unknown, requests, source)

namespace {

// A space that was not observed is null, or missing from an earlier file.
constexpr BySpace<const char*> instruction_members{
    {"instructions", "shared_instructions", "local_instructions"}};

void write_keyed(json& out, const AccessProfile& value) {
  for (const MemorySpace space : all_spaces)
    out[instruction_members[space]] = value.observed[space] ? json(value.instructions[space]) : json();
}

void read_keyed(const json& in, AccessProfile& value) {
  for (const MemorySpace space : all_spaces) {
    const char* member = instruction_members[space];
    value.observed[space] = space == MemorySpace::global || (in.contains(member) && !in[member].is_null());
    if (value.observed[space]) in.at(member).get_to(value.instructions[space]);
  }
}

}  // namespace

COALESCE_JSON_GROWN_STRUCT(HardwareCounts, (clock_hz), dram_bytes, l2_sectors, l1_wavefronts, instructions,
                           special_instructions, active_cycles, warp_cycles)
COALESCE_JSON_GROWN_STRUCT(NativeLaunch, (is_settled), seconds, is_repeat, counts)
COALESCE_JSON_GROWN_STRUCT(LaunchGroup, (family, scalars, first_ordinal, last_ordinal, has_mixed_arguments),
                           grid, block, launches, timed, seconds)
COALESCE_JSON_STRUCT(Footprint, read_bytes, read_burst_bytes, written_bytes, atomic_addresses)
COALESCE_JSON_STRUCT(UnreachedAccess, offset, space, kind)
COALESCE_JSON_STRUCT(HostMemory, base, bytes, is_pinned)
COALESCE_JSON_GROWN_STRUCT(AccessProfile,
                           (footprint, native, patched_seconds, launched_children, architecture, why_stopped,
                            unreached, host_memory, has_fast_math),
                           engine, launch, counted_warps, assumptions, why_incomplete, debug_build)
COALESCE_JSON_STRUCT(Counted, requests, sectors, bytes)
COALESCE_JSON_GROWN_STRUCT(CounterSample, (may_count_others, has_dram), launch, async_load, seconds,
                           dram_bytes, busy)
COALESCE_JSON_STRUCT(Field, name, offset, type)
COALESCE_JSON_STRUCT(Type, kind, name, size, alignment, element, fields, definition)
COALESCE_JSON_STRUCT(Device, name, architecture, multiprocessors, l2_bytes, clock_hz,
                     peak_dram_bytes_per_second)
COALESCE_JSON_STRUCT(CallSite, function, source)
COALESCE_JSON_STRUCT(Spread, ranks, least, most, least_rank, most_rank, mean, weight)
COALESCE_JSON_STRUCT(PooledAccess, unknown_ranks, sectors, requests, efficiency, sectors_per_request)
COALESCE_JSON_GROWN_STRUCT(RankSummary,
                           (wavefronts, ideal_wavefronts, local_sectors, over_ideal, local_bytes_per_thread),
                           ranks, measured_ranks, launches, sampled_launches, kept_rank, seconds, dram_share,
                           least_waste_share, most_waste_share, least_waste_bytes, most_waste_bytes)
COALESCE_JSON_GROWN_STRUCT(LineCode, (lookups), source, instructions, specials, doubles)
COALESCE_JSON_STRUCT(CodeBlock, offset, end, is_conditional, target, access, lines)
COALESCE_JSON_GROWN_STRUCT(Kernel, (code, ranks, groups, waits, launched_by, has_debug_info, blocks), symbol,
                           launches, threads, counters, profiles, unmeasured, parameters, call_site,
                           debug_build)
COALESCE_JSON_STRUCT(Failure, call, error, kernel, detail, advice)
COALESCE_JSON_STRUCT(Note, kind, text)
COALESCE_JSON_GROWN_STRUCT(Recording, (rank, merged_ranks, unselected_seconds), command, exit_status, partial,
                           devices, kernels, failures, notes, types, source_lines)

json parse_json(const std::string& text) {
  common::require_json_within(text, common::limits::recording);
  return json::parse(text);
}

std::string dump(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

}  // namespace coalesce
