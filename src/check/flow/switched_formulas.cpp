#include "check/flow/switched_formulas.hpp"

#include "check/flow/effects.hpp"
#include "check/flow/unseen_code.hpp"

namespace check {

using namespace clang;

namespace {

bool is_number_or_leads_to_constants(const ParmVarDecl* parameter) {
  const QualType target = parameter->getType()->getPointeeType();
  if (target.isNull()) return parameter->getType()->isArithmeticType();
  return target->isArithmeticType() && target.isConstQualified() && !target.isVolatileQualified();
}

// Only the words of the other branches are known, so it goes by words in all of them.
class FormulaWords {
 public:
  explicit FormulaWords(const Program& program) : program_(program) {}

  bool make_up(const FunctionDecl& declared) {
    const FunctionDecl* function = nullptr;
    const QualType result = declared.getReturnType();
    if (declared.getBody(function) == nullptr || isa<CXXMethodDecl>(function) || is_kernel(*function) ||
        !function->getBody()->getBeginLoc().isFileID() ||
        (!result->isArithmeticType() && !result->isVoidType()) ||
        !llvm::all_of(function->parameters(), is_number_or_leads_to_constants))
      return false;
    if (!seen_.insert(function).second) return true;
    const std::string text = program_.text(function->getBody()->getSourceRange()).str();
    const std::vector<RawToken> tokens = raw_tokens(text);
    std::set<StringRef> own;
    for (const ParmVarDecl* parameter : function->parameters()) own.insert(plain_name(*parameter));
    // Such as PI: a macro that this build expands to a constant.
    for_each_statement(function->getBody(), [&](const Stmt& part) {
      if (isa<Expr>(part) && part.getBeginLoc().isMacroID() &&
          cast<Expr>(part).isEvaluatable(program_.context))
        own.insert(Lexer::getSourceText(CharSourceRange::getTokenRange(part.getSourceRange()),
                                        program_.manager, program_.context.getLangOpts()));
    });
    for (const auto& [index, token] : llvm::enumerate(tokens)) {
      const Mention here{tokens, index};
      if (!token.directive.empty()) {
        if (llvm::is_contained({"define", "undef", "include"}, token.directive)) return false;
      } else if (!token.is_word) {
        // A cast might drop a `const`.
        if (token.text.find_first_not_of("*&") == StringRef::npos &&
            llvm::is_contained({")", ">"}, here.at(1)))
          return false;
      } else if (names_number_type(here.at(-1), *function) &&
                 llvm::is_contained({"=", ";", ","}, here.at(1))) {
        own.insert(token.text);
      } else if (!own.contains(token.text) && !is_harmless(token.text, *function)) {
        return false;
      }
    }
    return true;
  }

  bool prints = false;

 private:
  // In the namespaces around the function.
  std::vector<const NamedDecl*> declarations_of(StringRef word, const FunctionDecl& function) const {
    std::vector<const NamedDecl*> found;
    for (const DeclContext* scope = function.getParent(); scope != nullptr; scope = scope->getParent()) {
      if (!scope->isFileContext()) continue;
      for (const NamedDecl* each : scope->lookup(&program_.context.Idents.get(word)))
        found.push_back(each->getUnderlyingDecl());
    }
    return found;
  }

  bool names_number_type(StringRef word, const FunctionDecl& function) const {
    return llvm::is_contained(
               {"auto", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"},
               word) ||
           llvm::any_of(declarations_of(word, function), [](const NamedDecl* each) {
             return isa<TypedefNameDecl>(each) &&
                    cast<TypedefNameDecl>(each)->getUnderlyingType()->isArithmeticType();
           });
  }

  bool is_harmless(const NamedDecl& declaration) {
    if (const auto* variable = dyn_cast<VarDecl>(&declaration))
      return variable->getType()->isArithmeticType() && variable->getType().isConstQualified();
    const FunctionDecl* callee = declaration.getAsFunction();
    if (callee == nullptr) return isa<EnumConstantDecl, UsingDecl>(declaration);
    if (callee->getBuiltinID() == 0 && program_.sources.is_in_project(callee->getLocation()))
      return make_up(*callee);
    static const llvm::Regex knows_others(
        "sync|^__(ballot|shfl|any|all|match|reduce)|barrier|^surf|^tex|sleep");
    const auto is_value = [](const ParmVarDecl* each) {
      const QualType type = each->getType();
      return !type->isPointerType() &&
             (!type->isReferenceType() || type->getPointeeType().isConstQualified());
    };
    return plain_name(*callee) == "__ldg" ||
           (!callee->param_empty() && !callee->getReturnType()->isVoidType() &&
            !callee->getReturnType()->isPointerType() && !knows_others.match(plain_name(*callee)) &&
            llvm::all_of(callee->parameters(), is_value));
  }

  bool is_harmless(StringRef word, const FunctionDecl& function) {
    if (word == "printf") return prints = true;
    if (llvm::is_contained({"const", "constexpr", "return", "if", "else", "for", "while", "do", "break",
                            "continue", "true", "false", "sizeof", "static_cast", "void", "std"},
                           word) ||
        names_number_type(word, function))
      return true;
    const std::vector<const NamedDecl*> found = declarations_of(word, function);
    return !found.empty() && llvm::all_of(found, [&](const NamedDecl* each) { return is_harmless(*each); });
  }

  const Program& program_;
  std::set<const FunctionDecl*> seen_;
};

// None unless it is one. Otherwise whether it prints.
std::optional<bool> read_switched_formula(const Program& program, const FunctionDecl& function) {
  FormulaWords words(program);
  const bool is_one = function.hasBody() && program.sources.is_users(function) &&
                      !plain_name(function).contains("assert") &&
                      may_hide_code(program, function.getBody()->getSourceRange()) && words.make_up(function);
  return is_one ? std::optional(words.prints) : std::nullopt;
}

}  // namespace

bool is_switched_formula(const Program& program, const FunctionDecl& function) {
  return read_switched_formula(program, function).has_value();
}

bool may_print_in_some_build(const Program& program, const FunctionDecl& function) {
  return read_switched_formula(program, function).value_or(false);
}

}  // namespace check
