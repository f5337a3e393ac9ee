#include "check/ast/parse.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include "check/ast/absent_headers.hpp"
#include "check/ast/dialect.hpp"
#include "check/ast/parse_errors.hpp"
#include "check/ast/persona.hpp"
#include "check/ast/record_layouts.hpp"
#include "check/ast/source_files.hpp"
#include "check/core/signal_stack.hpp"

namespace check {
namespace {

struct Parse {
  const ViewRequest& request;
  const ViewReader& read;
  ErrorCollector errors;
  std::optional<Sources> sources;
  Conditionals conditionals;
  ViewFacts facts;
  bool finished = false;
};

class FactCollector : public clang::ASTConsumer {
 public:
  explicit FactCollector(Parse& parse) : parse_(parse) {}

  bool shouldSkipFunctionBody(clang::Decl* function) override {
    const Origin origin = parse_.sources->origin(*function);
    if (parse_.request.bodies == Bodies::all_but_toolkit) return origin == Origin::toolkit;
    if (origin == Origin::user) return parse_.request.bodies == Bodies::none;
    return origin != Origin::third_party || parse_.request.bodies != Bodies::with_libraries ||
           !parse_.sources->mentions_cuda(function->getLocation());
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    auto* function = group.isNull() ? nullptr : llvm::dyn_cast<clang::FunctionDecl>(*group.begin());
    if (function != nullptr && plain_name(*function) == "__aligned_configure_launch")
      function->getASTContext().setcudaConfigureCallDecl(function);
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    parse_.conditionals.index();
    Program program(context, *parse_.sources, parse_.conditionals, parse_.request);
    for (const Conditional& group : parse_.conditionals.groups) {
      if (group.is_users) parse_.facts.asked.add(group.asks);
    }
    parse_.errors.judge(program, parse_.facts);
    program.errors = parse_.errors.places();
    parse_.facts.layouts = measure_records(program);
    parse_.read(program, parse_.facts);
    parse_.finished = true;
  }

 private:
  Parse& parse_;
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  explicit ParseAction(Parse& parse) : parse_(parse) {}

  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    // After a fatal error, such as a missing header, Clang would stop instantiating templates.
    compiler.getDiagnostics().setFatalsAsError(true);
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    const Sources& sources = parse_.sources.emplace(compiler.getSourceManager(), parse_.request.toolchain);
    parse_.errors.use(&sources);
    if (parse_.request.unit.language == Language::cuda)
      accept_nvcc_tokens(compiler.getPreprocessor(), sources);
    forgive_absent_headers(compiler.getPreprocessor(), parse_.request.view.on_windows());
    install_personas(compiler.getPreprocessor(), sources, parse_.request);
    watch_conditionals(compiler.getPreprocessor(), sources, parse_.conditionals);
    return std::make_unique<FactCollector>(parse_);
  }

 private:
  Parse& parse_;
};

}  // namespace

ViewFacts parse_view(const ViewRequest& request, const ViewReader& read) {
  Parse parse{request, read, ErrorCollector(request)};
  std::vector<ParseError> unreadable;
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                   source_files(request, unreadable));
  [[maybe_unused]] const SignalStack for_deeply_nested_code;
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    clang::tooling::ToolInvocation invocation(clang_arguments(request), std::make_unique<ParseAction>(parse),
                                              files.get());
    invocation.setDiagnosticConsumer(&parse.errors);
    invocation.run();
  });
  parse.facts.errors = parse.errors.take();
  parse.facts.errors.insert(parse.facts.errors.begin(), unreadable.begin(), unreadable.end());
  if (!survived || (!parse.finished && parse.facts.errors.empty())) {
    parse.facts.errors.push_back({{{}, survived ? "Clang could not start on it" : "the parser crashed"}});
  }
  return std::move(parse.facts);
}

}  // namespace check
