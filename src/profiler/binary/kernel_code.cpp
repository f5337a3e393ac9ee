#include "binary/kernel_code.hpp"

#include <set>

#include "binary/machine_word.hpp"

namespace coalesce {
namespace {

std::optional<UnreachedAccess> access_of(const MachineWord& word, std::uint64_t offset) {
  using enum Operation;
  using enum AccessKind;
  if (word.is_one_of({load_global, load_global_256, load_generic, async_copy}))
    return {{offset, MemorySpace::global, load}};
  if (word.is_one_of({store_global, store_global_256, store_generic}))
    return {{offset, MemorySpace::global, store}};
  if (word.is_one_of({atomic_generic, atomic_global, atomic_float_generic, atomic_float_global, swap_generic,
                      swap_global, reduction, reduction_float}))
    return {{offset, MemorySpace::global, atomic}};
  if (word.is_one_of({load_shared, load_matrix})) return {{offset, MemorySpace::shared, load}};
  if (word.is_one_of({store_shared, store_matrix})) return {{offset, MemorySpace::shared, store}};
  if (word.is_one_of({atomic_shared, swap_shared})) return {{offset, MemorySpace::shared, atomic}};
  if (word.operation() == load_local) return {{offset, MemorySpace::local, load}};
  if (word.operation() == store_local) return {{offset, MemorySpace::local, store}};
  return std::nullopt;
}

bool returns_value(const MachineWord& atomic) {
  return !atomic.is_one_of({Operation::reduction, Operation::reduction_float}) && !atomic.drops_result();
}

// From one instruction to another, by their indices.
struct Jump {
  std::int64_t from = 0, to = 0;
};

struct Flow {
  std::vector<MachineWord> words;
  std::vector<Jump> jumps;
  bool has_unknown_jumps = false;
};

Flow flow_of(std::string_view code, unsigned architecture) {
  using enum Operation;
  Flow flow;
  for (const MachineWord& word : records_in<MachineWord>(code)) {
    const auto here = std::ssize(flow.words);
    if (word.operation() == branch)
      flow.jumps.push_back({here, here + 1 + word.branch_distance(architecture) / std::int64_t{sizeof word}});
    flow.has_unknown_jumps |=
        word.is_one_of({branch_indirect, branch_uniform_indirect, call_relative, call_absolute});
    flow.words.push_back(word);
  }
  return flow;
}

// Whether each iteration of the loop surely meets an instruction at which a scout can be stopped.
bool can_be_stopped(const Flow& flow, const Jump& loop) {
  using enum Operation;
  std::int64_t skipped_until = 0;
  auto jump = std::ranges::lower_bound(flow.jumps, loop.to, {}, &Jump::from);
  for (std::int64_t at = std::max<std::int64_t>(loop.to, 0); at < loop.from; ++at) {
    const MachineWord& word = flow.words[at];
    if (at >= skipped_until && word.is_always_executed() &&
        word.is_one_of({load_global, store_global, barrier}))
      return true;
    if (jump->from != at) continue;
    if (jump->to <= loop.from) skipped_until = std::max(skipped_until, jump->to);
    ++jump;
  }
  return false;
}

bool is_unseen_loop(const Flow& flow, const Jump& jump) {
  return jump.to >= 0 && jump.to < jump.from && !can_be_stopped(flow, jump);
}

bool loops_over_shared(const Flow& flow) {
  const auto reads_shared = [](const MachineWord& word) {
    using enum Operation;
    return word.is_one_of({load_shared, atomic_shared, swap_shared, load_generic, atomic_generic,
                           swap_generic, call_relative, call_absolute});
  };
  return std::ranges::any_of(flow.jumps, [&](const Jump& jump) {
    return is_unseen_loop(flow, jump) &&
           std::any_of(flow.words.begin() + jump.to, flow.words.begin() + jump.from, reads_shared);
  });
}

// For a warp that has diverged, the compiler adds a twin of each barrier, whose count is in a register even
// if it is 0.
bool has_counted_barriers(const Flow& flow) {
  constexpr std::ptrdiff_t length_of_twin = 4;
  for (auto word = flow.words.begin(); word != flow.words.end(); ++word) {
    if (!word->is_counted_barrier()) continue;
    const auto end = word + std::min(length_of_twin, flow.words.end() - word);
    if (std::ranges::count(word, end, Operation::end_collective, &MachineWord::operation) == 0) return true;
  }
  return false;
}

void add_abilities(const Flow& flow, unsigned architecture, KernelCode& code) {
  code.loops_over_shared = code.loops_over_shared || loops_over_shared(flow);
  code.has_unseen_loops |=
      std::ranges::any_of(flow.jumps, [&](const Jump& jump) { return is_unseen_loop(flow, jump); });
  code.has_counted_barriers = code.has_counted_barriers || has_counted_barriers(flow);
  for (const MachineWord& word : flow.words) {
    const Effect effect = word.effect();
    if (effect == Effect::unknown) code.obstacle = "it has an instruction that is not known to be harmless";
    code.needs_copy |= effect != Effect::seen;
    code.has_unseen_writes |= effect == Effect::unseen_write;
    code.has_teamwork |= word.is_teamwork();
    code.has_warpgroups |= word.needs_whole_warpgroup();
    code.has_memory_barriers |= word.operation() == Operation::barrier_in_memory;
    code.has_cluster_barriers |= word.operation() == Operation::cluster_barrier;
    const auto access = access_of(word, 0);
    const bool writes = access && access->space == MemorySpace::global && access->kind != AccessKind::load;
    code.signals |=
        (writes || word.operation() == Operation::fence) && word.is_ordered_for_others(architecture);
  }
}

void add_own_accesses(const Flow& flow, unsigned architecture, KernelCode& code) {
  std::int64_t last = -1;
  for (std::int64_t at = 0; at < std::ssize(flow.words); ++at) {
    const MachineWord& word = flow.words[at];
    const std::uint64_t offset = at * sizeof word;
    const auto access = access_of(word, offset);
    if (access || word.operation() == Operation::barrier) last = at;
    if (word.effect() == Effect::unseen_write && word.is_teamwork()) code.bulk_writes.push_back(offset);
    if (!access) continue;
    code.accesses.push_back(*access);
    if (access->space == MemorySpace::global && access->kind != AccessKind::store &&
        (access->kind == AccessKind::atomic ? returns_value(word)
                                            : word.sees_other_multiprocessors(architecture)))
      code.polls.push_back(offset);
  }
  const auto goes_back = [&](const Jump& jump) { return jump.from > last && jump.to <= last; };
  if (last >= 0 && !flow.has_unknown_jumps && !code.has_teamwork &&
      std::ranges::none_of(flow.jumps, goes_back))
    code.final_write = last * sizeof(MachineWord);
}

// The math library's own code has a few instructions of either kind, whatever the flags are.
bool has_fast_math(const Flow& flow) {
  int flushing_less_others = 0;
  for (const MachineWord& word : flow.words) {
    if (word.is_one_of({Operation::multiply_floats, Operation::multiply_add_floats}))
      flushing_less_others += word.flushes_denormals() ? 1 : -1;
  }
  return flushing_less_others > 0;
}

bool calls_through_register(const Flow& flow) {
  return std::ranges::any_of(flow.words, [](const MachineWord& word) {
    return word.operation() == Operation::call_absolute && !word.is_direct_call();
  });
}

// Code also links to itself, for the addresses that its calls return to.
bool takes_address(const FunctionLink& link, const Cubin& cubin) {
  if (!link.section.starts_with(code_section_prefix)) return true;
  return link.section.substr(code_section_prefix.size()) != link.function &&
         !read_at<MachineWord>(cubin.section(link.section), link.offset, "a call").is_direct_call();
}

}  // namespace

KernelCode read_kernel_code(const Cubin& cubin, const std::vector<FunctionLink>& links,
                            std::string_view symbol) {
  const unsigned architecture = cubin.architecture().number;
  const auto section_of = [](std::string_view function) {
    return std::string(code_section_prefix).append(function);
  };
  if (!has_known_encoding(architecture) || cubin.section(section_of(symbol)).empty())
    return {.obstacle = "its machine code cannot be read, so it is not known to be harmless"};
  KernelCode code;
  bool calls_pointers = false, follows_pointers_to_code = false;
  std::set<std::string_view> known{symbol};
  for (std::vector<std::string_view> unread{symbol}; !unread.empty();) {
    const std::string section = section_of(unread.back());
    const bool is_kernel = unread.back() == symbol;
    unread.pop_back();
    const Flow flow = flow_of(cubin.section(section), architecture);
    add_abilities(flow, architecture, code);
    if (is_kernel) {
      add_own_accesses(flow, architecture, code);
      code.has_fast_math = has_fast_math(flow);
    }
    const bool meets_pointers = !calls_pointers && calls_through_register(flow);
    calls_pointers |= meets_pointers;
    for (const FunctionLink& link : links) {
      const bool is_by_pointer = meets_pointers && takes_address(link, cubin);
      if (link.section != section && !is_by_pointer) continue;
      // A failed assertion ends the context, as it is about to in the program's own launch.
      code.needs_copy |= link.is_import && link.function != "__assertfail";
      code.allocates |= link.function == "malloc";
      code.launches_children |= link.function.find("Launch") != std::string_view::npos;
      if (link.is_import || link.function == symbol || cubin.section(section_of(link.function)).empty())
        continue;
      follows_pointers_to_code |= is_by_pointer;
      if (known.insert(link.function).second) unread.push_back(link.function);
    }
  }
  code.functions.assign(known.begin(), known.end());
  code.calls_other_sections = known.size() > 1;
  // The pointers in the program's data lead out of the copy, to functions that would print or free.
  if (code.needs_copy && follows_pointers_to_code)
    code.obstacle = "it is built with -rdc, makes virtual calls, and can print or use the device heap";
  return code;
}

}  // namespace coalesce
