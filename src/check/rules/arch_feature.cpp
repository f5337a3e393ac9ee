#include "check/rules/arch_feature.hpp"

#include <llvm/ADT/StringExtras.h>

#include "check/ast/program.hpp"
#include "check/core/source_text.hpp"
#include "check/rules/ptx_requirements.hpp"
#include "common/gpu_traits.hpp"

namespace check {

using namespace clang;

namespace {

bool only_fails(StringRef name) {
  return name == "__trap" || name == "__brkpt" || name.starts_with("__assert");
}

bool does_work(const Stmt& statement) {
  if (const auto* call = dyn_cast<CallExpr>(&statement)) return !only_fails(callee_name(*call));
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
      require("__cluster_dims__", Availability::since(90), function.getBeginLoc(), function);
    for (const AnnotateAttr* mark : function.specific_attrs<AnnotateAttr>()) {
      if (mark->getAnnotation() == "cuda:launch_bounds") read_launch_bounds(*mark, function);
    }
    for (const ParmVarDecl* parameter : function.parameters()) {
      if (is_marked(*parameter, "grid_constant"))
        require("__grid_constant__", Availability::since(70), parameter->getLocation(), function);
    }
    for_each_compiled_statement(function, [&](const Stmt& statement) {
      if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement)) {
        // Each instantiation of a template repeats its text.
        const auto [features, is_new] = features_.try_emplace(assembly_text(*assembly));
        if (is_new) features->second = ptx_features(features->first);
        for (const PtxFeature& feature : features->second) {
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
  // ptxas warns, and compiles the kernel as if it had not been told how many blocks must fit.
  void read_launch_bounds(const AnnotateAttr& bounds, const FunctionDecl& kernel) {
    std::vector<std::int64_t> numbers;
    for (const Expr* argument : bounds.args()) {
      Expr::EvalResult number;
      if (argument->isValueDependent() || !argument->EvaluateAsInt(number, program_.context)) return;
      numbers.push_back(number.Val.getInt().getExtValue());
    }
    if (numbers.empty()) return;
    const std::int64_t blocks = std::max<std::int64_t>(numbers.size() > 1 ? numbers[1] : 1, 1);
    const std::int64_t warps = blocks * ((numbers[0] + common::warp_size - 1) / common::warp_size);
    for (const Architecture target : targets_) {
      const common::GpuTraits gpu = common::traits_of(target.number);
      if (warps <= gpu.resident_warps && blocks <= gpu.resident_blocks) continue;
      facts_.findings.push_back(
          {Severity::warning, program_.locate(bounds.getLocation()),
           fmt::format("__launch_bounds__({}, {}) asks for more than an SM of {} holds, which is {}, so "
                       "ptxas ignores it",
                       numbers[0], blocks, target.name(),
                       warps > gpu.resident_warps
                           ? fmt::format("{} threads in whole warps", gpu.resident_warps * common::warp_size)
                           : fmt::format("{} blocks", gpu.resident_blocks)),
           program_.instantiation_chain(kernel)});
      return;
    }
  }

  // Toolkit functions that every target declares, and that fail in ptxas or at link time.
  Availability availability_of(const FunctionDecl& callee) const {
    if (program_.sources.is_users(callee)) return {};
    const StringRef name = plain_name(callee);
    if (name == "cudaGridDependencySynchronize" || name == "cudaTriggerProgrammaticLaunchCompletion")
      return Availability::since(90);
    if (name.starts_with("__nv_atomic_"))
      return Availability::since(name.contains("load") || name.contains("store") ? 70 : 60);
    if (!is_in_namespace(callee, "cuda")) return {};
    // libcu++ calls an undefined function whose name holds the target.
    const StringRef rest =
        program_.manager.getCharacterData(program_.manager.getExpansionLoc(callee.getLocation()));
    const StringRef head = rest.split('{').first;
    if (head.contains(';') || !(is_in_namespace(callee, "ptx") || is_in_namespace(callee, "device")))
      return {};
    const StringRef targets =
        rest.split("\n}").first.split("_is_not_supported_before_SM_").second.split("__").first;
    // As in 90, or 100a_101a. A list holds only the GPUs of its day, so the later families are let pass.
    const auto first = common::parse_architecture(targets.split('_').first);
    if (!first) return {};
    if (first->scope == Architecture::Scope::portable) return Availability::since(first->number);
    return availability_from(first->number == 90 ? "90a 100f 110f 120f" : "100f 110f 120f");
  }

  void require(const std::string& feature, const Availability& availability, SourceLocation place,
               const FunctionDecl& function) {
    const auto lacking =
        llvm::find_if(targets_, [&](Architecture target) { return !availability.includes(target); });
    if (lacking == targets_.end()) return;
    facts_.findings.push_back({Severity::error, program_.locate(place),
                               fmt::format("'{}' {}, but this code is built for {}", feature,
                                           availability.requirement(), lacking->name()),
                               program_.instantiation_chain(function)});
  }

  const Program& program_;
  ViewFacts& facts_;
  std::set<Architecture> targets_;
  std::map<std::string, std::vector<PtxFeature>> features_;
};

struct Kernel {
  Location where;
  bool has_work = false;
  bool depends_on_target = false;
  unsigned oldest_named = 0;  // the first target that its conditions name
};

struct Kernels {
  std::multimap<std::string, Kernel> by_name;
  bool some_are_conditional = false;  // the host pass may see kernels that no device view has
};

void find_features(const Program& program, ViewFacts& facts) {
  read_host_pass_branches(program, facts);
  if (program.request.unit.native_target) return;
  FeatureFinder finder(program, facts);
  for (const FunctionDecl* function : program.device_functions) finder.read(*function);

  auto& kernels = facts.rules.of<Kernels>();
  for (const Conditional& group : program.conditionals.groups)
    kernels.some_are_conditional |=
        group.is_users && group.asks.device_pass && group.words.contains("__global__");
  for (const FunctionDecl* function : program.written_kernels) {
    // A header's template that this file never uses is not built at all.
    const FunctionTemplateDecl* family = function->getDescribedFunctionTemplate();
    if (family != nullptr && family->specializations().empty() &&
        !program.manager.isInMainFile(function->getLocation()))
      continue;
    const SourceRange body = function->getBody()->getSourceRange();
    Kernel kernel{program.locate(function->getInnerLocStart()),
                  holds_statement(function->getBody(), does_work)};
    for (const Conditional* group : program.conditionals.overlapping(body))
      kernel.depends_on_target |= group->asks.device_pass && body.fullyContains(group->range);
    if (kernel.depends_on_target)
      kernel.oldest_named = number_matching("__CUDA_ARCH__ *(>=?|==|<) *([0-9]+)0", program.text(body));
    kernels.by_name.emplace(function->getNameAsString(), kernel);
  }
}

bool works_in(const ViewFacts& facts, const std::string& name, const Kernel& kernel) {
  const auto [first, last] = facts.rules.of<Kernels>().by_name.equal_range(name);
  return std::any_of(first, last, [&](const auto& other) {
    return other.second.has_work && (other.second.where == kernel.where || !kernel.depends_on_target);
  });
}

std::string subject_of(llvm::StringRef message) {
  const llvm::StringRef name = message.split('\'').second.split('\'').first;
  if (name.empty()) return "this code";
  return (message.starts_with("no matching") ? "this overload of '" : "this use of '") + name.str() + "'";
}

// Kernels that do nothing for any target that is built, but would for another.
Findings find_empty_kernels(UnitViews& views) {
  const std::vector<View>& built = views.built_devices;
  const auto built_names = llvm::map_range(built, [](const View& view) { return view.target.name(); });
  std::vector<View> listing = built;
  if (views[built[0]].rules.of<Kernels>().some_are_conditional)
    listing.push_back(views.view_of(built[0].platform, Pass::nvcc_host));

  Findings findings;
  for (const View& lister : listing) {
    for (const auto& entry : views.use(lister, true).rules.of<Kernels>().by_name) {
      const Kernel& kernel = entry.second;
      const auto works_for = [&](Architecture target) {
        View view = built[0];
        view.target = target;
        return works_in(views[view], entry.first, kernel);
      };
      if (!kernel.has_work && !kernel.depends_on_target) continue;
      if (llvm::any_of(built, [&](const View& view) { return works_for(view.target); })) continue;
      // Each try is a parse, so the likely targets come first: newer ones, from the one that the kernel
      // names.
      const auto is_likely = [&](Architecture level) {
        return level > built[0].target && level.number >= kernel.oldest_named;
      };
      std::vector<Architecture> levels = feature_levels();
      std::ranges::reverse(std::ranges::stable_partition(levels, is_likely));
      const auto needed = llvm::find_if(levels, works_for);
      if (needed == levels.end()) continue;
      findings.push_back(
          {Severity::warning, kernel.where,
           fmt::format("the body of '{}' is compiled in for {}, but for none of the targets built ({})",
                       entry.first, needed->name(), llvm::join(built_names, ", "))});
    }
  }
  return findings;
}

Findings compare_targets(UnitViews& views) {
  if (!views.is_cuda()) return {};
  if (views.unit.native_target) {
    views.outcome.skipped.push_back(
        {views.unit.file, "-arch=native names no target, so arch-feature was not applied"});
    return find_host_pass_faults(views);
  }
  note_dropped_targets(views);
  Findings findings = find_empty_kernels(views);
  for (const auto& [error, built, needed] : views.missing_features) {
    findings.push_back({Severity::error, error.where,
                        fmt::format("{} needs {}, but this code is built for {}", subject_of(error.message),
                                    needed.name(), built.name())});
  }
  llvm::append_range(findings, find_host_pass_faults(views));
  return findings;
}

}  // namespace

const Rule arch_feature_rule{
    {"arch-feature", "Device code that a target being built cannot run",
     "The code uses a feature or launch bounds that a GPU target of the build lacks, the toolkit has dropped "
     "a target, or a test of __CUDA_ARCH__ takes the wrong branch in the host pass.",
     "Change the target, or guard the code with #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= N. Host code "
     "must ask the device at run time."},
    Code::all,
    find_features,
    compare_targets,
    find_dropped_targets};

}  // namespace check
