#include "check/ast/words.hpp"
#include "check/rules/arch_feature.hpp"

namespace check {

using namespace clang;

namespace {

// A constant or a macro that a test of __CUDA_ARCH__ defines, and that host code uses.
struct HostConstant {
  std::string value;
  Location definition;
  Location use;
};

struct HostPassFacts {
  std::map<std::string, HostConstant> constants;
  bool may_redefine_toolkit = false;
};

class HostConstantFinder {
 public:
  HostConstantFinder(const Program& program, HostPassFacts& found) : program_(program), found_(found) {}

  void read(const Stmt* root, SourceLocation use = {}) {
    for_each_statement(root, [&](const Stmt& part) {
      const SourceLocation place = use.isValid() ? use : part.getBeginLoc();
      if (isa<IntegerLiteral>(part) && part.getBeginLoc().isMacroID()) read_macro(part.getBeginLoc(), place);
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      if (name == nullptr) return;
      for (const Expr* argument : constant_template_arguments(*name)) read(argument, place);
      read_constant(*name, place);
    });
  }

 private:
  // In the host pass the macro is not expanded, so a test of its value looks like any other.
  bool is_chosen_by_target(SourceLocation place) const {
    return llvm::any_of(program_.conditionals.overlapping(place), [&](const Conditional* group) {
      return group->is_users &&
             (program_.request.view.pass == Pass::device ? group->asks.gpu_target : group->asks.device_pass);
    });
  }

  void read_macro(SourceLocation literal, SourceLocation use) {
    const SourceLocation written = program_.manager.getSpellingLoc(literal);
    const StringRef all = program_.manager.getBufferData(program_.manager.getFileID(written));
    if (!is_chosen_by_target(written)) return;
    const StringRef line =
        all.drop_front(all.take_front(program_.manager.getFileOffset(written)).rfind('\n') + 1);
    const std::vector<RawToken> tokens = raw_tokens(line.split('\n').first);
    // The tokens are #, define, the name and its value.
    if (tokens.size() < 4 || tokens[0].directive != "define" ||
        tokens[3].offset == tokens[2].offset + tokens[2].text.size())
      return;
    const StringRef value = line.slice(tokens[3].offset, tokens.back().offset + tokens.back().text.size());
    found_.constants.try_emplace(tokens[2].text.str(), value.str(), program_.locate(written),
                                 program_.locate(use));
  }

  void read_constant(const DeclRefExpr& name, SourceLocation use) {
    const ValueDecl* constant = name.getDecl();
    const auto* variable = dyn_cast<VarDecl>(constant);
    const auto* enumerator = dyn_cast<EnumConstantDecl>(constant);
    Expr::EvalResult value;
    if ((variable == nullptr && enumerator == nullptr) || !program_.sources.is_users(*constant) ||
        name.isValueDependent() || !name.getType()->isIntegralOrEnumerationType() ||
        !seen_.insert(constant).second || !name.EvaluateAsInt(value, program_.context))
      return;
    if (!is_chosen_by_target(program_.manager.getExpansionLoc(constant->getLocation())))
      return read(variable != nullptr ? variable->getAnyInitializer() : enumerator->getInitExpr(), use);
    found_.constants.try_emplace(constant->getQualifiedNameAsString(), llvm::toString(value.Val.getInt(), 10),
                                 program_.locate(constant->getLocation()), program_.locate(use));
  }

  const Program& program_;
  HostPassFacts& found_;
  llvm::DenseSet<const ValueDecl*> seen_;
};

// The statements of a host function, less the device lambdas in it.
void read_host_code(const Stmt* statement, HostConstantFinder& finder) {
  const auto is_device_lambda = [](const Stmt& part) {
    return isa<LambdaExpr>(part) && is_marked(*cast<LambdaExpr>(part).getCallOperator(), "device");
  };
  if (!holds_statement(statement, is_device_lambda)) return finder.read(statement);
  if (is_device_lambda(*statement)) return;
  for (const Stmt* child : statement->children()) read_host_code(child, finder);
}

// Whether a condition asks if __CUDA_ARCH__ is defined, and not just to count the host among the oldest GPUs.
bool minds_host_pass(StringRef condition) {
  static const llvm::Regex asks("(defined *\\(?|ifdef) *__CUDA_ARCH__");
  static const llvm::Regex counts_as_old("! *defined *\\(? *__CUDA_ARCH__[ )]*\\|\\|[ (]*__CUDA_ARCH__ *<");
  return asks.match(condition) && !counts_as_old.match(condition);
}

// Whether the group defines a function of the toolkit's in a branch that the host pass may take.
bool may_redefine_toolkit(const Program& program, const Conditional& group) {
  const StringRef text = program.text(group.range);
  if (!group.words.contains("__device__")) return false;
  for (const Conditional* around = &group; around != nullptr; around = around->outer) {
    if (minds_host_pass(program.text(around->range).split('\n').first)) return false;
  }
  int depth = 0;
  return llvm::any_of(raw_tokens(text), [&](const RawToken& token) {
    depth += int(token.opens()) - int(token.closes());
    if (depth != 0 || !token.is_word || !token.directive.empty()) return false;
    const auto name = program.context.Idents.find(token.text);
    return name != program.context.Idents.end() &&
           llvm::any_of(
               program.context.getTranslationUnitDecl()->lookup(name->second), [&](const NamedDecl* other) {
                 return isa<FunctionDecl>(other) && program.sources.origin(*other) == Origin::toolkit &&
                        text.drop_front(token.offset + token.text.size()).ltrim().starts_with('(');
               });
  });
}

}  // namespace

void read_host_pass_branches(const Program& program, ViewFacts& facts) {
  if (!facts.asked.device_pass) return;
  auto& found = facts.rules.of<HostPassFacts>();
  for (const Conditional& group : program.conditionals.groups)
    found.may_redefine_toolkit |=
        group.is_users && group.asks.gpu_target && may_redefine_toolkit(program, group);
  if (program.request.view.pass == Pass::device && !facts.asked.gpu_target) return;
  HostConstantFinder finder(program, found);
  for (const FunctionDecl* function : program.functions) {
    const bool may_run_on_gpu = is_kernel(*function) || is_marked(*function, "device") ||
                                is_device_only(*function) || function->isConstexpr();
    if (!may_run_on_gpu && function->doesThisDeclarationHaveABody())
      read_host_code(function->getBody(), finder);
  }
}

Findings find_host_pass_faults(UnitViews& views) {
  const auto& main = views[views.main_view()].rules.of<HostPassFacts>();
  Findings findings;
  if (!main.constants.empty() || main.may_redefine_toolkit) {
    const View host = views.view_of(views.main_view().platform, Pass::nvcc_host);
    for (const auto& [name, constant] : views.use(host, true).rules.of<HostPassFacts>().constants) {
      for (const View& device : views.built_devices) {
        const auto& others = views[device].rules.of<HostPassFacts>().constants;
        const auto other = others.find(name);
        if (other == others.end() || other->second.value == constant.value) continue;
        findings.push_back({Severity::warning,
                            constant.definition,
                            fmt::format("host code always gets {} for '{}', because __CUDA_ARCH__ is not "
                                        "defined there, while {} gets {}; "
                                        "ask the device at run time",
                                        constant.value, name, device.target.name(), other->second.value),
                            {{constant.use, "host code uses it here"}}});
        break;
      }
    }
  }
  for (const auto& [error, view] : views.redefinitions) {
    findings.push_back({Severity::error, error.where,
                        view.pass == Pass::device
                            ? fmt::format("the toolkit defines this function for {}; keep it to older "
                                          "targets with #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < N",
                                          view.target.name())
                            : "the host pass compiles this function too, and the toolkit defines it there; "
                              "begin its condition with defined(__CUDA_ARCH__) &&"});
  }
  return findings;
}

}  // namespace check
