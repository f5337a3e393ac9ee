#include "analysis/access/arguments.hpp"

#include <algorithm>
#include <set>

namespace coalesce {

std::uint64_t Argument::value_in(const Launch& launch) const {
  if (parameter >= launch.arguments.size() || offset + size > launch.arguments[parameter].size()) return 0;
  std::uint64_t value = 0;
  for (std::uint64_t at = std::min<std::uint64_t>(size, sizeof value); at-- > 0;)
    value = value << 8U | launch.arguments[parameter][offset + at];
  return value;
}

std::map<std::string, Argument, std::less<>> arguments_of(const Evidence& evidence,
                                                          const SourceLocation& line_of_kernel) {
  const Types& types = evidence.recording.types;
  const auto& bytes = evidence.profile.launch.arguments;
  const auto names = FunctionText(evidence.recording.source_lines, line_of_kernel).kernel_parameters();
  std::map<std::string, Argument, std::less<>> arguments;
  for (std::size_t i = 0; i < names.size() && names.size() == bytes.size(); ++i) {
    const Type* type =
        i < evidence.kernel.parameters.size() ? &types[evidence.kernel.parameters[i]] : nullptr;
    if (type == nullptr || type->kind != TypeKind::structure) {
      arguments[std::string(names[i])] = {i, 0, bytes[i].size()};
      continue;
    }
    for (const Field& field : type->fields)
      arguments.emplace(field.name, Argument{i, field.offset, types[field.type].size});
  }
  return arguments;
}

bool has_few_values(const Kernel& kernel, const Argument& argument) {
  constexpr std::size_t most_values = 3;
  std::set<std::uint64_t> values;
  for (const AccessProfile& profile : kernel.profiles) values.insert(argument.value_in(profile.launch));
  return values.size() == 1 || (values.size() <= most_values &&
                                std::ranges::none_of(kernel.groups, &LaunchGroup::has_mixed_arguments) &&
                                kernel.groups.size() <= kernel.profiles.size());
}

}  // namespace coalesce
