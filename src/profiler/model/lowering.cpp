#include "model/lowering.hpp"

#include <algorithm>

#include "model/ptxas_rewrites.hpp"
#include "recording/collections.hpp"

namespace coalesce::model {
namespace {

using ptx::Opcode;
using Plan = std::vector<std::vector<Piece>>;  // per access of the kernel

Plan plan_with(const LinkedKernel& kernel, const Rewrites& rewrites) {
  Plan plan;
  for (const LinkedRoutine& linked : kernel.routines) {
    for (auto& pieces : rewrite_accesses(*linked.routine, rewrites)) plan.push_back(std::move(pieces));
  }
  return plan;
}

unsigned words_in(const WidthCounts& counts) {
  unsigned words = 0;
  for (const auto& [width, count] : counts)
    words += count * ((width + common::bank_bytes - 1) / common::bank_bytes);
  return words;
}

// The loads, or the stores, of a kernel.
class AccessesOfKind {
 public:
  AccessesOfKind(LinkedKernel& kernel, Opcode opcode, const Plan& as_written, const Plan& rewritten)
      : kernel_(kernel), opcode_(opcode), as_written_(as_written), rewritten_(rewritten) {
    for (std::size_t i = 0; i < kernel.accesses.size(); ++i) {
      if (kernel.accesses[i].instruction->opcode == opcode) members_.push_back(i);
    }
  }

  void lower_without_machine_code() {
    for (const auto i : members_) {
      if (is_suspect(i))
        give_up(i, "ptxas may change this access's width, and the file has no machine code to show it");
    }
  }

  void lower(const WidthCounts& machine) {
    const std::vector<Plan> plans = candidates();
    auto chosen = std::ranges::find_if(plans, [&](const Plan& plan) {
      return count(plan, kernel_.space() == MemorySpace::global) == machine;
    });
    // ptxas also unrolls and copies code, which leaves more instructions of the same widths.
    const auto fits = [&](const Plan& plan) { return is_covered(plan, machine) && explains(plan, machine); };
    if (chosen == plans.end() && std::ranges::count_if(plans, fits) == 1)
      chosen = std::ranges::find_if(plans, fits);
    if (chosen == plans.end() && is_shared() && fits(proved_plan()))
      chosen = std::ranges::find(plans, proved_plan());
    if (chosen == plans.end() && is_shared()) return leave_widths_open();
    if (chosen == plans.end()) return keep_what_is_certain(machine, plans);
    for (const auto i : members_) kernel_.accesses[i].lowering.pieces = (*chosen)[i];
  }

  // Merging words changes no local sector. But ptxas also keeps arrays in registers, and adds accesses of its
  // own.
  void lower_local(const WidthCounts& machine) {
    const WidthCounts written = count(as_written_, false);
    if (words_in(written) == words_in(machine)) return;
    kernel_.has_unexplained_accesses |= !machine.empty();
    for (const auto i : members_) {
      if (kernel_.accesses[i].instruction->space == ptx::Space::generic) continue;
      if (machine.empty()) kernel_.accesses[i].lowering.pieces.clear();
      give_up(i, changed_by_ptxas);
    }
  }

 private:
  bool is_suspect(std::size_t i) const { return as_written_[i] != rewritten_[i]; }

  bool is_shared() const { return kernel_.space() == MemorySpace::shared; }

  // Only those neighbours are merged whose alignment can be proved.
  Plan proved_plan() const {
    const bool loads = opcode_ == Opcode::load;
    return plan_with(kernel_, {loads, loads, 4, true});
  }

  // The addresses will show which of them could have been merged.
  void leave_widths_open() {
    const Plan narrowed = plan_with(kernel_, {true, true});
    for (const auto i : members_) {
      kernel_.accesses[i].lowering.may_be_merged = true;
      if (narrowed[i] != as_written_[i]) give_up(i, changed_by_ptxas);
    }
  }

  void give_up(std::size_t i, const char* why) { kernel_.accesses[i].lowering.why_unknown = why; }

  std::vector<Plan> candidates() const {
    std::vector<Plan> plans{as_written_};
    if (std::ranges::none_of(members_, [&](auto i) { return is_suspect(i); })) return plans;
    std::vector<Rewrites> of_loads{{true, true}, {true, false}, {false, true}};
    if (kernel_.space() == MemorySpace::shared)
      of_loads.insert(of_loads.end(), {{true, true, 1}, {true, true, 2}, {true, true, 4}});
    const std::vector<Rewrites> of_stores{{.merges = 1}, {.merges = 2}, {.merges = 4}};
    if (is_shared()) add_unique(plans, proved_plan());
    for (const Rewrites& rewrites : opcode_ == Opcode::load ? of_loads : of_stores)
      add_unique(plans, plan_with(kernel_, rewrites));
    return plans;
  }

  // A generic access may have become a shared or local one, which the machine's counts leave out.
  WidthCounts count(const Plan& plan, bool with_generic, bool with_suspects = true) const {
    WidthCounts counts;
    for (const auto i : members_) {
      if (!with_generic && kernel_.accesses[i].instruction->space == ptx::Space::generic) continue;
      if (!with_suspects && is_suspect(i)) continue;
      for (const Piece& piece : plan[i]) ++counts[piece.width];
    }
    return counts;
  }

  static unsigned count_in(const WidthCounts& counts, unsigned width) {
    return counts.contains(width) ? counts.at(width) : 0;
  }

  bool is_covered(const Plan& plan, const WidthCounts& machine) const {
    return std::ranges::all_of(count(plan, false), [&](const auto& entry) {
      return count_in(machine, entry.first) >= entry.second;
    });
  }

  bool explains(const Plan& plan, const WidthCounts& machine) const {
    const WidthCounts planned = count(plan, true);
    return std::ranges::all_of(machine, [&](const auto& entry) { return planned.contains(entry.first); });
  }

  void keep_what_is_certain(const WidthCounts& machine, const std::vector<Plan>& plans) {
    const WidthCounts plain = count(as_written_, false, false);
    const bool is_explained =
        std::ranges::any_of(plans, [&](const Plan& plan) { return explains(plan, machine); });
    for (const auto i : members_) {
      const unsigned width = as_written_[i].front().width;
      if (is_suspect(i) || !is_explained || count_in(machine, width) < count_in(plain, width)) {
        give_up(i, changed_by_ptxas);
      }
    }
  }

  LinkedKernel& kernel_;
  Opcode opcode_;
  const Plan& as_written_;
  const Plan& rewritten_;
  std::vector<std::size_t> members_;
};

}  // namespace

void lower_accesses(LinkedKernel& kernel, const std::optional<AccessWidths>& machine) {
  const Plan as_written = plan_with(kernel, {});
  const bool is_optimised = !kernel.routines.front().routine->module->header.debug;
  const Plan rewritten = is_optimised ? plan_with(kernel, {true, true, 4}) : as_written;
  for (std::size_t i = 0; i < as_written.size(); ++i) kernel.accesses[i].lowering.pieces = as_written[i];
  for (const Opcode opcode : {Opcode::load, Opcode::store}) {
    AccessesOfKind accesses(kernel, opcode, as_written, rewritten);
    if (!machine) {
      accesses.lower_without_machine_code();
      continue;
    }
    const WidthCounts& counts = opcode == Opcode::load ? machine->loads : machine->stores;
    kernel.space() == MemorySpace::local ? accesses.lower_local(counts) : accesses.lower(counts);
  }
}

}  // namespace coalesce::model
