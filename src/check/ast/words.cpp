#include "check/ast/words.hpp"

#include "check/ast/clang_ast.hpp"

namespace check {
namespace {

using llvm::StringRef;

// One member of a class, told by its words alone, since it may stand in a branch that was not compiled.
class MemberText {
 public:
  // Takes a token outside any bracket. `after` is the source text that follows it.
  void add(const RawToken& token, StringRef after) {
    const StringRef word = token.text;
    is_virtual_ |= word == "virtual";
    takes_no_space_ |=
        llvm::is_contained({"using", "typedef", "static", "friend", "static_assert", "template"}, word);
    // A constructor's `a{1}, b{2} {}` ends in what looks like further members.
    is_function_ |= word == "operator" || (previous_.empty() && (word == "," || word == "{"));
    is_function_ |= word == "(" && !has_initializer_ && names_function(previous_) && !after.starts_with("*");
    has_initializer_ |= word == "=" || word == "[";
    defines_type_ |= token.is_word && llvm::is_contained({"struct", "class", "union", "enum"}, previous_);
    previous_ = word;
  }
  bool ends_with(StringRef word) const { return word == ";" || (word == "}" && is_function_); }
  bool may_hold_data(StringRef word_before_end) const {
    return is_virtual_ || !(takes_no_space_ || is_function_ || (defines_type_ && word_before_end == "}"));
  }

 private:
  static bool names_function(StringRef word) {
    return llvm::any_of(word, llvm::isLower) && !may_align(word) &&
           !llvm::is_contained({"decltype", "sizeof", "__attribute__", "__declspec"}, word);
  }

  StringRef previous_;
  bool is_virtual_ = false;
  bool takes_no_space_ = false;
  bool is_function_ = false;
  bool has_initializer_ = false;
  bool defines_type_ = false;
};

}  // namespace

std::vector<RawToken> raw_tokens(StringRef text) {
  static const clang::LangOptions language = [] {
    clang::LangOptions options;
    options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.LineComment = true;
    return options;
  }();
  const std::string copy = text.str();  // the lexer needs a terminator
  clang::Lexer lexer({}, language, copy.data(), copy.data(), copy.data() + copy.size());
  std::vector<RawToken> tokens;
  tokens.reserve(text.size() / 4);
  StringRef directive;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const auto end = static_cast<std::size_t>(lexer.getBufferLocation() - copy.data());
    // A token takes in a line continuation that stands right before it.
    const StringRef spelling = text.slice(end - token.getLength(), end).ltrim("\\\r\n");
    if (token.isAtStartOfLine())
      directive =
          token.is(clang::tok::hash) ? text.drop_front(end).ltrim(" \t").take_while(llvm::isAlpha) : "";
    tokens.push_back({spelling, end - spelling.size(), token.isAtStartOfLine(),
                      token.is(clang::tok::raw_identifier), token.isLiteral(), directive});
  }
  return tokens;
}

bool may_align(StringRef word) {
  const bool is_request = word == "alignas" || word == "_Alignas" || word.trim('_') == "align" ||
                          word.trim('_') == "aligned" || word.trim('_') == "vector_size";
  return is_request || word.contains("ALIGN") ||
         (word.consume_front("__m") && !word.empty() && llvm::isDigit(word.front()));
}

std::vector<StringRef> data_declarations(StringRef definition) {
  std::vector<StringRef> pieces;
  MemberText member;
  std::optional<std::size_t> start = 0;
  StringRef before;
  int depth = -1;  // 0 between the class's braces
  for (const RawToken& token : raw_tokens(definition)) {
    if (!token.directive.empty()) continue;
    const std::size_t end = token.offset + token.text.size();
    if (!start) start = token.offset;
    if (depth < 0) {
      if (token.text != "{") continue;
      pieces.push_back(definition.slice(*std::exchange(start, {}), end));
      depth = 0;
      continue;
    }
    if (depth == 0) member.add(token, definition.drop_front(end));
    depth += int(token.opens()) - int(token.closes());
    if (depth == 0 && member.ends_with(token.text)) {
      if (member.may_hold_data(before) && *start != token.offset)
        pieces.push_back(definition.slice(*start, end));
      member = {};
      start.reset();
    }
    before = token.text;
  }
  if (start) pieces.push_back(definition.drop_front(*start));
  return pieces;
}

}  // namespace check
