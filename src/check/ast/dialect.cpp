#include "check/ast/dialect.hpp"

#include "check/ast/words.hpp"

namespace check {
namespace {

using llvm::StringRef;
namespace tok = clang::tok;

bool may_need_respelling(StringRef source) {
  for (std::size_t at = source.find("<<"); at != StringRef::npos; at = source.find("<<", at + 2)) {
    if (source.drop_front(at + 2).ltrim().starts_with("<")) return true;
  }
  return llvm::any_of(std::array{"unroll", " #pragma", "\t#pragma", "alignas", "__noinline__", "asm"},
                      [&](StringRef word) { return source.contains(word); });
}

class Respeller {
 public:
  explicit Respeller(StringRef source) : text_(source), tokens_(raw_tokens(source)) {}

  std::string run() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const StringRef word = tokens_[i].text;
      const StringRef before = spelling(i - 1);
      if (word == "<<" && spelling(i + 1) == "<" && before != "operator") respell_launch(i);
      if (word == "#" && spelling(i + 1) == "pragma") drop_pragma(i);
      if (word == "alignas" && before == "]" && spelling(i - 2) != "]") text_[tokens_[i].offset] = '$';
      // A keyword to nvcc, and an attribute's name to libstdc++.
      if (word == "__noinline__" &&
          !llvm::is_contained({"(", ",", "::", "define", "undef", "ifdef", "ifndef", "defined"}, before))
        blank(i);
      if (word.starts_with("\"") && spelling(i + 1) == "(") respell_operand(i);
    }
    return std::move(text_);
  }

 private:
  StringRef spelling(std::size_t index) const { return index < tokens_.size() ? tokens_[index].text : ""; }

  void blank(std::size_t index) {
    text_.replace(tokens_[index].offset, spelling(index).size(), spelling(index).size(), ' ');
  }

  // Visual Studio formats a launch as `k << <1, 32 >> > ()`.
  void respell_launch(std::size_t start) {
    std::size_t brackets = 0;
    std::size_t angles = 0;
    for (std::size_t i = start + 2; i < tokens_.size() && spelling(i) != ";"; ++i) {
      // Clang takes no braces in `k<<<{2, 2}, 32>>>()`. In parentheses, the sizes are a comma expression.
      if (brackets == 0 && spelling(i) == "{" && (i == start + 2 || spelling(i - 1) == ",")) {
        text_[tokens_[i].offset] = '(';
        if (const std::size_t end = text_.find('}', tokens_[i].offset); end != std::string::npos)
          text_[end] = ')';
      }
      brackets += static_cast<std::size_t>(int(tokens_[i].opens()) - int(tokens_[i].closes()));
      if (brackets != 0) continue;
      if (spelling(i) == "<") ++angles;
      std::vector<std::size_t> closers;
      for (; spelling(i) == ">" || spelling(i) == ">>"; ++i) {
        for (std::size_t k = 0; k < spelling(i).size(); ++k) closers.push_back(tokens_[i].offset + k);
      }
      if (closers.empty()) continue;
      --i;
      if (closers.size() < 3 || closers.size() <= angles) {
        angles -= std::min(angles, closers.size());
        continue;
      }
      blank(start);
      blank(start + 1);
      text_[tokens_[start].offset + 1] = '$';
      for (const std::size_t offset : llvm::ArrayRef(closers).take_back(3)) text_[offset] = ' ';
      text_.replace(closers[closers.size() - 2], 2, "$_");
      return;
    }
  }

  // nvcc takes a #pragma out of a macro, and only warns of an `unroll` that is misplaced or has an odd count.
  void drop_pragma(std::size_t hash) {
    const StringRef name = spelling(hash + 2);
    const bool in_macro = !tokens_[hash].starts_line && !name.empty() && llvm::isAlpha(name.front());
    if (name != "unroll" && !in_macro) return;
    for (std::size_t i = hash; i < tokens_.size() && (i == hash || !tokens_[i].starts_line); ++i) blank(i);
  }

  // Unlike the first operand in `#define INPUTS(x) "r"(x)`.
  bool follows_operand(std::size_t index) const {
    std::size_t open = index - 1;
    for (int depth = 1; depth != 0 && open-- != 0;)
      depth += int(tokens_[open].closes()) - int(tokens_[open].opens());
    return spelling(open - 1).starts_with("\"") && tokens_[index].directive == tokens_[open].directive;
  }

  // An operand of an asm statement, such as `"=f"(x)`.
  void respell_operand(std::size_t index) {
    const RawToken& literal = tokens_[index];
    const StringRef kind = literal.text.trim("\"").ltrim("=+");
    if (kind.size() != 1 || !StringRef("rnhlfdqC").contains(kind)) return;
    // The host has other kinds of register, and an error in each instantiation would cost more than the
    // parse.
    if (kind != "n") text_[literal.offset + literal.text.size() - 2] = 'r';
    // nvcc needs no comma between operands. Where there is no room for one, a macro stands for it and the
    // constraint.
    if (spelling(index - 1) != ")" || !follows_operand(index)) return;
    if (llvm::is_contained({' ', '\t'}, text_[literal.offset - 1])) {
      text_[literal.offset - 1] = ',';
    } else if (literal.text.size() == 3) {
      text_.replace(literal.offset, 3, "$in");
    }
  }

  std::string text_;
  std::vector<RawToken> tokens_;
};

// Clang's lexer makes a launch's tokens only for its own dialect, but its parser takes them in any.
class LaunchTokens : public clang::PPCallbacks {
 public:
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* macro) override {
    const StringRef text = name.getIdentifierInfo()->getName();
    if ((text != "$" && text != "$_") || macro->getMacroInfo()->getNumTokens() != 1) return;
    const_cast<clang::Token&>(macro->getMacroInfo()->getReplacementToken(0))
        .setKind(text == "$" ? clang::tok::lesslessless : clang::tok::greatergreatergreater);
  }
};

// Changes the kind of a token that nvcc takes where Clang does not. It sees the tokens after macros are
// expanded.
class TokenRetyper {
 public:
  TokenRetyper(clang::Preprocessor& preprocessor, const Sources& sources)
      : preprocessor_(preprocessor), sources_(sources) {}

  void operator()(const clang::Token& token) {
    const tok::TokenKind kind = kind_for(token);
    if (kind != token.getKind()) retype(const_cast<clang::Token&>(token), kind);
    // A name that follows one of these is a type's, and not the one being declared.
    after_type_name_ =
        token.is(tok::identifier) &&
        (is_from_prelude(before_) ||
         before_.isOneOf(tok::kw_static, tok::kw_extern, tok::coloncolon, tok::semi, tok::l_brace));
    before_ = token;
  }

 private:
  bool is_from_prelude(const clang::Token& token) const {
    return token.getLocation().isMacroID() &&
           sources_.origin(sources_.manager().getSpellingLoc(token.getLocation())) == Origin::standard;
  }

  // nvcc takes alignas anywhere among a declaration's specifiers, as Clang does C's _Alignas.
  bool follows_specifier() const {
    return (before_.is(tok::r_paren) && is_from_prelude(before_)) || after_type_name_ ||
           before_.isOneOf(tok::kw_static, tok::kw_extern, tok::kw_const, tok::kw_constexpr, tok::kw_volatile,
                           tok::kw_inline, tok::kw_char, tok::kw_short, tok::kw_int, tok::kw_long,
                           tok::kw_unsigned, tok::kw_bool, tok::kw_float, tok::kw_double);
  }

  tok::TokenKind kind_for(const clang::Token& token) {
    // After a lambda's captures C++ takes only a standard attribute. Token for token, the prelude's
    // `__attribute((, annotate("...")))` becomes `[[clang::annotate("...")]]`.
    static constexpr std::array standard_attribute{
        tok::l_square, tok::l_square,       tok::identifier, tok::coloncolon, tok::identifier,
        tok::l_paren,  tok::string_literal, tok::r_paren,    tok::r_square,   tok::r_square};
    if (token.is(tok::kw___attribute) && before_.is(tok::r_square) &&
        token.getIdentifierInfo()->getName() == "__attribute" && is_from_prelude(token))
      pending_ = standard_attribute;
    if (!pending_.empty()) return std::exchange(pending_, pending_.drop_front()).front();
    return token.is(tok::kw_alignas) && follows_specifier() ? tok::kw__Alignas : token.getKind();
  }

  void retype(clang::Token& token, tok::TokenKind kind) {
    // While the parser tries one reading of the code, it keeps copies of the tokens for the next.
    const bool has_copy = preprocessor_.isBacktrackEnabled() && preprocessor_.IsPreviousCachedToken(token);
    token.setKind(kind);
    if (kind != tok::kw__Alignas)
      token.setIdentifierInfo(kind == tok::identifier ? preprocessor_.getIdentifierInfo("clang") : nullptr);
    if (has_copy) preprocessor_.ReplacePreviousCachedToken(token);
  }

  clang::Preprocessor& preprocessor_;
  const Sources& sources_;
  clang::Token before_{};
  bool after_type_name_ = false;
  llvm::ArrayRef<tok::TokenKind> pending_;
};

}  // namespace

std::optional<std::string> respell(StringRef source) {
  return may_need_respelling(source) ? std::optional(Respeller(source).run()) : std::nullopt;
}

std::optional<std::string> without_gnu_layout_attributes(StringRef source) {
  std::optional<std::string> text;
  for (const char* attribute : {"gnu::aligned", "gnu::packed"}) {
    for (std::size_t at = source.find(attribute); at != StringRef::npos;
         at = source.find(attribute, at + 1)) {
      if (!text) text = source.str();
      text->replace(at, 3, "any");
    }
  }
  return text;
}

void accept_nvcc_tokens(clang::Preprocessor& preprocessor, const Sources& sources) {
  preprocessor.addPPCallbacks(std::make_unique<LaunchTokens>());
  preprocessor.setTokenWatcher(TokenRetyper(preprocessor, sources));
}

}  // namespace check
