#include "check/frontend/conditionals.hpp"

#include <clang/Lex/Preprocessor.h>

namespace check {
namespace {

using clang::SourceLocation;
using llvm::StringRef;

// Calls `visit` with each identifier, keyword and literal of `text`, and whether a directive starts with it.
template <class Visit>
void for_each_word(StringRef text, const clang::LangOptions& language, Visit visit) {
  const std::string copy = text.str();
  clang::Lexer lexer({}, language, copy.data(), copy.data(), copy.data() + copy.size());
  bool after_hash = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    if (token.is(clang::tok::raw_identifier))
      visit(token.getRawIdentifier(), after_hash, token.isAtStartOfLine());
    if (token.isLiteral()) visit("0", false, token.isAtStartOfLine());
    after_hash = token.is(clang::tok::hash) && token.isAtStartOfLine();
  }
}

Questions questions_of(StringRef macro) {
  static const llvm::Regex word_size(
      "^(_WIN64|_M_IX86|_M_X64|_M_AMD64|__x86_64__|__i386__|__amd64__|"
      "__SIZEOF_POINTER__|U?INTPTR_MAX|SIZE_MAX)$");
  static const llvm::Regex platform(
      "^(_?_?WIN(32|64)_?_?|_MSC_.*|_MSVC_.*|__GNU[CG]__|__clang__|__linux_?_?|"
      "__unix_?_?|_?_LP64_?_?|__SIZEOF_.*)$");
  Questions asks;
  asks.device_pass = macro.starts_with("__CUDA_ARCH") && macro != "__CUDA_ARCH_LIST__";
  asks.gpu_target = asks.device_pass && macro != "__CUDA_ARCH__";
  asks.nvcc = macro.starts_with("__CUDACC") || macro == "__NVCC__" || macro == "__CUDA_ARCH_LIST__";
  asks.word_size = word_size.match(macro);
  asks.platform = asks.word_size || platform.match(macro);
  return asks;
}

class ConditionalWatcher : public clang::PPCallbacks {
 public:
  ConditionalWatcher(clang::Preprocessor& preprocessor, const Sources& sources,
                     std::vector<Conditional>& found)
      : language_(preprocessor.getLangOpts()), sources_(sources), found_(found) {}

  void If(SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind /*value*/) override {
    read_condition(place, place);
  }
  void Elif(SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind /*value*/,
            SourceLocation start) override {
    read_condition(place, start);
  }
  void Ifdef(SourceLocation place, const clang::Token& /*name*/,
             const clang::MacroDefinition& /*macro*/) override {
    read_condition(place, place);
  }
  void Ifndef(SourceLocation place, const clang::Token& /*name*/,
              const clang::MacroDefinition& /*macro*/) override {
    read_condition(place, place);
  }

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange range, const clang::MacroArgs* /*arguments*/) override {
    const StringRef name = token.getIdentifierInfo()->getName();
    const bool gpu = name == "__CUDA_ARCH__" || name == "NV_IF_TARGET" || name == "NV_IF_ELSE_TARGET" ||
                     name == "NV_DISPATCH_TARGET";
    if ((!gpu && name != "_MSC_VER") || !sources_.is_users(range.getBegin())) return;
    found_.push_back({sources_.manager().getExpansionLoc(range.getBegin()),
                      {.device_pass = gpu, .gpu_target = gpu, .msvc_version = !gpu}});
  }

  void Endif(SourceLocation end, SourceLocation start) override {
    const auto open = open_.find(start);
    if (open == open_.end()) return;
    const char* first = sources_.manager().getCharacterData(start);
    const StringRef group(first, static_cast<std::size_t>(sources_.manager().getCharacterData(end) - first));
    // The text starts at the word after one #, and ends with another.
    if (read_group("#" + group.str(), open->second)) found_.push_back({start, open->second});
    open_.erase(open);
  }

 private:
  void read_condition(SourceLocation place, SourceLocation start) {
    if (!sources_.is_users(place)) return;
    const char* first = sources_.manager().getCharacterData(place);
    const char* last = first;
    while (*last != 0 && (*last != '\n' || last[-1] == '\\' || (last[-1] == '\r' && last[-2] == '\\')))
      ++last;
    Questions asks;
    for_each_word({first, static_cast<std::size_t>(last - first)}, language_,
                  [&](StringRef word, bool, bool) {
                    asks.add(questions_of(word));
                    asks.add(derived_.lookup(word));
                  });
    if (asks.any()) open_[start].add(asks);
  }

  // Notes the macros that a group defines, and says whether it could change a type or a signature. The many
  // groups that only spell __host__ __device__ or dllexport cannot.
  bool read_group(StringRef group, Questions& asks) {
    static const llvm::Regex decoration(
        "^(__host__|__device__|_*(force|no)?inline_*|always_inline|__attribute__|__declspec|dll(im|ex)port|"
        "__restrict_*|static|constexpr|noreturn|unused|_Pragma|__pragma|unroll|warning|push|pop|disable|GCC|"
        "diagnostic|ignored|nv_exec_check_disable|visibility|0)$");
    bool matters = false;
    StringRef directive;
    bool at_macro_name = false;
    for_each_word(group, language_, [&](StringRef word, bool starts_directive, bool starts_line) {
      if (starts_directive) {
        directive = word;
        at_macro_name = word == "define" || word == "undef";
        matters = matters || word == "include" || word == "error";
      } else if (std::exchange(at_macro_name, false)) {
        derived_[word].add(asks);
        matters = matters || word.contains_insensitive("align") || word.contains_insensitive("pack");
      } else if (starts_line || directive.empty()) {
        directive = {};
        matters = matters || word == "0" || word == "static" || !decoration.match(word);
      } else if (directive == "define") {
        matters = matters || word == "0" || !decoration.match(word);
      } else if (directive == "pragma") {
        matters = matters || word == "pack";
      } else {
        asks.add(questions_of(word));  // in a condition that this view never reached
      }
    });
    return matters;
  }

  const clang::LangOptions& language_;
  const Sources& sources_;
  std::vector<Conditional>& found_;
  std::map<SourceLocation, Questions> open_;
  llvm::StringMap<Questions> derived_;
};

}  // namespace

void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources,
                        std::vector<Conditional>& found) {
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(preprocessor, sources, found));
}

}  // namespace check
