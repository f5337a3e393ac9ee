#pragma once

#include "check/ast/clang_ast.hpp"
#include "check/core/finding.hpp"
#include "check/input/toolchain.hpp"

namespace check {

enum class Origin {
  user,
  third_party,  // any other system header, or a library that the project bundles
  toolkit,
  standard,  // the compiler's, the C and C++ libraries', and the shims
};

// Where a piece of code comes from.
class Sources {
 public:
  Sources(const clang::SourceManager& manager, const Toolchain& toolchain)
      : manager_(manager), toolchain_(toolchain) {}

  Origin origin(clang::SourceLocation place) const;
  Origin origin(const clang::Decl& declaration) const { return origin(declaration.getLocation()); }
  bool is_users(clang::SourceLocation place) const { return origin(place) == Origin::user; }
  bool is_users(const clang::Decl& declaration) const { return origin(declaration) == Origin::user; }

  // Not the compiler's or the toolkit's.
  bool is_in_project(clang::SourceLocation place) const { return origin(place) <= Origin::third_party; }

  // Whether the file seems to hold device code or launches.
  bool mentions_cuda(clang::SourceLocation place) const;

  // Code that comes out of a macro is placed where the macro is used.
  Location locate(clang::SourceLocation place) const;
  const clang::SourceManager& manager() const { return manager_; }

 private:
  struct File {
    std::string path;
    Origin origin = Origin::standard;
    mutable std::optional<bool> mentions_cuda;
  };
  const File& file(clang::FileID id) const;
  Origin classify(const std::string& path, clang::FileID id) const;

  const clang::SourceManager& manager_;
  const Toolchain& toolchain_;
  mutable std::map<clang::FileID, File> files_;
  mutable clang::FileID last_id_;
  mutable const File* last_ = nullptr;
};

}  // namespace check
