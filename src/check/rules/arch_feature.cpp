#include "check/ast/program.hpp"
#include "check/rules/ptx_requirements.hpp"
#include "check/rules/rule.hpp"

namespace check {

using namespace clang;

namespace {

std::string assembly_text(const GCCAsmStmt& assembly) {
#if LLVM_VERSION_MAJOR >= 21
  return assembly.getAsmString();
#else
  return assembly.getAsmString()->getString().str();
#endif
}

bool only_fails(const FunctionDecl* callee) {
  const StringRef name = callee != nullptr ? plain_name(*callee) : "";
  return name == "__trap" || name == "__brkpt" || name.starts_with("__assert");
}

bool does_work(const Stmt& statement) {
  if (const auto* call = dyn_cast<CallExpr>(&statement)) return !only_fails(call->getDirectCallee());
  if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement)) {
    return !assembly_text(*assembly).starts_with("trap");
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&statement)) return unary->isIncrementDecrementOp();
  const auto* binary = dyn_cast<BinaryOperator>(&statement);
  return (binary != nullptr && binary->isAssignmentOp()) || isa<RecoveryExpr>(statement);
}

// Features that parse on any target.
class FeatureFinder {
 public:
  FeatureFinder(const Program& program, ViewFacts& facts) : program_(program), facts_(facts) {
    // Unless the code asks for its target, this view stands for all of them.
    if (!facts.asked.gpu_target) targets_ = program.request.unit.targets;
    targets_.insert(program.request.view.target);
  }

  void read(const FunctionDecl& function) {
    if (!program_.sources.is_users(function)) return;
    if (is_marked(function, "cluster_dims"))
      require("__cluster_dims__", {90}, function.getBeginLoc(), function);
    for (const ParmVarDecl* parameter : function.parameters()) {
      if (is_marked(*parameter, "grid_constant"))
        require("__grid_constant__", {70}, parameter->getLocation(), function);
    }
    for_each_compiled_statement(function, [&](const Stmt& statement) {
      if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement)) {
        for (const PtxFeature& feature : ptx_features(assembly_text(*assembly))) {
          require(feature.name, feature.availability, assembly->getAsmLoc(), function);
        }
      } else if (const auto* call = dyn_cast<CallExpr>(&statement);
                 call != nullptr && call->getDirectCallee()) {
        const FunctionDecl& callee = *call->getDirectCallee();
        require(plain_name(callee).str(), availability_of(callee), call->getBeginLoc(), function);
      }
    });
  }

 private:
  // Toolkit functions that every target declares, and that fail in ptxas or at link time.
  Availability availability_of(const FunctionDecl& callee) const {
    if (program_.sources.is_users(callee)) return {};
    const StringRef name = plain_name(callee);
    if (name == "cudaGridDependencySynchronize" || name == "cudaTriggerProgrammaticLaunchCompletion")
      return {90};
    if (name.starts_with("__nv_atomic_"))
      return {name.contains("load") || name.contains("store") ? 70U : 60U};
    if (!is_in_namespace(callee, "cuda")) return {};
    // libcu++ calls an undefined function whose name holds the target.
    const StringRef rest = program_.sources.manager().getCharacterData(
        program_.sources.manager().getExpansionLoc(callee.getLocation()));
    const StringRef head = rest.split('{').first;
    if (head.contains(';') || !(is_in_namespace(callee, "ptx") || is_in_namespace(callee, "device")))
      return {};
    StringRef target = rest.split("\n}").first.split("_is_not_supported_before_SM_").second;
    Availability availability;
    if (target.consumeInteger(10, availability.first)) return {};
    availability.specific = target.starts_with("a") || target.starts_with("f");
    return availability;
  }

  void require(const std::string& feature, Availability availability, SourceLocation place,
               const FunctionDecl& function) {
    const auto lacking =
        llvm::find_if(targets_, [&](Architecture target) { return !availability.includes(target); });
    if (lacking == targets_.end()) return;
    facts_.findings.push_back({Severity::error, program_.locate(place),
                               fmt::format("'{}' needs {}, but this code is built for {}", feature,
                                           availability.name(), lacking->name()),
                               program_.instantiation_chain(function)});
  }

  const Program& program_;
  ViewFacts& facts_;
  std::set<Architecture> targets_;
};

struct Kernel {
  Location where;
  std::string name;
  bool has_work = false;
  bool depends_on_target = false;
};
using Kernels = std::vector<Kernel>;

void read_view(const Program& program, ViewFacts& facts) {
  if (program.request.unit.native_target) return;
  FeatureFinder finder(program, facts);
  for (const FunctionDecl* function : program.device_functions) finder.read(*function);
  for (const FunctionDecl* function : program.written_kernels) {
    const SourceRange body = function->getBody()->getSourceRange();
    Kernel kernel{program.locate(function->getInnerLocStart()), function->getNameAsString()};
    kernel.depends_on_target = llvm::any_of(program.conditionals.groups, [&](const Conditional& conditional) {
      return conditional.asks.device_pass && body.fullyContains(conditional.range);
    });
    for_each_statement(function->getBody(),
                       [&](const Stmt& statement) { kernel.has_work |= does_work(statement); });
    facts.rules.of<Kernels>().push_back(std::move(kernel));
  }
}

bool works_in(const ViewFacts& facts, const Kernel& kernel) {
  return llvm::any_of(facts.rules.of<Kernels>(), [&](const Kernel& other) {
    return other.name == kernel.name && other.has_work &&
           (other.where == kernel.where || !kernel.depends_on_target);
  });
}

std::string subject_of(llvm::StringRef message) {
  const llvm::StringRef name = message.split('\'').second.split('\'').first;
  if (name.empty()) return "this code";
  return (message.starts_with("no matching") ? "this overload of '" : "this use of '") + name.str() + "'";
}

// Kernels that do nothing in any of the `built` device views, but would for another target.
Findings find_empty_kernels(UnitViews& views, const std::vector<View>& built, const ViewFacts& host) {
  std::vector<std::string> built_names;
  Kernels kernels = host.rules.of<Kernels>();
  for (const View& view : built) {
    built_names.push_back(view.target.name());
    llvm::append_range(kernels, views[view].rules.of<Kernels>());
  }
  // Newer targets first, since they are the usual cause.
  std::vector<Architecture> levels = feature_levels();
  std::reverse(std::stable_partition(levels.begin(), levels.end(),
                                     [&](Architecture level) { return level > built[0].target; }),
               levels.end());

  std::vector<Finding> findings;
  for (const Kernel& kernel : kernels) {
    if (!kernel.has_work && !kernel.depends_on_target) continue;
    if (llvm::any_of(built, [&](const View& view) { return works_in(views[view], kernel); })) continue;
    const auto needed = llvm::find_if(levels, [&](Architecture level) {
      return works_in(views[{built[0].platform, Pass::device, level, {}, built[0].msvc_version}], kernel);
    });
    if (needed == levels.end()) continue;
    findings.push_back(
        {Severity::warning, kernel.where,
         fmt::format("the body of '{}' is compiled in for {}, but for none of the targets built ({})",
                     kernel.name, needed->name(), fmt::join(built_names, ", "))});
  }
  return findings;
}

Findings compare_views(UnitViews& views) {
  if (!views.is_cuda()) return {};
  if (views.unit.native_target) {
    views.outcome.skipped.push_back(
        {views.unit.file, "-arch=native names no target, so arch-feature was not applied"});
    return {};
  }
  Findings findings;
  const View host = views.view_of(views.main_view().platform, Pass::nvcc_host);
  if (views[views.main_view()].asked.device_pass)
    findings = find_empty_kernels(views, views.built_devices, views[host]);
  for (const auto& [error, built, needed] : views.missing_features) {
    findings.push_back({Severity::error, error.where,
                        fmt::format("{} needs {}, but this code is built for {}", subject_of(error.message),
                                    needed.name(), built.name())});
  }
  return findings;
}

}  // namespace

const Rule arch_feature_rule{{"arch-feature", "Device code that a target being built cannot run"},
                             Code::all,
                             read_view,
                             compare_views};

}  // namespace check
