#include "check/ast/conditionals.hpp"

#include <clang/Lex/Preprocessor.h>

#include "check/ast/words.hpp"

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
  if (!macro.starts_with("_") && !macro.starts_with("WIN") && !macro.ends_with("_MAX")) return asks;
  asks.device_pass = macro.starts_with("__CUDA_ARCH") && macro != "__CUDA_ARCH_LIST__";
  asks.gpu_target = asks.device_pass && macro != "__CUDA_ARCH__";
  asks.nvrtc = macro == "__CUDACC_RTC__";
  asks.nvcc = (macro.starts_with("__CUDACC") && !asks.nvrtc && !macro.starts_with("__CUDACC_VER")) ||
              macro == "__NVCC__" || macro == "__CUDA_ARCH_LIST__";
  asks.word_size = word_size.match(macro);
  asks.platform = asks.word_size || platform.match(macro);
  return asks;
}

// Words that change no type and no parameter. Many groups hold nothing else.
bool is_decoration(StringRef word) {
  return llvm::is_contained(
      {"host", "device", "global", "inline", "forceinline", "noinline", "always_inline", "attribute",
       "declspec", "dllimport", "dllexport", "restrict", "constexpr", "noreturn", "unused"},
      word.trim('_'));
}

class ConditionalWatcher : public clang::PPCallbacks {
 public:
  ConditionalWatcher(const Sources& sources, Conditionals& found) : sources_(sources), found_(found) {}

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
    if (!sources_.is_in_project(name.getLocation())) return;
    for (auto& [start, group] : open_) {
      const bool elsewhere = !sources_.manager().isWrittenInSameFile(start, name.getLocation());
      if (elsewhere && sources_.is_users(name.getLocation()))
        group.included_macros.push_back(name.getIdentifierInfo()->getName());
    }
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

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*end*/) override {
    if (sources_.is_users(range.getBegin())) found_.skipped.push_back(range);
  }

  void Endif(SourceLocation end, SourceLocation start) override {
    const auto open = open_.find(start);
    if (open == open_.end()) return;
    const char* first = sources_.manager().getCharacterData(start);
    while (*first != '#' && *first != '%') --first;
    const StringRef text(first, static_cast<std::size_t>(sources_.manager().getCharacterData(end) - first));
    read_group(text, {{start, end}, open->second.asks, sources_.is_users(start)},
               open->second.included_macros);
    open_.erase(open);
  }

 private:
  void read_condition(SourceLocation place, SourceLocation start) {
    if (!sources_.is_in_project(place)) return;
    const char* first = sources_.manager().getCharacterData(place);
    const char* last = first;
    while (*last != 0 && (*last != '\n' || last[-1] == '\\' || (last[-1] == '\r' && last[-2] == '\\')))
      ++last;
    const StringRef condition(first, static_cast<std::size_t>(last - first));
    Questions asks;
    const clang::SourceRange line(place, place.getLocWithOffset(static_cast<int>(condition.size())));
    if (line.fullyContains(expanded_.range)) asks = expanded_.asks;
    for (const RawToken& token : raw_tokens(condition)) {
      asks.add(questions_of(token.text));
      asks.add(derived_.lookup(token.text));
    }
    // How a library adapts to each platform is its own business.
    if (!sources_.is_users(place)) asks = {asks.device_pass, asks.gpu_target, asks.nvcc};
    if (asks.any()) open_[start].asks.add(asks);
  }

  void read_group(StringRef text, Conditional group, const std::vector<StringRef>& included_macros) {
    std::vector<StringRef> macros;
    StringRef previous;
    bool defines_values = false;
    for (const RawToken& token : raw_tokens(text)) {
      if (!token.is_word && !token.is_literal) continue;
      const StringRef word = token.text;
      group.asks.overlap |= word == "no_unique_address";
      if (token.directive.empty()) {
        group.words.insert(word);
        group.has_code = group.has_code || !is_decoration(word);
        group.chooses_namespace |= previous == "using" && word == "namespace" && group.is_users;
      } else if (word.data() == token.directive.data()) {
        group.has_else |= word.starts_with("el");
      } else if (token.directive == "include") {
        group.has_code = true;
        group.includes_own_header |= word.starts_with("\"");
      } else if (previous == "define" || previous == "undef") {
        macros.push_back(word);
      } else if (token.directive == "define" || token.directive == "pragma") {
        defines_values |= token.directive == "define" && !is_decoration(word);
        group.packs |= word == "pack" && previous.contains_insensitive("pragma");
      } else if (group.is_users) {
        group.asks.add(questions_of(word));  // in a condition that this view never reached
      }
      previous = word;
    }
    if (group.has_else && !included_macros.empty()) {
      llvm::append_range(macros, included_macros);
      defines_values = true;
    }
    for (const StringRef macro : macros) {
      derived_[macro].add(group.asks);
      if (defines_values) found_.macros[macro].add(group.asks);
    }
    if (defines_values || group.has_code || group.packs) found_.groups.push_back(std::move(group));
  }

  struct OpenGroup {
    Questions asks;
    std::vector<StringRef> included_macros;  // defined by the user's headers that it includes
  };

  const Sources& sources_;
  Conditionals& found_;
  Conditional expanded_;
  std::map<SourceLocation, OpenGroup> open_;
  llvm::StringMap<Questions> derived_;  // even an empty macro can steer a later condition
};

SourceLocation start_of(const Conditional& group) { return group.range.getBegin(); }

}  // namespace

// Locations are ordered as their offsets are, and no two files interleave.
void Conditionals::index() {
  std::ranges::stable_sort(groups, std::less(), start_of);
  const Conditional* open = nullptr;
  for (Conditional& group : groups) {
    while (open != nullptr && open->range.getEnd() < start_of(group)) open = open->outer;
    group.outer = std::exchange(open, &group);
  }
}

std::vector<const Conditional*> Conditionals::overlapping(clang::SourceRange range) const {
  std::vector<const Conditional*> found;
  auto next = std::ranges::lower_bound(groups, range.getBegin(), std::less(), start_of);
  for (const Conditional* around = next == groups.begin() ? nullptr : &next[-1]; around != nullptr;
       around = around->outer) {
    if (range.getBegin() <= around->range.getEnd()) found.push_back(around);
  }
  for (; next != groups.end() && start_of(*next) <= range.getEnd(); ++next) found.push_back(&*next);
  return found;
}

void watch_conditionals(clang::Preprocessor& preprocessor, const Sources& sources, Conditionals& found) {
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(sources, found));
}

}  // namespace check
