#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/evaluate/arguments.hpp"
#include "model/evaluate/linked_kernel.hpp"
#include "model/settings.hpp"
#include "recording/access_profile.hpp"

namespace coalesce::model {

bool is_valid_block(const Dim3& block);
bool is_valid_grid(const Dim3& grid);

// --block, --grid and --arg. A hint that names a kernel wins over one that does not, and a later over an
// earlier.
class LaunchHints {
 public:
  explicit LaunchHints(const ModelSettings& settings);  // throws InputError

  // Sets the launch's shape and notes what was assumed. Returns why it cannot, or nothing.
  std::string choose_shape(const std::vector<LinkedKernel>& spaces, AccessProfile& profile) const;
  void set_arguments(const ptx::Function& kernel, Arguments& arguments, AccessProfile& profile) const;

  // Throws InputError for a hint that names none of these kernels.
  void check_names(const std::vector<std::string_view>& symbols) const;

 private:
  struct Hint {
    std::string typed;   // "--block k:32,8"
    std::string kernel;  // empty: all
  };
  struct Shape : Hint {
    Dim3 extents;
    unsigned axes = 0;
  };
  struct Argument : Hint {
    ArgumentPlace place;
    std::string value;
    GivenNumber number;
  };

  static Shape parse_shape(const char* option, const std::string& text);
  static Argument parse_argument(const std::string& text);
  static bool suits(const Argument& hint, const ptx::Variable& parameter);

  std::vector<Shape> blocks_, grids_;
  std::vector<Argument> arguments_;
};

}  // namespace coalesce::model
