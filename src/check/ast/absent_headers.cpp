#include "check/ast/absent_headers.hpp"

#include <llvm/Support/Regex.h>

namespace check {
namespace {

class AbsentHeaders : public clang::PPCallbacks {
 public:
  explicit AbsentHeaders(bool on_windows) : on_windows_(on_windows) {}

  bool FileNotFound(llvm::StringRef name) override {
    static const llvm::Regex toolkit(
        "^(cuda_(texture|surface)_types\\.h|(texture_fetch|surface)_functions\\.h(pp)?|"
        "sm_1[0-3]_[a-z_]+\\.h|(math|device)_functions(\\.hpp|_decls\\.h)|math_functions_dbl_ptx3\\.h)$");
    static const llvm::Regex microsoft(
        "^(x(memory0?|utility|string|stddef|hash|tree|functional|iosbase|locale|tr1common)|yvals(_core)?\\.h|"
        "vcruntime(_[a-z]+)?\\.h|corecrt_[a-z_]+\\.h|codeanalysis[/\\\\][a-z]+\\.h|cppcorecheck[/"
        "\\\\]warnings\\.h)$",
        llvm::Regex::IgnoreCase);
    // Each use of what these declare is a parse error, which is judged like any other.
    static const llvm::Regex unmodelled(
        "^(ppl(tasks)?\\.h|concrt\\.h|concurrent_[a-z_]+\\.h|atl[a-z]+\\.h|hash_(map|set))$",
        llvm::Regex::IgnoreCase);
    return toolkit.match(name) || (on_windows_ && (microsoft.match(name) || unmodelled.match(name)));
  }

 private:
  bool on_windows_;
};

}  // namespace

void forgive_absent_headers(clang::Preprocessor& preprocessor, bool on_windows) {
  preprocessor.addPPCallbacks(std::make_unique<AbsentHeaders>(on_windows));
}

}  // namespace check
