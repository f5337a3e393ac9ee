#include "check/ast/persona.hpp"

#include <clang/Lex/Preprocessor.h>

namespace check {
namespace {

class Personas : public clang::PPCallbacks {
 public:
  Personas(clang::Preprocessor& preprocessor, const Sources& sources, const ViewRequest& request)
      : preprocessor_(preprocessor), sources_(sources), request_(request) {}

  void FileChanged(clang::SourceLocation place, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/) override {
    if (reason != EnterFile && reason != ExitFile) return;
    const llvm::StringRef file = sources_.manager().getFilename(place);
    if (macros_.empty()) {
      // The macros exist once the command line has been read.
      if (file.empty() || find(std::string(user_macro_prefix) + trigger()) == nullptr) return;
      remember_macros();
    }
    // This header decides whether float4 is aligned, which on 32-bit MSVC it is not.
    const Origin origin =
        file.ends_with("host_defines.h") && !request_.view.nvrtc ? Origin::user : sources_.origin(place);
    for (const Macro& macro : macros_) {
      clang::MacroInfo* for_library =
          origin == Origin::standard ? macro.for_standard_library : macro.for_other_libraries;
      set(macro.name, origin == Origin::user ? macro.for_user : for_library, place);
    }
    // MSVC's leniency, such as for an empty __VA_ARGS__ or a missing typename, would break the borrowed
    // library.
    if (request_.view.on_windows() && !request_.toolchain.mingw.empty()) {
      auto& language = const_cast<clang::LangOptions&>(preprocessor_.getLangOpts());
      language.MSVCCompat = sources_.is_in_project(place);
      language.MSCompatibilityVersion = Msvc::current_version * 100000;
    }
    // windows.h defines min and max, and portable code defines __attribute__ away. Microsoft's library can
    // bear that, and the borrowed one cannot.
    for (auto& [name, hidden] : windows_macros_) {
      if (origin != Origin::user && find(name) != nullptr) {
        hidden = find(name);
        set(preprocessor_.getIdentifierInfo(name), nullptr, place);
      } else if (origin == Origin::user && hidden != nullptr) {
        set(preprocessor_.getIdentifierInfo(name), std::exchange(hidden, nullptr), place);
      }
    }
  }

 private:
  struct Macro {
    clang::IdentifierInfo* name;
    clang::MacroInfo* for_user;
    clang::MacroInfo* for_standard_library;
    clang::MacroInfo* for_other_libraries;
  };

  const char* trigger() const {
    if (request_.view.nvrtc) return "__CUDACC_RTC__";
    return request_.view.on_windows() ? "_MSC_VER" : "__CUDA_ARCH__";
  }

  clang::MacroInfo* find(const std::string& name) {
    return preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
  }

  void remember(const std::string& name, bool hide_from_libraries = false) {
    macros_.push_back({preprocessor_.getIdentifierInfo(name), find(user_macro_prefix + name), find(name),
                       hide_from_libraries ? nullptr : find(name)});
  }

  void remember_macros() {
    if (request_.view.library_target) remember("__CUDA_ARCH__");
    if (request_.view.nvrtc) remember("__CUDACC_RTC__");
    if (!request_.view.on_windows()) return;
    remember("_MSC_VER", find("__MINGW32__") != nullptr);
    for (const char* name : {"__GNUC__", "__GNUG__", "__clang__", "__llvm__", "__MINGW32__", "__MINGW64__",
                             "__x86_64__", "__amd64__", "__i386__", "__SIZEOF_INT128__"}) {
      remember(name);
    }
  }

  void set(clang::IdentifierInfo* name, clang::MacroInfo* value, clang::SourceLocation place) {
    if (preprocessor_.getMacroInfo(name) == value) return;
    if (value != nullptr) {
      preprocessor_.appendDefMacroDirective(name, value, place);
    } else {
      auto* storage = preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
      preprocessor_.appendMacroDirective(name, std::construct_at(storage, place));
    }
  }

  clang::Preprocessor& preprocessor_;
  const Sources& sources_;
  const ViewRequest& request_;
  std::vector<Macro> macros_;
  std::map<std::string, clang::MacroInfo*> windows_macros_{
      {"min", nullptr}, {"max", nullptr}, {"__attribute__", nullptr}};
};

}  // namespace

void install_personas(clang::Preprocessor& preprocessor, const Sources& sources, const ViewRequest& request) {
  if (!request.view.on_windows() && !request.view.library_target && !request.view.nvrtc) return;
  preprocessor.addPPCallbacks(std::make_unique<Personas>(preprocessor, sources, request));
}

}  // namespace check
