#include "check/ast/conditionals.hpp"

#include <clang/Lex/Preprocessor.h>

namespace check {
namespace {

using clang::SourceLocation;
using llvm::StringRef;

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

// Words that change no type and no parameter. Many groups hold nothing else.
bool is_decoration(StringRef word) {
  static const llvm::Regex decoration(
      "^(__host__|__device__|_*(force|no)?inline_*|always_inline|__attribute__|"
      "__declspec|dll(im|ex)port|__restrict_*|constexpr|noreturn|unused)$");
  return decoration.match(word);
}

class ConditionalWatcher : public clang::PPCallbacks {
 public:
  ConditionalWatcher(clang::Preprocessor& preprocessor, const Sources& sources, Conditionals& found)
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

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* macro) override {
    if (!sources_.is_users(name.getLocation())) return;
    for (const clang::Token& token : macro->getMacroInfo()->tokens()) {
      if (token.isNot(clang::tok::identifier) ||
          macro->getMacroInfo()->getParameterNum(token.getIdentifierInfo()) >= 0)
        continue;
      found_.mentioned[name.getIdentifierInfo()->getName()].push_back(token.getIdentifierInfo()->getName());
    }
  }

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange range, const clang::MacroArgs* /*arguments*/) override {
    const StringRef name = token.getIdentifierInfo()->getName();
    if (name.front() != '_' && name.front() != 'N') return;
    const bool gpu = name == "__CUDA_ARCH__" || name == "NV_IF_TARGET" || name == "NV_IF_ELSE_TARGET" ||
                     name == "NV_DISPATCH_TARGET";
    if ((!gpu && name != "_MSC_VER") || !sources_.is_users(range.getBegin())) return;
    const Questions asks{.device_pass = gpu, .gpu_target = gpu, .msvc_version = !gpu};
    // In a condition, this comes just before the callback for its #if.
    expanded_ = {sources_.manager().getExpansionLoc(range.getBegin()), asks};
    if (gpu) found_.groups.push_back(expanded_);
  }

  void Endif(SourceLocation end, SourceLocation start) override {
    const auto open = open_.find(start);
    if (open == open_.end()) return;
    const char* first = sources_.manager().getCharacterData(start);
    const StringRef text(first, static_cast<std::size_t>(sources_.manager().getCharacterData(end) - first));
    read_group("#" + text.str(), {{start, end}, open->second});
    open_.erase(open);
  }

 private:
  void read_condition(SourceLocation place, SourceLocation start) {
    if (!sources_.is_users(place)) return;
    const char* first = sources_.manager().getCharacterData(place);
    const char* last = first;
    while (*last != 0 && (*last != '\n' || last[-1] == '\\' || (last[-1] == '\r' && last[-2] == '\\')))
      ++last;
    const StringRef condition(first, static_cast<std::size_t>(last - first));
    Questions asks;
    const clang::SourceRange line(place, place.getLocWithOffset(static_cast<int>(condition.size())));
    if (line.fullyContains(expanded_.range)) asks = expanded_.asks;
    for_each_word(condition, language_, [&](const Word& word) {
      asks.add(questions_of(word.text));
      asks.add(derived_.lookup(word.text));
    });
    if (asks.any()) open_[start].add(asks);
  }

  void read_group(const std::string& text, Conditional group) {
    std::vector<std::string> macros;
    std::string directive;
    std::string previous;
    bool defines_values = false;
    bool includes = false;

    for_each_word(text, language_, [&](const Word& word) {
      if (word.starts_line) directive.clear();
      if (word.is_directive) {
        directive = word.text;
        includes |= directive == "include";
        group.has_else |= word.text.starts_with("el");
      } else if (directive.empty()) {
        group.words.insert(word.text.str());
        group.has_code = group.has_code || !is_decoration(word.text);
        group.reaches_all |= previous == "using" && word.text == "namespace";
      } else if (previous == "define" || previous == "undef") {
        macros.push_back(word.text.str());
      } else if (directive == "define") {
        defines_values |= !is_decoration(word.text);
        group.reaches_all |= word.text == "pack";
      } else if (directive == "pragma") {
        group.reaches_all |= word.text == "pack";
      } else {
        group.asks.add(questions_of(word.text));  // in a condition that this view never reached
      }
      previous = word.text;
    });
    group.has_code |= includes;
    group.reaches_all |= includes && group.has_else;
    for (const std::string& macro : macros) {
      derived_[macro].add(group.asks);
      if (defines_values) found_.macros[macro].add(group.asks);
    }
    if (defines_values || group.has_code || group.reaches_all) found_.groups.push_back(group);
  }

  const clang::LangOptions& language_;
  const Sources& sources_;
  Conditionals& found_;
  Conditional expanded_;
  std::map<SourceLocation, Questions> open_;
  llvm::StringMap<Questions> derived_;  // even an empty macro can steer a later condition
};

}  // namespace

void for_each_word(StringRef text, const clang::LangOptions& language,
                   llvm::function_ref<void(const Word&)> visit) {
  const std::string copy = text.str();  // the lexer needs a terminator
  clang::Lexer lexer({}, language, copy.data(), copy.data(), copy.data() + copy.size());
  bool after_hash = false;
  bool starts_line = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    starts_line |= token.isAtStartOfLine();
    if (token.is(clang::tok::raw_identifier) || token.isLiteral()) {
      visit({token.isLiteral() ? "0" : token.getRawIdentifier(), std::exchange(starts_line, false),
             after_hash});
    }
    after_hash = token.is(clang::tok::hash) && token.isAtStartOfLine();
  }
}

void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources, Conditionals& found) {
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(preprocessor, sources, found));
}

}  // namespace check
