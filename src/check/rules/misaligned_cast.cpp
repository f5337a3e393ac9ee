#include "check/rules/misaligned_cast.hpp"

#include <llvm/ADT/MapVector.h>

#include <numeric>

#include "check/execution/interpreter.hpp"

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
  bool escapes_test = false;

  void add(const Access& access, const Sample* by) {
    const Widening& widening = access.address.widening;
    const bool hangs_on_length = widening.unless.count != nullptr && !widening.unless.from_data;
    if (!escapes_test && (access.escapes_test || (!access.doubtful && (widening.weak_object != nullptr ||
                                                                       (!unproven && hangs_on_length)))))
      unproven = widening;
    escapes_test |= access.escapes_test;
    if (!widening.remainder) return;
    if (!access.doubtful) remainders.insert(*widening.remainder);
    if (*widening.remainder == 0 || (witness && (access.doubtful || !witness->doubtful))) return;
    witness = access;
    sample = by;
  }
};
using Casts = llvm::MapVector<const Stmt*, Evidence>;

// The members and global variables that cudaMalloc sets, and that nothing in this file points elsewhere.
llvm::DenseSet<const ValueDecl*> allocated_holders(const Program& program) {
  const auto holder_of = [](const Expr* name) -> const ValueDecl* {
    const VarDecl* variable = variable_named_by(name);
    if (variable != nullptr) return variable->hasGlobalStorage() ? variable : nullptr;
    return field_named_by(name);
  };
  llvm::DenseSet<const ValueDecl*> holders;
  for (const auto& call : program.calls) holders.insert(holder_of(allocated_by(*call.node)));
  holders.erase(nullptr);
  if (holders.empty()) return holders;
  const auto is_null = [](const Expr* value) {
    return value->IgnoreImplicit()->getType()->isNullPtrType() ||
           isa<CXXDefaultInitExpr, IntegerLiteral, GNUNullExpr>(value->IgnoreParenCasts());
  };
  for (const FunctionDecl* function : program.functions) {
    if (!function->doesThisDeclarationHaveABody()) continue;
    for_each_statement(function->getBody(), [&](const Stmt& statement) {
      const auto* assignment = dyn_cast<BinaryOperator>(&statement);
      if (assignment != nullptr && assignment->isAssignmentOp() && !is_null(assignment->getRHS()))
        holders.erase(holder_of(assignment->getLHS()->IgnoreParens()));
    });
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
      for (const CXXCtorInitializer* member : constructor->inits()) {
        if (!is_null(member->getInit())) holders.erase(member->getMember());
      }
    }
  }
  return holders;
}

class CastChecker {
 public:
  CastChecker(const Program& program, ViewFacts& facts)
      : program_(program),
        findings_(facts.findings),
        has_widening_(facts.rules.of<CastFacts>().has_widening) {}

  // Every launch in the file, with the arguments that can be known, and one open launch of each other entry.
  void check() {
    for (const FunctionDecl* function : functions_leading_to_gpu(program_)) {
      const Program::Use* use = program_.first_use(*function);
      if (use == nullptr || use->caller == nullptr) run_on_host(*function);
    }
    for (const FunctionDecl* entry : program_.device_entries) {
      if (!launched_.contains(entry)) check_launch({entry});
    }
  }

 private:
  bool is_users_cast(const Access& access) {
    const Stmt* site = access.address.widening.site;
    const bool is_one = site != nullptr && program_.sources.is_users(site->getBeginLoc());
    has_widening_ |= is_one;
    return is_one;
  }

  void run_on_host(const FunctionDecl& function) {
    constexpr int most_launches_per_call = 8;
    Casts casts;
    Interpreter host(program_, {});
    host.allocations = &allocations_;
    host.on_launch = [&](const Launch& launch) {
      if (++times_[{launch.call, launch.kernel}] <= most_launches_per_call) check_launch(launch);
      launched_.insert(launch.kernel);
    };
    host.on_access = [&](const Access& access) {
      if (!is_users_cast(access)) return;
      // What the host casts may be host memory, unless it is seen to come from cudaMalloc.
      const bool on_gpu = isa<CallExpr>(access.address.widening.site) ||
                          (access.address.space == Space::global && !access.address.assumed_base);
      if (on_gpu) casts[access.address.widening.site].add(access, nullptr);
    };
    host.run(function);
    report(casts, {&function});
  }

  void check_launch(const Launch& launch) {
    Casts casts;
    const auto run = [&](const Thread& thread, const std::function<void(const Access&)>& on_access) {
      Interpreter interpreter(program_, thread);
      interpreter.on_access = on_access;
      interpreter.watches_pointer_tests = tests_pointers_;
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
        if (is_users_cast(access)) casts[access.address.widening.site].add(access, &sample);
      });
    }
    report(casts, launch);
  }

  void report(const Casts& casts, const Launch& launch) {
    for (const auto& [site, evidence] : casts) {
      Finding finding{Severity::note, program_.locate(site->getBeginLoc())};
      if (evidence.unproven) describe_unproven(evidence, launch, finding);
      if (evidence.witness && (!evidence.witness->doubtful || finding.severity == Severity::note))
        describe_misaligned(evidence, finding);
      if (finding.message.empty()) continue;
      const Widening& widening = evidence.witness ? evidence.witness->address.widening : *evidence.unproven;
      finding.message = fmt::format("{} needs {}-byte alignment, {}", subject_at(*site), widening.alignment,
                                    finding.message);
      if (launch.call != nullptr)
        finding.notes.push_back({program_.locate(launch.call->getBeginLoc()), "in this launch"});
      llvm::append_range(finding.notes, program_.instantiation_chain(*launch.kernel));
      findings_.push_back(std::move(finding));
    }
  }

  std::string subject_at(const Stmt& site) const {
    if (const auto* call = dyn_cast<CallExpr>(&site))
      return fmt::format("a pointer given to '{}'", callee_name(*call).str());
    const auto* cast = dyn_cast<ExplicitCastExpr>(&site);
    return cast != nullptr ? "'" + type_name(cast->getTypeAsWritten(), program_.context) + "'"
                           : "this PTX instruction";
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

  void describe_unproven(const Evidence& evidence, const Launch& launch, Finding& finding) const {
    const Widening& widening = *evidence.unproven;
    if (const VarDecl* object = widening.weak_object) {
      // Template libraries view their fragments at any width, and an optimised build keeps those in
      // registers.
      const auto* fragment =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(object->getType()->getAsRecordDecl());
      const bool is_local = object->hasLocalStorage() && !is_marked(*object, "shared");
      if (is_local && fragment != nullptr && !program_.sources.is_users(*fragment) &&
          !fragment->isInStdNamespace() && !program_.request.unit.debug_device)
        return;
      finding.severity = Severity::warning;
      finding.message =
          fmt::format("but '{}' is only sure to have {}; {} alignas({})", object->getNameAsString(),
                      program_.context.getDeclAlign(object, true).getQuantity(),
                      isa<ParmVarDecl>(object) ? "copy it to a variable that is declared" : "declare it",
                      widening.alignment);
      finding.notes.push_back(
          {program_.locate(object->getLocation()),
           is_local ? "it is declared here, and is in memory under -G or once a call is not inlined"
                    : "the variables beside it decide where it starts"});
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
      if (!evidence.escapes_test) return;
      finding.severity = Severity::warning;
      finding.message += "; the test of alignment before it leaves this pointer out";
    }
  }

  const Program& program_;
  Findings& findings_;
  bool& has_widening_;
  const llvm::DenseSet<const ValueDecl*> allocations_ = allocated_holders(program_);
  const bool tests_pointers_ = llvm::any_of(
      program_.casts, [](const auto& cast) { return cast.node->getCastKind() == CK_PointerToIntegral; });
  llvm::DenseSet<const FunctionDecl*> launched_;
  llvm::DenseMap<std::pair<const Expr*, const FunctionDecl*>, int> times_;
};

bool may_widen(const Program& program) {
  const auto has_assembly = [&](const FunctionDecl* function) {
    return program.sources.is_users(*function) && holds_statement(function->getBody(), [](const Stmt& part) {
             return isa<GCCAsmStmt>(part) && !wide_uses_of(cast<GCCAsmStmt>(part)).empty();
           });
  };
  return llvm::any_of(program.casts, [](const auto& cast) { return reinterprets_memory(*cast.node); }) ||
         llvm::any_of(program.calls, [](const auto& call) { return !wide_uses_of(*call.node).empty(); }) ||
         llvm::any_of(program.device_functions, has_assembly);
}

void find_misaligned_casts(const Program& program, ViewFacts& facts) {
  // The device pass of a CUDA file shows its host code too.
  const bool is_cuda = program.request.unit.language == Language::cuda;
  if ((is_cuda && program.request.view.pass != Pass::device) || !may_widen(program)) return;
  CastChecker(program, facts).check();
  auto& found = facts.rules.of<CastFacts>();
  found.msvc_may_drop_alignment = is_cuda && found.has_widening && msvc_may_drop_alignment(program);
}

}  // namespace

const Rule misaligned_cast_rule{
    {"misaligned-cast", "A wide access to a misaligned address",
     "A pointer cast, inline PTX, cuFFT or cuBLAS needs more alignment than the address has or is sure to "
     "have. The GPU then stops with a misaligned address, or the library refuses the call.",
     "Round the offset or the row length up to the wider type, declare the variable with alignas, or test "
     "the address and fall back to narrow accesses."},
    Code::all,
    find_misaligned_casts,
    find_casts_misaligned_on_windows};

}  // namespace check
