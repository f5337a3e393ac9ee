#include "check/ast/parse.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <mutex>

#include "check/ast/absent_headers.hpp"
#include "check/ast/dialect.hpp"
#include "check/ast/leading_includes.hpp"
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
  std::string precompiled;  // the file that it reads or writes; empty if there is none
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

template <class Base>
class DialectAction : public Base {
 public:
  explicit DialectAction(Parse& parse) : parse_(parse) {}

  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    // After a fatal error, such as a missing header, Clang would stop instantiating templates.
    compiler.getDiagnostics().setFatalsAsError(true);
    // Clang finds errors in the toolkit's headers that are none to nvcc.
    compiler.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
    if constexpr (precompiles) {
      compiler.getFrontendOpts().OutputFile = parse_.precompiled;
      compiler.getLangOpts().PCHInstantiateTemplates = true;
    } else {
      compiler.getPreprocessorOpts().ImplicitPCHInclude = parse_.precompiled;
    }
    return Base::BeginInvocation(compiler);
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        [[maybe_unused]] llvm::StringRef file) override {
    const Sources& sources = parse_.sources.emplace(compiler.getSourceManager(), parse_.request.toolchain);
    parse_.errors.use(&sources);
    if (parse_.request.unit.language == Language::cuda)
      accept_nvcc_tokens(compiler.getPreprocessor(), sources);
    forgive_absent_headers(compiler.getPreprocessor(), parse_.request.view.on_windows());
    install_personas(compiler.getPreprocessor(), sources, parse_.request);
    watch_conditionals(compiler.getPreprocessor(), sources, parse_.conditionals);
    std::unique_ptr<clang::ASTConsumer> collector = std::make_unique<FactCollector>(parse_);
    if constexpr (precompiles) {
      std::vector<std::unique_ptr<clang::ASTConsumer>> both;
      both.push_back(std::move(collector));
      both.push_back(Base::CreateASTConsumer(compiler, file));
      if (both.back() == nullptr) return nullptr;
      collector = std::make_unique<clang::MultiplexConsumer>(std::move(both));
    }
    return collector;
  }

 private:
  static constexpr bool precompiles = std::is_same_v<Base, clang::GeneratePCHAction>;

  Parse& parse_;
};

// Returns whether the parser survived.
template <class Base>
bool run_parser(Parse& parse, const std::vector<std::string>& arguments) {
  std::vector<ParseError> unreadable;
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                   source_files(parse.request, unreadable));
  [[maybe_unused]] const SignalStack for_deeply_nested_code;
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    clang::tooling::ToolInvocation invocation(arguments, std::make_unique<DialectAction<Base>>(parse),
                                              files.get());
    invocation.setDiagnosticConsumer(&parse.errors);
    invocation.run();
  });
  parse.facts.errors = parse.errors.take();
  parse.facts.errors.insert(parse.facts.errors.begin(), unreadable.begin(), unreadable.end());
  return survived;
}

// Returns whether it can stand for the headers: a later parse would see neither their errors nor any of the
// user's text in them.
bool precompile(const ViewRequest& request, const std::vector<std::string>& arguments,
                const std::string& output) {
  bool has_users_text = false;
  const ViewReader read = [&](const Program& program, ViewFacts& /*facts*/) {
    const clang::SourceManager& manager = program.manager;
    for (const auto& [file, contents] : llvm::make_range(manager.fileinfo_begin(), manager.fileinfo_end())) {
      const clang::FileID id = manager.translateFile(file);
      has_users_text |= id.isValid() && id != manager.getMainFileID() &&
                        program.sources.is_users(manager.getLocForStartOfFile(id));
    }
  };
  Parse parse{request, read, ErrorCollector(request), output};
  return run_parser<clang::GeneratePCHAction>(parse, arguments) && parse.finished &&
         parse.facts.errors.empty() && !has_users_text;
}

// Headers take most of a parse, and `coalesce-report fix` has each file parsed twice in every round. It
// names a folder that lasts for those rounds. Empty if this view has nothing precompiled.
std::string precompiled_start_of(const ViewRequest& request, std::vector<std::string> arguments) {
  const char* folder = std::getenv("ALIGNED_HEADER_CACHE");
  const View& view = request.view;
  if (folder == nullptr || request.bodies != Bodies::all_but_toolkit || view.on_windows() ||
      view.library_target || view.nvrtc)
    return "";
  const std::string includes = leading_includes(request);
  // CUDA's own headers come before every CUDA file.
  if (includes.empty() && request.unit.language != Language::cuda) return "";
  arguments.back() = includes;
  const std::string stem = fmt::format("{}/{:x}", folder, llvm::xxh3_64bits(llvm::join(arguments, "\n")));
  const std::string header = arguments.back() = stem + ".h", output = stem + ".pch";
  static std::mutex turn;
  static std::map<std::string, std::once_flag> attempts;
  std::unique_lock lock(turn);
  std::once_flag& attempt = attempts[stem];
  lock.unlock();
  std::call_once(attempt, [&] {
    if (llvm::sys::fs::exists(header)) return;
    std::ofstream(header) << includes;
    if (!precompile(request, arguments, output)) std::remove(output.c_str());
  });
  return llvm::sys::fs::exists(output) ? output : "";
}

}  // namespace

ViewFacts parse_view(const ViewRequest& request, const ViewReader& read) {
  const std::vector<std::string> arguments = clang_arguments(request);
  for (std::string precompiled = precompiled_start_of(request, arguments);; precompiled.clear()) {
    Parse parse{request, read, ErrorCollector(request), precompiled};
    const bool survived = run_parser<clang::ASTFrontendAction>(parse, arguments);
    if (!parse.finished && !precompiled.empty()) continue;
    if (!survived || (!parse.finished && parse.facts.errors.empty()))
      parse.facts.errors.push_back({{{}, survived ? "Clang could not start on it" : "the parser crashed"}});
    return std::move(parse.facts);
  }
}

}  // namespace check
