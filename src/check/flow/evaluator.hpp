// The formula of an expression, seen through variables, structs, references and small functions.
#pragma once

#include <deque>

#include "check/flow/formula.hpp"
#include "check/flow/history.hpp"
#include "check/flow/stores.hpp"

namespace check {

// The variables that CUDA gives each thread.
enum class Coordinate : std::uint8_t { thread_index, block_index, block_size, grid_size };
inline constexpr std::array<llvm::StringLiteral, 4> coordinate_names{"threadIdx", "blockIdx", "blockDim",
                                                                     "gridDim"};
inline constexpr llvm::StringLiteral axis_names = "xyz";
Atom coordinate_atom(Coordinate coordinate, std::size_t axis);
// Which of them the expression is, and along which axis.
std::optional<std::pair<Coordinate, std::size_t>> coordinate_in(const clang::Stmt& statement);

// One call of a function.
struct CallFrame {
  const clang::FunctionDecl& function;
  const clang::ParentMap& parents;
  const CallFrame* caller = nullptr;
  const clang::Expr* call = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;
  const clang::Expr* object = nullptr;  // of a method, or a pointer to it
};

// Where the value of an atom comes from.
struct AtomSource {
  enum class Kind : std::uint8_t {
    given,      // a parameter of the outermost function, or a part of one
    stored,     // in memory
    own,        // the address of a variable or temporary of a function
    global,     // the address of any other variable
    uncertain,  // anything else
  };
  Kind kind;
  const CallFrame* frame;
  const clang::Stmt* since;        // the value is new each time that this runs; null if it never is
  const clang::Expr* expression;   // one that has the value
  const CallFrame* expression_in;  // the frame of that
  const clang::VarDecl* variable = nullptr;
};

class Evaluator {
 public:
  using Fields = std::vector<const clang::FieldDecl*>;  // from the outermost

  Evaluator(const Program& source, const clang::FunctionDecl& function);

  const CallFrame& top() const { return frames_.front(); }
  // Null if the callee's code is not known or depends on the build, or the calls are too deep.
  const CallFrame* enter(const clang::Expr& call, const CallFrame& caller);

  // Whether it has begun to refuse calls, as there are too many.
  bool is_exhausted() const { return frames_.size() > 20000; }

  // Of an integer or a pointer, or of such a member of a struct. Addresses count bytes.
  Formula value(const clang::Expr& expression, const CallFrame& frame, const Fields& fields = {});
  Formula address(const clang::Expr& object, const CallFrame& frame);
  // What a variable holds just before a statement runs.
  Formula value_before(const clang::Stmt& statement, const clang::VarDecl& variable, const CallFrame& frame);

  // What `++` adds to the value of an integer or a pointer.
  Formula size_of_step(clang::QualType type) const;

  const AtomSource* source_of(const Atom& atom) const;
  // The atom that an address counts from.
  const Atom* base_of(const Formula& address) const;
  // What a test compares as unsigned numbers, which wrap around where their formulas fall below zero.
  std::vector<Formula> unsigned_sides_of(const Atom& test) const;
  // Whether the formula may differ between two iterations of the loop.
  bool varies_in(const Formula& formula, const clang::Stmt& loop, const CallFrame& frame) const;
  // For a caller that shows by itself that the loop stores nothing that it loads. Null takes that back.
  void disregard_stores_in(const clang::Stmt* loop, const CallFrame* frame);

  // The name of the atom for a parameter of the outermost function, or for a part of one.
  static std::string parameter_name(unsigned index, const Fields& fields);

  const Program& program;

 private:
  struct Sought {
    const clang::Expr* mention;  // of the variable or its part; may be null
    const clang::Stmt& at;
    const clang::VarDecl& variable;
    const CallFrame& frame;
    const Fields& fields;
  };

  Formula computed(const clang::Expr& expression, const CallFrame& frame, const Fields& fields);
  Formula converted(const clang::CastExpr& conversion, const CallFrame& frame, const Fields& fields);
  Formula operated(const clang::BinaryOperator& operation, const CallFrame& frame);
  Formula is_less(const Formula& a, const Formula& b, clang::QualType type);
  Formula called(const clang::CallExpr& call, const CallFrame& frame, const Fields& fields);
  Formula constructed(const clang::CXXConstructExpr& made, const CallFrame& frame, const Fields& fields);
  std::optional<Formula> rounded_up(const clang::Expr& number, const CallFrame& frame);
  Formula of_object(const clang::Expr& object, const CallFrame& frame, const Fields& fields);
  Formula of_variable(const Sought& sought);
  Formula at_declaration(const Sought& sought);
  std::optional<Formula> set_by(const clang::Stmt& statement, const Sought& sought);
  bool is_changed_by(const clang::Stmt* statement, const Sought& sought) const;
  Formula changed_in(const clang::Stmt& statement, const Sought& sought);
  Formula loaded(const clang::Expr& object, const CallFrame& frame, const Fields& fields);
  Formula uncertain(const clang::Expr& expression, const CallFrame& frame, const Fields& fields = {});
  Atom remember(Atom atom, const AtomSource& source, bool is_pointer);
  std::string name_for(const void* node, const CallFrame* frame, const Fields& fields = {});

  std::deque<CallFrame> frames_;
  std::map<std::pair<const clang::Expr*, const CallFrame*>, const CallFrame*> entered_;
  std::map<Atom, std::vector<Formula>> unsigned_sides_;
  ParentMaps parents_;
  std::map<std::tuple<const clang::Expr*, const CallFrame*, Fields>, Formula> values_;
  std::map<std::pair<const void*, const CallFrame*>, std::size_t> numbers_;
  std::map<std::string, AtomSource> sources_;
  std::set<std::string> pointers_;
  std::pair<const clang::Stmt*, const CallFrame*> disregarded_;
  int depth_ = 0;
};

// Whether the statement of `frame` is, or runs as part of, the statement `outer` of `outer_frame`.
bool runs_within(const clang::Stmt* statement, const CallFrame* frame, const clang::Stmt& outer,
                 const CallFrame& outer_frame);
std::int64_t offset_of_field(const clang::FieldDecl& field);
// What a function returns, if its only `return` comes last.
const clang::Expr* result_of(const clang::FunctionDecl& function);

}  // namespace check
