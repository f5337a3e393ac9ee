#include <llvm/ADT/MapVector.h>

#include <numeric>

#include "check/execution/interpreter.hpp"
#include "check/rules/rule.hpp"

namespace check {

using namespace clang;

namespace {

using Index = std::array<std::int64_t, 3>;

struct Sample {
  Index thread;
  Index block;
};

// Enough to step each index, and the lane and warp numbers made from them, off a boundary.
constexpr std::array<Sample, 13> samples{{{{0, 0, 0}, {0, 0, 0}},
                                          {{1, 0, 0}, {0, 0, 0}},
                                          {{2, 0, 0}, {0, 0, 0}},
                                          {{3, 0, 0}, {0, 0, 0}},
                                          {{4, 0, 0}, {0, 0, 0}},
                                          {{8, 0, 0}, {0, 0, 0}},
                                          {{16, 0, 0}, {0, 0, 0}},
                                          {{32, 0, 0}, {0, 0, 0}},
                                          {{0, 1, 0}, {0, 0, 0}},
                                          {{0, 0, 1}, {0, 0, 0}},
                                          {{0, 0, 0}, {1, 0, 0}},
                                          {{0, 0, 0}, {0, 1, 0}},
                                          {{0, 0, 0}, {0, 0, 1}}}};

std::optional<Thread> thread_of(const Sample& sample, const Launch& launch) {
  Thread thread{.block_size = launch.block_size, .grid_size = launch.grid_size};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sample.thread.at(axis) >= launch.block_size.at(axis).exact().value_or(INT64_MAX)) return {};
    if (sample.block.at(axis) >= launch.grid_size.at(axis).exact().value_or(INT64_MAX)) return {};
    thread.thread_index.at(axis) = Bits::exactly(sample.thread.at(axis));
    thread.block_index.at(axis) = Bits::exactly(sample.block.at(axis));
  }
  return thread;
}

std::string name_of(const Sample& sample) {
  const auto text = [](const Index& index) {
    return index[1] == 0 && index[2] == 0 ? std::to_string(index[0])
                                          : fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  };
  return "thread " + text(sample.thread) + (sample.block == Index{} ? "" : " of block " + text(sample.block));
}

// What the sampled threads of one launch do with one cast, or what the host does.
struct Evidence {
  std::optional<Access> witness;  // of a misaligned address
  const Sample* sample = nullptr;
  std::set<std::uint64_t> remainders;
  std::optional<Widening> unproven;  // an address that is aligned only by luck, or for some lengths

  void add(const Access& access, const Sample* by) {
    const Widening& widening = access.address.widening;
    if (!access.doubtful &&
        (widening.weak_object != nullptr || (!unproven && widening.unless.count != nullptr)))
      unproven = widening;
    if (!widening.remainder) return;
    if (!access.doubtful) remainders.insert(*widening.remainder);
    if (*widening.remainder == 0 || (witness && (access.doubtful || !witness->doubtful))) return;
    witness = access;
    sample = by;
  }
};
using Casts = llvm::MapVector<const ExplicitCastExpr*, Evidence>;

class CastChecker {
 public:
  CastChecker(const Program& program, Findings& findings) : program_(program), findings_(findings) {}

  // Every launch in the file, with the arguments that can be known, and one open launch of each other entry.
  void check() {
    for (const FunctionDecl* function : outermost_host_functions()) run_on_host(*function);
    for (const FunctionDecl* entry : program_.device_entries) {
      if (!launched_.contains(entry)) check_launch({entry});
    }
  }

 private:
  // Those that lead to a launch or an allocation, and that nothing in the file calls.
  std::vector<const FunctionDecl*> outermost_host_functions() const {
    llvm::SetVector<const FunctionDecl*> leading;
    for (const auto& [call, function] : program_.calls) {
      const bool allocates = callee_name(*call).starts_with("cudaMalloc");
      if (function != nullptr && (allocates || is_launch(*call))) leading.insert(function);
    }
    llvm::DenseMap<const FunctionDecl*, std::vector<const FunctionDecl*>> callers;
    for (const Program::Use& use : program_.uses) {
      if (use.caller != nullptr) callers[use.callee->getCanonicalDecl()].push_back(use.caller);
    }
    std::vector<const FunctionDecl*> outermost;
    for (std::size_t i = 0; i < leading.size(); ++i) {
      const auto& its_callers = callers[leading[i]->getCanonicalDecl()];
      if (its_callers.empty()) outermost.push_back(leading[i]);
      leading.insert(its_callers.begin(), its_callers.end());
    }
    return outermost;
  }

  bool is_users_cast(const Access& access) const {
    const ExplicitCastExpr* cast = access.address.widening.cast;
    return cast != nullptr && program_.sources.is_users(cast->getBeginLoc());
  }

  void run_on_host(const FunctionDecl& function) {
    constexpr int most_launches_per_call = 8;
    Casts casts;
    Interpreter host(program_, {});
    host.on_launch = [&](const Launch& launch) {
      if (++times_[{launch.call, launch.kernel}] <= most_launches_per_call) check_launch(launch);
      launched_.insert(launch.kernel);
    };
    host.on_access = [&](const Access& access) {
      const bool in_allocation = access.address.space == Space::global && !access.address.assumed_base;
      if (in_allocation && is_users_cast(access)) casts[access.address.widening.cast].add(access, nullptr);
    };
    host.run(function);
    report(casts, {&function});
  }

  void check_launch(const Launch& launch) {
    Casts casts;
    const auto run = [&](const Thread& thread, const std::function<void(const Access&)>& on_access) {
      Interpreter interpreter(program_, thread);
      interpreter.on_access = on_access;
      interpreter.run(*launch.kernel, launch.arguments);
    };
    // One run for any thread clears most kernels.
    bool in_doubt = false;
    run({.block_size = launch.block_size, .grid_size = launch.grid_size}, [&](const Access& access) {
      const Widening& widening = access.address.widening;
      in_doubt |= is_users_cast(access) && (widening.remainder != 0U || widening.weak_object != nullptr);
    });
    if (!in_doubt) return;
    for (const Sample& sample : samples) {
      const std::optional<Thread> thread = thread_of(sample, launch);
      if (!thread) continue;
      run(*thread, [&](const Access& access) {
        if (is_users_cast(access)) casts[access.address.widening.cast].add(access, &sample);
      });
    }
    report(casts, launch);
  }

  void report(const Casts& casts, const Launch& launch) {
    for (const auto& [cast, evidence] : casts) {
      Finding finding{Severity::note, program_.locate(cast->getBeginLoc())};
      if (evidence.unproven) describe_unproven(*evidence.unproven, launch, finding);
      if (evidence.witness && (!evidence.witness->doubtful || finding.severity == Severity::note))
        describe_misaligned(evidence, finding);
      if (finding.message.empty()) continue;
      const Widening& widening = evidence.witness ? evidence.witness->address.widening : *evidence.unproven;
      finding.message = fmt::format("'{}' needs {}-byte alignment, {}",
                                    type_name(cast->getTypeAsWritten(), program_.context), widening.alignment,
                                    finding.message);
      if (launch.call != nullptr)
        finding.notes.push_back({program_.locate(launch.call->getBeginLoc()), "in this launch"});
      llvm::append_range(finding.notes, program_.instantiation_chain(*launch.kernel));
      findings_.push_back(std::move(finding));
    }
  }

  void describe_misaligned(const Evidence& evidence, Finding& finding) const {
    const Access& access = *evidence.witness;
    const Widening& widening = access.address.widening;
    // If threads disagree, no choice of base address suits them all.
    const bool assumed = access.address.assumed_base && evidence.remainders.size() < 2;
    finding.severity = assumed ? Severity::warning : Severity::error;
    finding.message =
        fmt::format("but {}this address is {} past a boundary",
                    evidence.sample != nullptr ? "in " + name_of(*evidence.sample) + " " : "",
                    *widening.remainder == 1 ? "1 byte" : fmt::format("{} bytes", *widening.remainder));
    if (assumed) finding.message += ", if the pointer passed in is the start of an allocation";
    if (!access.doubtful) return;
    finding.severity = Severity::note;
    finding.message += "; a condition or a caller that could not be followed may rule that out";
  }

  void describe_unproven(const Widening& widening, const Launch& launch, Finding& finding) const {
    if (const VarDecl* object = widening.weak_object) {
      // Template libraries view their fragments at any width, and an optimised build keeps those in
      // registers.
      if (!object->getType()->isArrayType() && !is_marked(*object, "shared") &&
          !program_.request.unit.debug_device)
        return;
      finding.severity = Severity::warning;
      finding.message =
          fmt::format("but '{}' is only sure to have {}; declare it alignas({})", object->getNameAsString(),
                      program_.context.getDeclAlign(object, true).getQuantity(), widening.alignment);
      finding.notes.push_back(
          {program_.locate(object->getLocation()),
           is_marked(*object, "shared")
               ? "other shared variables decide where it starts"
               : "it is declared here, and is in memory under -G or once a call is not inlined"});
    } else if (!launch.doubtful) {
      std::string count;
      llvm::raw_string_ostream out(count);
      widening.unless.count->IgnoreParenImpCasts()->printPretty(out, nullptr,
                                                                program_.context.getPrintingPolicy());
      // cudaMallocPitch returns a pitch that suits any type.
      if (StringRef(count).contains_insensitive("pitch")) return;
      finding.message =
          fmt::format("which this address has only if '{}' is a multiple of {}", count,
                      widening.alignment / std::gcd(widening.alignment, widening.unless.element_bytes));
    }
  }

  const Program& program_;
  Findings& findings_;
  llvm::DenseSet<const FunctionDecl*> launched_;
  llvm::DenseMap<std::pair<const Expr*, const FunctionDecl*>, int> times_;
};

void find_misaligned_casts(const Program& program, ViewFacts& facts) {
  if (llvm::any_of(program.casts, [](const auto& cast) { return reinterprets_memory(*cast.node); }))
    CastChecker(program, facts.findings).check();
}

}  // namespace

const Rule misaligned_cast_rule{{"misaligned-cast", "A widening pointer cast of a misaligned address"},
                                Code::device,
                                find_misaligned_casts};

}  // namespace check
