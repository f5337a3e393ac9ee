#include "check/ast/parse.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include "check/ast/parse_errors.hpp"
#include "check/ast/persona.hpp"
#include "check/ast/record_layouts.hpp"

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

  // No finding lies inside these bodies, and they are most of the cost of a parse. Other libraries may hold
  // kernels that the user's code instantiates.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    const Origin origin = parse_.sources->origin(*function);
    if (origin != Origin::third_party) return origin != Origin::user;
    return parse_.request.unit.language != Language::cuda ||
           !parse_.sources->mentions_cuda(function->getLocation());
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    const Program program(context, *parse_.sources, parse_.conditionals, parse_.request);
    for (const Conditional& group : parse_.conditionals.groups) parse_.facts.asked.add(group.asks);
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
    // These wrappers are for Clang's own dialect of CUDA.
    std::erase_if(compiler.getHeaderSearchOpts().UserEntries,
                  [](const auto& entry) { return entry.Path.ends_with("cuda_wrappers"); });
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    const Sources& sources = parse_.sources.emplace(compiler.getSourceManager(), parse_.request.toolchain);
    parse_.errors.use(&sources);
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
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    clang::tooling::ToolInvocation invocation(clang_arguments(request), std::make_unique<ParseAction>(parse),
                                              files.get());
    invocation.setDiagnosticConsumer(&parse.errors);
    invocation.run();
  });
  parse.facts.errors = parse.errors.take();
  if (!survived || (!parse.finished && parse.facts.errors.empty())) {
    parse.facts.errors.push_back({{{}, survived ? "Clang could not start on it" : "the parser crashed"}});
  }
  return std::move(parse.facts);
}

}  // namespace check
