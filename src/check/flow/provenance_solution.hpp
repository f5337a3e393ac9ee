#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <deque>

#include "check/flow/provenance.hpp"

namespace check::provenance {

struct Frame;
struct Cell;

// One step of one call.
struct Event {
  Frame* frame = nullptr;
  std::size_t index = 0;

  const Step& step() const;
};

// The addresses that a temporary or a cell may hold.
struct Value {
  llvm::SetVector<Cell*> targets;
  llvm::SetVector<Value*> followers;
  std::vector<std::pair<Value*, Event>> sources;  // with no event where no step moves the value
  std::vector<Event> readers;
  Cell* holder = nullptr;
  const Value* reached_through = nullptr;  // the address that it is loaded from, is a field of, or calls
  const Frame* parameter_of = nullptr;
};

// A variable, an allocation or a field of one. All elements of an array are one cell.
struct Cell {
  Cell* parent = nullptr;
  Event made;  // empty for what is outside
  Value contents;
  std::map<std::string, Cell*> fields;
  llvm::SetVector<Cell*> twins;  // other ways to reach it, through unknown code

  const Cell& whole() const { return parent != nullptr ? parent->whole() : *this; }
  bool lies_in(const Cell& other) const {
    return this == &other || (parent != nullptr && parent->lies_in(other));
  }
};

// One call of a function.
struct Frame {
  const Routine& routine;
  Event caller;    // empty if that is unknown code
  bool is_shared;  // by many calls
  std::vector<Value> values;
  std::set<std::pair<std::size_t, std::string>> callees;

  // Null if it may run in any.
  const Frame* launch() const;
};

inline const Step& Event::step() const { return frame->routine.steps[index]; }

// Runs every call from `main` on, in any order of steps, until no pointer gains a target.
class Solution {
 public:
  explicit Solution(const Routines& routines);

  bool is_unknown(const Cell& cell) const { return &cell.whole() == outside_; }
  const std::deque<Cell>& cells() const { return cells_; }

  std::map<std::string, std::vector<Frame*>> frames;
  std::vector<Event> swaps;

 private:
  void enter(const std::string& symbol, const Event& call);
  void connect(Frame& frame, const Event& call);
  void call(const Event& event, const std::string& symbol);
  void start(const Event& event);
  void apply(const Event& event, Cell& target);
  Cell& new_cell(Cell* parent, const Event& made);
  Cell& field_of(Cell& object, const Event& made);
  void join(Cell& cell, Cell& twin);
  void escape(Cell& cell);
  void add(Value& value, Cell& target);
  void flow(Value& to, Value& from, const Event& why = {});

  const Routines& routines_;
  std::deque<Cell> cells_;
  std::deque<Frame> frames_;
  Cell* outside_;
  std::map<std::string, Cell*> globals_;
  std::map<const Routine*, Frame*> shared_frames_;
  std::set<std::string> opened_, unknown_fields_;
  std::deque<Event> unstarted_;
  std::deque<std::pair<Value*, Cell*>> gained_;
};

// Whether the two are apart although they have targets in common, because those only ever change places.
bool are_only_swapped(const Solution& solution, const Value& first, const Value& second, const Frame& launch);

}  // namespace check::provenance
