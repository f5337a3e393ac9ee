#include "analysis/results/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <regex>
#include <set>

#include "analysis/results/origin.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

constexpr std::size_t longest_arguments = 40;  // of a template, for a label to show them

std::string clipped(const std::string& text, std::size_t width) {
  return text.size() <= width
             ? text
             : text.substr(0, width / 2 - 1) + ".." + text.substr(text.size() - (width - width / 2 - 1));
}

std::optional<SourceLocation> line_in_kernel(const Kernel& kernel) {
  for (const AccessProfile& profile : kernel.profiles) {
    for (const Instruction& instruction : profile.global()) {
      if (auto line = user_line(instruction.source); line && !is_library_file(line->file)) return line;
    }
  }
  return std::nullopt;
}

std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  for (const char c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// "__main__::scale[abi:v1][abi:cw51...](Array<float, 1, C, mutable, aligned>)" without what Numba added.
std::string python_name(const std::string& demangled) {
  // The repeats are bounded, since the matcher recurses on each character.
  static const std::regex added(R"(^cudapy::|\[abi:\w{0,1000}\]|(\$|_24)\d{1,20}(?=\()|, mutable|, aligned)");
  return std::regex_replace(demangled, added, "");
}

KernelNames first_names(const Kernel& kernel) {
  KernelNames names{.name = demangle(kernel.symbol)};
  if (is_numba_symbol(kernel.symbol)) names.name = python_name(names.name);
  const Signature signature = split_signature(names.name);
  names.label = signature.function.empty() ? names.name : signature.function;
  names.identity = signature.scope + signature.function;
  // CUTLASS names every kernel alike, and the operation is its template argument.
  if (signature.scope == "cutlass::" && !signature.template_arguments.empty()) {
    names.label = std::ranges::max(words_of(signature.template_arguments), {}, &std::string::size);
  }
  const auto lambda = users_lambda(names.name);
  const bool is_librarys = is_library_kernel(names.name);
  // A launcher takes the lambda as a parameter. PyTorch's kernels take its own, which tell a user nothing.
  const bool is_launcher = lambda && origin_of(kernel).library.empty() &&
                           std::ranges::any_of(signature.parameters, [](const std::string& each) {
                             return users_lambda(each).has_value();
                           });
  if (is_librarys ? !lambda && !kernel.call_site : !is_launcher) return names;

  const std::string owner = kernel.call_site ? kernel.call_site->function : lambda->first;
  const auto line =
      kernel.call_site && kernel.call_site->source ? kernel.call_site->source : line_in_kernel(kernel);
  // The line is left out of the identity, since a fix tends to move it.
  names.identity = fmt::format("{} in {}", signature.function, lambda ? lambda->first : owner);
  names.label = fmt::format("{} in {}", lambda ? "lambda" : signature.function, owner);
  if (line)
    names.label += fmt::format(" ({}:{})", std::filesystem::path(line->file).filename().string(), line->line);
  if (!line && lambda) names.label += " " + lambda->second;
  if (is_launcher) names.lambda_number = lambda->second;
  return names;
}

// Adds to each label what tells it from the others: all of a short signature, else its rarest words.
void tell_apart(const std::vector<KernelNames*>& alike) {
  std::map<std::string, std::size_t> kernels_with;
  for (const KernelNames* names : alike) {
    const auto words = words_of(names->name);
    for (const std::string& word : std::set(words.begin(), words.end())) ++kernels_with[word];
  }
  for (KernelNames* names : alike) {
    // Lambdas that make no access of their own are all at their launcher's line.
    if (!names->lambda_number.empty() && !names->label.ends_with(names->lambda_number)) {
      names->label = names->label.substr(0, names->label.find(" (")) + " " + names->lambda_number;
      continue;
    }
    const Signature signature = split_signature(names->name);
    if (!signature.template_arguments.empty() && signature.template_arguments.size() <= longest_arguments) {
      names->label += signature.template_arguments;
      continue;
    }
    std::vector<std::string> words = words_of(names->name);
    std::erase_if(
        words, [&](const std::string& word) { return word.empty() || kernels_with[word] == alike.size(); });
    // Among equally rare words the longer says more: direct_copy_kernel_cuda, not 128.
    std::ranges::stable_sort(
        words, {}, [&](const std::string& word) { return std::pair(kernels_with[word], -std::ssize(word)); });
    if (!words.empty())
      names->label += (signature.template_arguments.empty() ? "(.." : "<..") + words.front() +
                      (signature.template_arguments.empty() ? "..)" : "..>");
  }
}

// A launcher that runs lambdas too is known by its functor, even if it has only one.
void name_functors(std::vector<KernelNames>& all) {
  std::set<std::string> launchers;
  for (const KernelNames& names : all) {
    if (!names.lambda_number.empty()) launchers.insert(split_signature(names.name).function);
  }
  for (KernelNames& names : all) {
    if (!launchers.contains(names.label)) continue;
    const std::string arguments = split_signature(names.name).template_arguments;
    if (arguments.size() <= longest_arguments) names.label += arguments;
  }
}

std::map<std::string, std::vector<KernelNames*>> by_label(std::vector<KernelNames>& all) {
  std::map<std::string, std::vector<KernelNames*>> groups;
  for (KernelNames& names : all) groups[names.label].push_back(&names);
  std::erase_if(groups, [](const auto& group) { return group.second.size() == 1; });
  return groups;
}

}  // namespace

std::optional<std::pair<std::string, std::string>> users_lambda(const std::string& name) {
  for (std::size_t at = name.find("::{lambda"); at != std::string::npos;
       at = name.find("::{lambda", at + 1)) {
    std::size_t start = at;
    for (int depth = 0; start > 0; --start) {
      const char c = name[start - 1];
      if (c == ')' || c == '>' || c == '}') ++depth;
      if ((c == '(' || c == '<' || c == '{') && --depth < 0) break;
      if (c == ',' && depth == 0) break;
    }
    std::string owner = name.substr(start, at - start);
    owner.erase(0, owner.find_first_not_of(' '));
    if (owner.ends_with(" const")) owner.resize(owner.rfind(' '));
    const std::size_t number = name.find('#', at);
    if (is_library_kernel(owner) || number == std::string::npos) continue;
    return std::pair(split_signature(owner).function, name.substr(number, name.find('}', number) - number));
  }
  return std::nullopt;
}

bool is_numba_symbol(const std::string& symbol) {
  static const std::regex tags(R"(B\dv\d{1,20}B\d)");
  return symbol.starts_with("_ZN6cudapy") || (symbol.starts_with("_ZN") && std::regex_search(symbol, tags));
}

bool is_library_kernel(const std::string& name) {
  const std::string scope = split_signature(name).scope;
  return scope.starts_with("cub::") || scope.starts_with("thrust::") || scope.starts_with("cuda::");
}

std::vector<KernelNames> name_kernels(const std::vector<Kernel>& kernels) {
  std::vector<KernelNames> all;
  all.reserve(kernels.size());
  for (const Kernel& kernel : kernels) all.push_back(first_names(kernel));
  name_functors(all);
  for (const auto& [label, alike] : by_label(all)) tell_apart(alike);
  // Static kernels and plug-ins can have the very same name.
  for (const auto& [label, alike] : by_label(all)) {
    std::map<std::string, KernelNames*> by_file;
    for (KernelNames* names : alike) {
      if (const auto line = line_in_kernel(kernels[names - all.data()]))
        by_file[std::filesystem::path(line->file).filename()] = names;
    }
    if (by_file.size() < alike.size()) continue;
    for (const auto& [file, names] : by_file) names->label += " (" + file + ")";
  }
  for (KernelNames& names : all) names.label = clipped(names.label, longest_label - 6);
  for (const auto& [label, alike] : by_label(all)) {
    for (std::size_t i = 0; i < alike.size(); ++i) alike[i]->label += fmt::format(" [{}]", i + 1);
  }
  return all;
}

}  // namespace coalesce
