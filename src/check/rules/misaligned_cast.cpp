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

// Every launch in the file, with the arguments that can be known, and one open launch of each other entry.
std::vector<Launch> find_launches(const Program& program) {
  llvm::SetVector<const FunctionDecl*> launchers;
  for (const auto& call : program.calls) {
    if (isa<CUDAKernelCallExpr>(call.node) && call.function != nullptr) launchers.insert(call.function);
  }
  std::vector<Launch> launches;
  llvm::DenseSet<const FunctionDecl*> launched;
  constexpr int most_launches_per_call = 8;
  llvm::DenseMap<const Expr*, int> times;
  for (std::size_t i = 0; i < launchers.size(); ++i) {
    bool has_caller = false;
    for (const Program::Use& use : program.uses) {
      if (use.caller == nullptr || !declaresSameEntity(use.callee, launchers[i])) continue;
      has_caller = true;
      launchers.insert(use.caller);
    }
    if (has_caller) continue;
    Interpreter host(program, {});
    host.on_launch = [&](const Launch& launch) {
      if (++times[launch.call] <= most_launches_per_call) launches.push_back(launch);
      launched.insert(launch.kernel);
    };
    host.run(*launchers[i]);
  }
  for (const FunctionDecl* entry : program.device_entries) {
    if (!launched.contains(entry)) launches.push_back({entry});
  }
  return launches;
}

// What the sampled threads of one launch do with one cast.
struct Evidence {
  std::optional<Access> witness;
  const Sample* sample = nullptr;
  std::set<std::uint64_t> remainders;
};

Finding describe(const Program& program, const Launch& launch, const Evidence& evidence) {
  const Access& access = *evidence.witness;
  const Widening& widening = access.address.widening;
  // If threads disagree, no choice of base address suits them all.
  const bool assumed = access.address.assumed_base && evidence.remainders.size() < 2;
  Finding finding{assumed ? Severity::warning : Severity::error,
                  program.locate(widening.cast->getBeginLoc())};
  finding.message =
      fmt::format("'{}' needs {}-byte alignment, but in {} this address is {} past a boundary",
                  type_name(widening.cast->getTypeAsWritten(), program.context), widening.alignment,
                  name_of(*evidence.sample),
                  *widening.remainder == 1 ? "1 byte" : fmt::format("{} bytes", *widening.remainder));
  if (assumed) finding.message += ", if the pointer passed in is the start of an allocation";
  if (access.doubtful) {
    finding.severity = Severity::note;
    finding.message += "; a condition or a caller that could not be followed may rule that out";
  }
  if (launch.call != nullptr)
    finding.notes.push_back({program.locate(launch.call->getBeginLoc()), "in this launch"});
  llvm::append_range(finding.notes, program.instantiation_chain(*launch.kernel));
  return finding;
}

void check_launch(const Program& program, const Launch& launch, ViewFacts& facts) {
  std::map<const ExplicitCastExpr*, Evidence> casts;
  for (const Sample& sample : samples) {
    const std::optional<Thread> thread = thread_of(sample, launch);
    if (!thread) continue;
    Interpreter interpreter(program, *thread);
    interpreter.on_access = [&](const Access& access) {
      const Widening& widening = access.address.widening;
      if (!widening.remainder || !program.sources.is_users(widening.cast->getBeginLoc())) return;
      Evidence& evidence = casts[widening.cast];
      if (!access.doubtful) evidence.remainders.insert(*widening.remainder);
      if (*widening.remainder == 0 || (evidence.witness && (access.doubtful || !evidence.witness->doubtful)))
        return;
      evidence.witness = access;
      evidence.sample = &sample;
    };
    interpreter.run(*launch.kernel, launch.arguments);
  }
  for (const auto& [cast, evidence] : casts) {
    if (evidence.witness) facts.findings.push_back(describe(program, launch, evidence));
  }
}

void find_misaligned_casts(const Program& program, ViewFacts& facts) {
  const bool any_cast = llvm::any_of(program.casts, [&](const auto& cast) {
    const CastKind kind = cast.node->getCastKind();
    return (kind == CK_BitCast || kind == CK_LValueBitCast || kind == CK_IntegralToPointer) &&
           program.device_functions.contains(cast.function);
  });
  if (!any_cast) return;
  for (const Launch& launch : find_launches(program)) check_launch(program, launch, facts);
}

}  // namespace

const Rule misaligned_cast_rule{{"misaligned-cast", "A widening pointer cast of a misaligned address"},
                                Code::device,
                                find_misaligned_casts};

}  // namespace check
