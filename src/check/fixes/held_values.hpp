// The values that a loop could keep in variables. It holds nothing of the syntax tree, since which of them
// it does keep depends on all files.
#pragma once

#include "check/fixes/statement_text.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

// Another access of the loop, which must not reach a held value.
struct Rival {
  Apart apart;
  std::string test;  // that shows it at run time; empty if there is none
};

// A statement from which a value is sure to be changed.
struct Turn {
  Splice statement;  // its text is what separates it from one before it
  bool needs_braces;

  auto operator<=>(const Turn&) const = default;
};

struct HeldValue {
  bool is_requested = false;
  bool needs_iteration = false;  // it may only be read if the loop runs at all
  bool reorders_arithmetic = false;
  std::string declaration, store;
  std::vector<Splice> mentions;
  std::vector<Rival> rivals;
  // If the loop may leave it alone, a flag is raised at each turn. Values with the same turns share theirs.
  std::string flag;
  std::set<Turn> turns;
  std::string late_load;  // at the first turn, if it cannot be read before the loop
};

struct HeldLoop {
  std::string file, place;
  Splice loop;
  Indentation indentation;
  bool stands_alone;  // as the body of an `if` or of another loop
  std::string runs;   // a test for its first iteration
  std::vector<HeldValue> values;
  std::string obstacle;  // why there are none
};

// It adds the names of its variables to those that are taken.
HeldLoop values_held_by(const Program& program, const clang::FunctionDecl& function, const clang::Stmt& loop,
                        const common::HoldInRegisters& fix, std::set<std::string>& names);

}  // namespace check
