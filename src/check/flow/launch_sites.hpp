// Each `<<< >>>` of a project, with what is known of its grid, its block and its arguments, and where they
// are written. It holds nothing of the syntax tree, as a kernel may be launched from another file.
#pragma once

#include <array>

#include "check/ast/program.hpp"
#include "check/flow/formula.hpp"
#include "check/flow/names.hpp"

namespace check {

// The text of values, by the keys of their formulas.
using Spellings = std::map<std::string, std::string>;

// A grid or a block.
struct LaunchShape {
  // Where its extents stand: in the launch, or in the initialiser of a variable.
  struct Text {
    Region region;  // up to, and without, its end
    bool is_number = false;
    std::array<std::string, 3> extents;  // each as an expression that holds there
    std::array<Spellings, 3> parts;      // of each extent
  };
  // A local variable that is never changed.
  struct Variable {
    std::string name;
    Text initialiser;  // without the `dim3( )` or braces around it
    std::vector<Region> mentions;
  };

  std::array<Formula, 3> extents;
  Text at_launch;
  std::optional<Variable> variable;
};

// The closing parentheses before which a kernel can be given more parameters.
struct ListEnds {
  std::set<Region> of_parameters;
  Region of_arguments;
};

// A launch that is a statement of its own.
struct LaunchStatement {
  Region region;                      // with its semicolon
  bool may_declare = false;           // variables just before it, without braces around them
  std::string grid_name, block_name;  // that its file does not use
};

struct LaunchSite {
  std::string kernel;  // from `kernel_key`; only the name, in a template that nothing uses
  std::string place;
  std::string obstacle;  // to editing it
  LaunchShape grid, block;
  std::map<std::string, Formula> arguments;  // by the names of the kernel's atoms for them
  Spellings spellings;                       // of the arguments
  std::optional<ListEnds> list_ends;  // of its arguments, and of the kernel's parameters as it sees them
  std::optional<LaunchStatement> statement;
  std::set<Atom> counters;    // of the loops around it, which are never negative
  std::set<Name> depends_on;  // the variables and macros that its formulas come from

  Formula threads_along(std::size_t axis) const { return grid.extents.at(axis) * block.extents.at(axis); }
  // A formula of the kernel's, in the launching function's terms. None unless it only needs arguments.
  std::optional<Formula> evaluate(const Formula& in_kernel) const;
  // Whether it is shown to have at least so many threads along an axis.
  bool covers(std::size_t axis, const Formula& count) const;
};

// All instances of a template share it.
std::string kernel_key(const Program& program, const clang::FunctionDecl& kernel);

// In each declaration that this view has. None if a macro writes one, or the kernel has no parameters.
std::optional<std::set<Region>> ends_of_parameters(const Program& program, const clang::FunctionDecl& kernel);

// What one view shows.
void add_launch_sites(const Program& program, std::vector<LaunchSite>& sites);

}  // namespace check
