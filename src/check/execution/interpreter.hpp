#pragma once

#include "check/ast/program.hpp"
#include "check/execution/bits.hpp"
#include "check/execution/wide_uses.hpp"

namespace check {

enum class Space {
  unknown,
  global,
  arguments,  // of the kernel: their pointers come straight from the host
  view,       // an object that was made from pointers to global memory
};

// A step along an array that a run-time length decides, and that an address's alignment hangs on.
struct OpenStep {
  const clang::Expr* count = nullptr;
  std::uint64_t element_bytes = 0;
  bool from_data = false;  // the count was read from memory
  bool operator==(const OpenStep&) const = default;
};

// The last cast that raised a pointer's alignment, or the asm statement or library call that needs more of
// it.
struct Widening {
  const clang::Stmt* site = nullptr;
  std::uint64_t alignment = 0;
  std::optional<std::uint64_t> remainder;       // of the address, at the cast
  OpenStep unless;                              // if the remainder is unknown, and would be 0 but for this
  const clang::VarDecl* weak_object = nullptr;  // what it points into, if that has less alignment
  const clang::ValueDecl* source = nullptr;
  bool operator==(const Widening&) const = default;
};

struct Value;
using Members = std::map<const clang::FieldDecl*, Value>;

// An integer, a pointer and what is known of its target, or a struct.
struct Value {
  Bits bits;
  Space space = Space::unknown;
  bool assumed_base = false;  // rests on a pointer argument being the start of an allocation
  Widening widening;
  const clang::VarDecl* object = nullptr;  // the local or shared variable that it points into
  bool is_length = false;                  // an integer that only the running program knows
  bool is_data = false;                    // such an integer that was read from global memory
  OpenStep open_step;
  const clang::ValueDecl* source =
      nullptr;  // the kernel's parameter, or the member of one, that a pointer comes from
  Bits without_open_step;
  const clang::VarDecl* whole = nullptr;   // the local struct that this is the address of
  std::shared_ptr<const Members> members;  // of a struct: its own integers and pointers, where they are known

  static Value allocation(Space space, bool assumed) { return {Bits::multiple_of(256), space, assumed}; }
};

struct Access {
  enum class Kind { load, store, handed_over };
  Kind kind;
  const clang::Expr* expression;
  Value address;
  bool doubtful;                  // behind a condition that could be a test of alignment
  const clang::VarDecl* copy_in;  // the local variable that a record is loaded into
  bool escapes_test =
      false;  // the code tested the alignment of other pointers, which says nothing of this one
};

struct Thread {
  using Triple = std::array<Bits, 3>;
  Triple thread_index;
  Triple block_index;
  Triple block_size;
  Triple grid_size;
};

struct Launch {
  const clang::FunctionDecl* kernel = nullptr;
  const clang::Expr* call = nullptr;  // null if the file has none
  std::vector<Value> arguments;
  Thread::Triple block_size;
  Thread::Triple grid_size;
  bool doubtful = false;
};

// Runs a function for one thread as far as its values can be known. It follows calls, takes both sides of an
// unknown branch, and makes a few turns of each loop. One object makes one run.
class Interpreter {
 public:
  Interpreter(const Program& program, const Thread& thread) : program_(program), thread_(thread) {}

  std::function<void(const Access&)> on_access;
  std::function<void(const Launch&)> on_launch;
  bool watches_pointer_tests = false;  // for Access::escapes_test
  // The members and global variables that only cudaMalloc sets.
  const llvm::DenseSet<const clang::ValueDecl*>* allocations = nullptr;

  // Parameters beyond `arguments` are unknown, except that pointers start an allocation.
  void run(const clang::FunctionDecl& function, const std::vector<Value>& arguments = {});

 private:
  // What an lvalue names: a scalar variable, or memory.
  struct Place {
    const clang::VarDecl* variable = nullptr;
    Value address;
    const clang::Expr* expression = nullptr;
    const clang::VarDecl* holder = nullptr;  // the local struct, if it is a scalar member of one
    const clang::FieldDecl* field = nullptr;
  };
  using Variables = llvm::DenseMap<const clang::VarDecl*, Value>;
  // What the conditions on the way here may have ruled out.
  struct Doubt {
    bool unexplained = false;
    bool of_pointer_test = false;
    // Of each pointer that was tested: its source, and its open step.
    std::vector<std::pair<const clang::ValueDecl*, const clang::Expr*>> tested;
    bool any() const { return unexplained || of_pointer_test; }
  };
  struct State {
    bool live = false;
    Doubt doubt;
    Variables variables;
    void join(const State& other);
  };
  struct Exits {
    State broken;
    State continued;
  };
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    Value self;
    State returned;
    std::optional<Value> result;
    std::vector<const clang::VarDecl*> locals;
  };

  // statements.cpp
  void execute(const clang::Stmt* statement);
  // What initializes a variable: for a reference a place, and otherwise a value, as the place's address.
  Place initial(const clang::VarDecl& variable, const clang::Expr* initializer);
  void bind(const clang::VarDecl& variable, const Place& start);
  State split(const clang::Expr* condition);
  void learn_divisibility(const clang::Expr* condition, State& yes, State& no);
  void branch(const clang::Expr* condition, llvm::function_ref<void()> yes, llvm::function_ref<void()> no,
              bool may_leave = false);
  void loop(const clang::Stmt& whole, const clang::Expr* condition, const clang::Stmt* body,
            const clang::Stmt* step);
  void execute_assembly(const clang::GCCAsmStmt& assembly);
  void execute_switch(const clang::SwitchStmt& choice);
  void execute_return(const clang::ReturnStmt& statement);
  void forget_assigned_in(const clang::Stmt& statement);

  // expressions.cpp
  Value evaluate(const clang::Expr* expression);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& operation);
  Value evaluate_binary(const clang::BinaryOperator& operation);
  Value arithmetic(clang::BinaryOperatorKind kind, const Value& left, clang::QualType left_type,
                   const Value& right, clang::QualType right_type,
                   const clang::Expr* right_text = nullptr) const;
  static Value moved(Value pointer, const Bits& bytes, OpenStep step = {});
  Value retarget(Value pointer, const clang::CastExpr& cast, clang::QualType from, clang::QualType to) const;
  Widening widening_of(const Value& pointer, const clang::Stmt& site, std::uint64_t alignment) const;
  Value as_type(Value value, clang::QualType type) const;
  std::optional<std::int64_t> constant_value(const clang::Expr& expression) const;
  Bits size_of(clang::QualType type) const;
  Value choose(const clang::ConditionalOperator& choice, llvm::function_ref<Value(const clang::Expr*)> read);
  static Value object_made_of(llvm::ArrayRef<const clang::Expr*> parts, const std::vector<Value>& values);
  static Value either_value(const Value& a, const Value& b);

  // places.cpp
  Place locate(const clang::Expr* expression);
  Place locate_variable(const clang::VarDecl& variable);
  bool is_captured_on_host(const clang::DeclRefExpr& name) const;
  Value object_behind(const clang::Expr* pointer);
  const Value* known_member(const Place& place) const;
  void store_member(const Place& place, const Value& value);
  Place locate_member(const clang::MemberExpr& member);
  Place assign(const clang::BinaryOperator& assignment);
  Place step(const clang::UnaryOperator& operation, Value& before);
  Value load(const clang::Expr* expression, const clang::VarDecl* copy_in = nullptr);
  Value load(const Place& place, const clang::VarDecl* copy_in = nullptr);
  void store(const Place& place, const Value& value);
  Value pointer_set_elsewhere(const clang::ValueDecl* holder) const;
  Value unnamed_object(clang::QualType type, std::shared_ptr<const Members> members = nullptr);
  bool escapes_pointer_tests(const Widening& widening) const;
  Value address_of(const Place& place);
  void report(Access::Kind kind, const clang::Expr* expression, const Value& address,
              const clang::VarDecl* copy_in = nullptr);

  // calls.cpp
  Value call(const clang::CallExpr& expression);
  Value construct(const clang::CXXConstructExpr& expression, const clang::VarDecl* into);
  Value enter(const clang::FunctionDecl& function, const Value& self);
  void capture(const clang::LambdaExpr& lambda);
  Value hand_over(const clang::Expr* argument);
  void hand_over(const clang::Expr* argument, const clang::Stmt& site, llvm::ArrayRef<WideUse> uses);
  Value follow(const clang::FunctionDecl& callee, llvm::ArrayRef<const clang::Expr*> arguments,
               const Value& self, std::vector<Value>& given);
  bool can_follow(const clang::FunctionDecl*& callee, std::size_t arguments) const;

  // launches.cpp
  bool launch(const clang::CallExpr& expression);
  bool pack_argument(const clang::BinaryOperator& assignment);
  std::vector<Value> packed_arguments(const clang::Expr* array, unsigned count);
  Thread::Triple dimensions(const clang::Expr* expression);

  bool running() { return state_.live && ++steps_ < most_steps; }
  static constexpr int most_steps = 100000;

  const Program& program_;
  Thread thread_;
  State state_;
  llvm::DenseMap<const clang::VarDecl*, Place> references_;
  llvm::DenseSet<const clang::VarDecl*> changed_records_;
  llvm::DenseSet<const clang::VarDecl*> escaped_;                  // a pointer may lead to these
  llvm::DenseSet<const clang::VarDecl*> escaped_structs_;          // likewise, so their members are not known
  llvm::DenseMap<const clang::DeclContext*, Variables> captured_;  // by copy, for each closure type
  // The elements of launches' arrays of arguments, by array and index.
  llvm::DenseMap<std::pair<const clang::Decl*, std::int64_t>, const clang::Expr*> packed_;
  std::vector<Frame> frames_;
  std::vector<Exits> loops_;
  std::vector<State> switches_;
  bool arguments_changed_ = false;
  int steps_ = 0;
};

// What cudaMalloc(&pointer, size) and its kin set; null for any other call.
const clang::Expr* allocated_by(const clang::CallExpr& call);

}  // namespace check
