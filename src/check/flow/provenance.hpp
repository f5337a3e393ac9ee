// Which allocations a pointer can lead to, for each chain of calls and each object on its own. The pointer
// graph takes all calls of a function for one, and all objects of a class, so it cannot tell apart two
// buffers that one wrapper has allocated.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "check/flow/names.hpp"

namespace check::provenance {

// A value within one function, which is a set of addresses. The temporary 0 never holds one.
using Temporary = std::uint32_t;

struct Step {
  enum class Kind {
    local,       // `to` is the address of a new variable
    allocation,  // likewise, from the function `name` if that is known
    global,      // or of the variable `name`
    function,
    outside,  // or of anything that unknown code can reach
    field,    // `to` is the address of the field `name` in `a`
    flow,     // to = a
    load,     // to = *a
    assign,   // *a = b
    define,   // the same, as the life of a local variable begins
    renew,    // the same, of memory that has just been allocated
    swap,     // *a and *b
    escape,   // unknown code gets `a`
    call,     // of `name`, or else of `a`
  };
  Kind kind;
  Temporary to = 0, a = 0, b = 0;
  std::string name;
  std::vector<Temporary> arguments;
  Name word;          // that the source has for the variable or field
  std::string place;  // of an allocation or a call

  bool operator==(const Step&) const = default;
};

// A call passes `this`, then the place for a struct that is returned, and then what is written.
inline constexpr std::size_t hidden_arguments = 2;

// The same for an expression in every view.
using ExpressionKey = std::array<unsigned, 4>;

// What one view's body of a function does with pointers.
struct Routine {
  std::string name;
  bool is_kernel = false;
  Temporary temporaries = 1;
  Temporary result = 0;
  std::vector<Temporary> parameters;
  std::vector<Step> steps;
  std::vector<std::pair<std::size_t, std::size_t>> loops;  // the first step, and the one after the last
  std::set<std::pair<ExpressionKey, Temporary>> accesses;  // in device code

  bool operator==(const Routine&) const = default;
};

// Of all files, by the symbols of functions and variables.
struct Routines {
  std::map<std::string, std::vector<Routine>> bodies;
  std::map<std::string, std::set<std::string>> overriders;  // a virtual call goes to all of one name
  std::set<std::string> called, exported;
  std::set<std::string> open;  // code that is not followed calls them
  std::set<std::string> defined_variables;
  // The fields that a function could set if it is defined in no file that was read.
  std::map<std::string, std::set<std::string>> fields_within_reach;
};

struct Probe {
  std::string function;
  ExpressionKey expression;
};

struct Verdict {
  std::string obstacle;
  // What the pointers passed through, which unseen code must leave alone.
  std::set<Name> names;
  std::set<std::string> functions;
};

class Solution;

class Provenance {
 public:
  // After the last file is read.
  Verdict compare(const Probe& first, const Probe& second) const;
  // False if all that the parameter points to, or its fields do, is shown to be another kind of memory.
  bool may_be_managed(const std::string& kernel, std::size_t parameter) const;

  Routines routines;

 private:
  const Solution& solution() const;

  mutable std::shared_ptr<const Solution> solution_;
};

}  // namespace check::provenance
