#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>

namespace check {

struct ConditionContext {
  llvm::function_ref<std::string(const std::string&)> expand;
  llvm::function_ref<bool(const std::string&)> exists;
};

// The value of an MSBuild Condition attribute; nothing if it is not understood.
std::optional<bool> evaluate_condition(const std::string& text, const ConditionContext& context);

// The length of the `$(...)`, `%(...)` or `@(...)` at the start of some text; 0 if there is none.
std::size_t reference_length(std::string_view text);

}  // namespace check
