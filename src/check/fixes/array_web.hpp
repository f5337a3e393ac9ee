// The variables, parameters, fields and results that hold an array, across files, with what each needs if the
// array is stored in another order. Those that pass the array to one another change together.
#pragma once

#include "check/fixes/array_declarations.hpp"
#include "check/fixes/struct_conditions.hpp"
#include "check/flow/overlap.hpp"
#include "check/flow/row_length.hpp"

namespace check {

enum class ArrayLayout {
  columns,
  transposed,
  copy,  // for one kernel; the host's pointers stay, and other code may give its helpers plain ones
};

struct NamedNumber {
  std::string text;  // empty if it cannot be written a second time
  std::optional<double> constant;
};

// Where a transposed array learns the length of its rows.
struct ArrayAllocation {
  Location place;
  common::TextEdit insertion;        // of what follows that length
  std::vector<NamedNumber> numbers;  // that are known there, the factors of its size first
};

struct ArrayLaunch {
  Location place;
  std::optional<Region> argument;  // none if a macro writes it
  std::vector<NamedNumber> arguments;
  std::optional<std::string> stream;  // empty for the default, and none if it cannot be written again
  common::TextEdits include;
};

struct ArraySubscript {
  Region index;
  std::size_t outermost = 0;  // where the declaration begins that holds it, with its comments
};

// How one kernel reads the rows of an array that it is to get a copy of.
struct KernelRead {
  std::string kernel;  // its symbol
  RowLength length;
  std::vector<Apart> apart_from_writes;
  FirstObstacle obstacle;
};

struct ArrayHolder {
  std::string name;
  std::string element;
  std::uint64_t element_size = 0;
  Location place;
  Region region;
  std::set<Name> names;                        // that unseen code could reach it by
  std::set<std::string> leads_to;              // the holders that must change with it
  std::map<std::string, Location> kept_apart;  // holders that must not have the same array
  common::TextEdits edits;
  std::vector<FixPlan> needs;  // of an array within a struct: that nothing depends on where its bytes lie
  FirstObstacle obstacle;
  std::string written_at;       // the key of its text, if that is a template's
  FirstObstacle serves_others;  // of such a text: where an instance has another type
  bool edits_a_template = false;
  std::set<std::string> extended;  // the structs that it lies in
  std::set<std::pair<std::string, unsigned>> kernel_arguments;
  std::string kernel;    // the symbol of the one whose parameter it is
  std::string c_symbol;  // of its function, if that has C's linkage
  bool is_defined = false;
  bool is_allocated = false;
  bool is_exported = false;
  bool is_wasteful = false;  // the fix's lines use it
  bool needs_type = false;   // a new index at each subscript would not be enough

  std::vector<RowLength> lengths;
  std::vector<ArrayAllocation> allocations;
  std::vector<ArrayLaunch> launches;
  std::vector<ArraySubscript> subscripts;
  std::vector<KernelRead> reads;

  void merge(const ArrayHolder& other);
};

using HolderKeys = std::set<std::string>;

struct ArrayWeb {
  std::map<std::string, ArrayHolder> holders;
  std::vector<ArrayDeclaration> declarations;
  std::set<std::string> unread_words;  // of templates, and branches in them, that no view instantiated

  bool has_own_columns = false;

  void merge(const ArrayWeb& other);
  // Moves each of the `reads` to the parameters that its kernel takes that array by.
  void trace_reads_to_kernels();
  // One set for each array that the fix's lines use, or for several that share a holder.
  std::vector<HolderKeys> wasteful_arrays() const;
  const ArrayHolder& seed_of(const HolderKeys& array) const;
  std::string obstacle_to(const HolderKeys& array, ArrayLayout layout, const ProjectFacts& facts) const;
  // Gives the holders their new type, and mends their uses.
  void retype(const HolderKeys& keys, FixPlan& plan) const;
  common::BufferChange change_of(const HolderKeys& array) const;
};

// What is rewritten: it refuses, or adds its edits to the plan and returns nothing. It is asked for each
// array, and the plan is refused only if none can be changed.
struct ArrayRewriter {
  std::function<std::string(const ArrayWeb&, const HolderKeys&, FixPlan&, HolderKeys& to_retype)> rewrite;
  ArrayLayout layout;
  std::string kernel;  // the name of the only one that gets a copy, if it is given
};

// Adds this view's part of the web to the plan. `record` is the element's type, for columns.
void plan_arrays(const Program& program, const common::OnElements& fix, const clang::RecordDecl* record,
                 const ArrayRewriter& rewriter, FixPlan& plan);

}  // namespace check
