// Source text that no view has compiled: the other branch of an #if, a declaration that did not parse, or a
// file of the project that was not among those given. Only its words are known.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <filesystem>

#include "check/ast/program.hpp"
#include "check/ast/words.hpp"
#include "check/core/outcome.hpp"
#include "check/flow/names.hpp"

namespace check {

// The bytes that a view compiled, of each of the user's files.
using SeenText = std::map<std::string, llvm::BitVector>;
SeenText text_seen_by(const Program& program);
void leave_out(SeenText& seen, const UnparsedCode& code);

// A word among its neighbours.
struct Mention {
  llvm::ArrayRef<RawToken> tokens;
  std::size_t index;
  llvm::StringRef condition;  // of the innermost branch that holds it, as an #if would test it
  std::size_t branch_start = 0;

  llvm::StringRef at(std::ptrdiff_t distance) const;
  // The distance to the bracket that closes the one at `distance`.
  std::ptrdiff_t closing(std::ptrdiff_t distance) const;
  // The word before the parentheses that it stands in.
  llvm::StringRef enclosing_call() const;
};

class UnseenCode {
 public:
  // What an edit needs to know of.
  struct Search {
    Region subject;  // files that include it are searched, and no branch that excludes it
    std::set<std::string>
        linked_by;  // so is a source file that uses one of these functions and does not define it
    std::set<Name> names;
    std::function<bool(const Name&, const Mention&)> is_harmless;
    std::set<std::string> ruled_out;  // the conditions of branches in which the edit does not apply
  };

  void add(const SeenText& seen);
  void add_macros(const Program& program);
  void set_root(const std::filesystem::path& root) { root_ = root; }

  // Names the line of the first mention that is not harmless, as in "a.cu:9 names 'Quad' under an inactive
  // #if". Empty if there is none. The name "" stands for any word.
  std::string obstacle(const Search& search) const;
  // These words, and those that the macros among them expand to.
  std::set<std::string> with_expansions(std::set<std::string> words) const;
  // A C file that may include this one; empty if there is none.
  std::string c_file_with(const std::string& path) const;
  // Whether a file in Fortran, Python or the like may call or use this C symbol.
  bool is_named_by_other_language(llvm::StringRef symbol) const;
  // The source files that would have to be read to remove the obstacles found since the last call.
  std::set<std::string> take_unread_sources() const { return std::exchange(unread_sources_, {}); }

 private:
  struct File {
    std::string text;
    std::vector<RawToken> tokens;
  };

  const File& file(const std::string& path) const;
  std::string obstacle_in(const std::string& path, const Search& search, const std::set<Name>& names) const;

  std::filesystem::path root_;
  SeenText seen_;
  std::map<std::string, std::set<std::string>> macros_;  // the words of each
  mutable std::map<std::string, File> files_;
  mutable std::optional<std::map<std::string, std::set<std::string>>> includes_;
  mutable std::optional<std::set<std::string>> foreign_words_;
  mutable std::set<std::string> unread_sources_;
};

}  // namespace check
