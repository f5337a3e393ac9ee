#include "check/input/msbuild_condition.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

#include "common/input_limits.hpp"

namespace check {
namespace {

using llvm::StringRef;

class ConditionReader {
 public:
  ConditionReader(StringRef text, const ConditionContext& context) : rest_(text), context_(context) {}

  std::optional<bool> read() {
    const bool value = rest_.trim().empty() || any(0);
    return understood_ && rest_.trim().empty() ? std::optional(value) : std::nullopt;
  }

 private:
  bool takes(StringRef word) {
    rest_ = rest_.ltrim();
    return rest_.consume_front_insensitive(word);
  }

  bool any(std::size_t levels) {
    bool value = all(levels);
    while (takes("or")) value = all(levels) || value;
    return value;
  }

  bool all(std::size_t levels) {
    bool value = term(levels);
    while (takes("and")) value = term(levels) && value;
    return value;
  }

  bool term(std::size_t levels) {
    common::require_nesting(levels);
    if (takes("!")) return !term(levels + 1);
    if (takes("(")) return closed(any(levels + 1));
    if (takes("exists") && takes("(")) return closed(context_.exists(operand()));
    if (takes("hastrailingslash") && takes("(")) {
      const std::string path = operand();
      return closed(path.ends_with('/') || path.ends_with('\\'));
    }
    const std::string left = operand();
    if (takes("==")) return StringRef(left).equals_insensitive(operand());
    if (takes("!=")) return !StringRef(left).equals_insensitive(operand());
    if (takes("<=")) return version(left) <= version(operand());
    if (takes(">=")) return version(left) >= version(operand());
    if (takes("<")) return version(left) < version(operand());
    if (takes(">")) return version(left) > version(operand());
    understood_ &= StringRef(left).equals_insensitive("true") || StringRef(left).equals_insensitive("false");
    return StringRef(left).equals_insensitive("true");
  }

  bool closed(bool value) {
    understood_ &= takes(")");
    return value;
  }

  llvm::VersionTuple version(const std::string& text) {
    llvm::VersionTuple number;
    understood_ &= !number.tryParse(text);
    return number;
  }

  std::string operand() {
    const bool quoted = takes("'");
    std::size_t length = 0;
    while (length < rest_.size()) {
      const std::size_t reference = reference_length(rest_.drop_front(length));
      const char c = rest_[length];
      if (reference == 0 && (quoted ? c == '\'' : !llvm::isAlnum(c) && c != '.' && c != '_')) break;
      length += std::max<std::size_t>(reference, 1);
    }
    const std::string text = rest_.take_front(length).str();
    rest_ = rest_.drop_front(length);
    understood_ &= !quoted || rest_.consume_front("'");
    return context_.expand(text);
  }

  StringRef rest_;
  const ConditionContext& context_;
  bool understood_ = true;
};

}  // namespace

std::optional<bool> evaluate_condition(const std::string& text, const ConditionContext& context) {
  return ConditionReader(text, context).read();
}

std::size_t reference_length(std::string_view text) {
  if (text.size() < 2 || !StringRef("$%@").contains(text[0]) || text[1] != '(') return 0;
  int depth = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    depth += int(text[i] == '(') - int(text[i] == ')');
    if (depth == 0) return i + 1;
    common::require_nesting(depth);
  }
  return 0;
}

}  // namespace check
