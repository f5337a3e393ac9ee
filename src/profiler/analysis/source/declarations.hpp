#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/source/words.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// Machine code and PTX do not say which variable a shared or local access is to, so the source is asked.
class SourceDeclarations {
 public:
  // `source` must outlive this.
  SourceDeclarations(const SourceLines& source, std::string file);

  // The variables that a line names and that can lie in `space`. Shared arrays that it reaches through
  // pointers have only the pointers' names.
  std::vector<Declaration> named_on(std::uint32_t line, MemorySpace space) const;

  // A parameter of the function whose definition begins on `line`.
  std::optional<Declaration> parameter(std::uint32_t line, std::string_view function,
                                       std::uint32_t index) const;

 private:
  WordSpan words_on(std::uint32_t line) const;
  std::optional<Declaration> declaration_before(std::uint32_t line, std::string_view name) const;
  bool is_in_kernels_head(std::uint32_t line) const;
  bool is_kernels_parameter(const Declaration& declaration) const;
  std::vector<Declaration> local_arrays_behind(std::uint32_t line,
                                               const std::vector<Declaration>& pointers) const;
  std::optional<std::uint64_t> value_of(WordSpan expression, unsigned depth) const;
  std::optional<std::uint64_t> constant(std::string_view name, unsigned depth) const;

  std::string file_;
  std::map<std::uint32_t, Words> lines_;
  std::set<std::string_view> shared_words_;  // on the lines that declare shared variables
  mutable std::map<std::pair<std::uint32_t, MemorySpace>, std::vector<Declaration>> named_;
};

}  // namespace coalesce
