#pragma once

#include <regex.h>

#include <string>

namespace coalesce {

// Among a kernel's reasons for having no sample, this one is the user's own wish.
constexpr const char* excluded_by_name = "it is excluded by name";

// A POSIX extended regular expression over kernel names; std::regex overflows the stack on long ones.
class KernelFilter {
 public:
  explicit KernelFilter(const std::string& pattern);  // throws InputError
  ~KernelFilter() { regfree(&compiled_); }
  KernelFilter(const KernelFilter&) = delete;
  KernelFilter& operator=(const KernelFilter&) = delete;

  // Searches the demangled signature, and the bare function name so that ^name$ works.
  bool matches(const std::string& symbol) const;

 private:
  regex_t compiled_{};
};

}  // namespace coalesce
