#include "check/fixes/kernel_text.hpp"
#include "check/fixes/solitary_kernel.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

const Stmt* first_statement_in(const Stmt* root, llvm::function_ref<bool(const Stmt&)> is_sought) {
  const Stmt* found = nullptr;
  holds_statement(root,
                  [&](const Stmt& part) { return (found = is_sought(part) ? &part : nullptr) != nullptr; });
  return found;
}

bool names_block_index(const Stmt& part) {
  const VarDecl* variable = variable_named_by(&part);
  return variable != nullptr && plain_name(*variable) == "blockIdx" && !variable->isLocalVarDeclOrParm();
}

// One block runs the kernel's code for many, one after the other. Returns whether that uses shared memory.
bool check_blocks_can_take_turns(const Program& program, const FunctionDecl& kernel, const MemoryUses& uses,
                                 Plan& plan) {
  constexpr std::int64_t shared_bytes_to_spare = 16 << 10;
  const auto refuse = [&](SourceLocation place, const char* what) {
    plan.refuse(program.place_name(place) + " " + what);
  };
  plan.refuse(uses.not_understood);
  if (uses.orders.isValid()) refuse(uses.orders, "lets other threads look at memory before the kernel ends");
  std::set<const VarDecl*> shared;
  std::vector<const FunctionDecl*> functions{&kernel};
  llvm::append_range(functions, uses.helpers);
  for (const FunctionDecl* function : functions) {
    for_each_statement(function->getBody(), [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      if (variable != nullptr && is_marked(*variable, "shared")) shared.insert(variable);
      const FunctionDecl* callee = function_used_by(part);
      if (callee != nullptr && is_in_namespace(*callee, "cooperative_groups"))
        refuse(part.getBeginLoc(), "uses cooperative groups");
    });
  }
  std::int64_t bytes = 0;
  for (const VarDecl* variable : shared) {
    if (!variable->hasExternalStorage())
      bytes += program.context.getTypeSizeInChars(variable->getType()).getQuantity();
    if (variable->hasExternalStorage() || bytes > shared_bytes_to_spare)
      refuse(variable->getLocation(), "has shared memory beside which the sums might not fit");
  }
  const Stmt* exit =
      first_statement_in(kernel.getBody(), [](const Stmt& part) { return isa<ReturnStmt>(part); });
  if (exit != nullptr && (uses.waits.isValid() || !shared.empty()))
    refuse(exit->getBeginLoc(), "ends a thread early, in a kernel whose threads work together");
  return !shared.empty();
}

// The sums reach memory late, so nothing else may look at it.
void check_sums_are_unseen(SolitaryKernel& kernel, ArrayRef<const PlacedAccess*> sums, FixPlan& plan) {
  const Program& program = kernel.values.program;
  for (const PlacedAccess* sum : sums) {
    for (const PlacedAccess& other : kernel.accesses) {
      if (llvm::is_contained(sums, &other) || other.is_own() || other.address == 0) continue;
      if (const VarDecl* base =
              other.base == sum->base && sum->source != nullptr ? sum->source->variable : nullptr)
        plan.refuse(fmt::format("{} uses '{}' too, which would not have its sums yet",
                                program.place_name(other.object->getExprLoc()), base->getNameAsString()));
      const Apart apart = never_overlap(program, {sum->object, &sum->frame->function},
                                        {other.object, &other.frame->function});
      plan.assume_unless(apart.obstacle, apart.assumption);
    }
  }
}

// A helper gets what the kernel's lambda has, as a parameter of the same name.
void hand_down(KernelText& text, const Program& program, const CallFrame& frame, const std::string& type,
               const std::string& name, bool has_other) {
  if (frame.caller == nullptr) return;
  const FunctionDecl& helper = as_written(frame.function);
  const auto* call = dyn_cast<CallExpr>(frame.call);
  const FunctionTypeLoc signature = helper.getFunctionTypeLoc();
  if (call == nullptr || plain_name(helper).empty() || !signature || helper.getPreviousDecl() != nullptr ||
      helper.getMostRecentDecl() != &helper || helper.getMinRequiredArguments() != helper.getNumParams() ||
      !is_device_only(helper) || !signature.getRParenLoc().isFileID() || !call->getRParenLoc().isFileID())
    return text.refuse(helper.getLocation(), fmt::format("would need '{}' as another parameter", name));
  const std::size_t opening = program.manager.getFileOffset(signature.getLParenLoc()) + 1,
                    closing = program.manager.getFileOffset(signature.getRParenLoc()),
                    last = program.manager.getFileOffset(call->getRParenLoc());
  const bool is_first = helper.param_empty() && !has_other;
  const char* comma = is_first ? "" : ", ";
  text.add(frame, {is_first ? opening : closing, closing, fmt::format("{}{} {}", comma, type, name)});
  text.add(*frame.caller, {last, last, comma + name});
}

class BlockSumsWriter {
 public:
  BlockSumsWriter(SolitaryKernel& kernel, FixPlan& plan) : kernel_(kernel), plan_(plan) {}

  void write(const common::OnLines& fix) {
    const auto& body = *cast<CompoundStmt>(function_.getBody());
    const MemoryUses uses = memory_uses_in(program_, function_, body);
    const bool uses_shared = check_blocks_can_take_turns(program_, function_, uses, plan_);
    for (const FunctionDecl* helper : uses.helpers) reserve_name_of(*helper);
    // The other atomics on the same array go with them, even if the profiled launch never came to those.
    for (const PlacedAccess& access : kernel_.accesses) {
      const auto shares_array = [&](const PlacedAccess* named) {
        return named == &access || (named->atomic != nullptr && named->base && named->base == access.base);
      };
      if (access.atomic != nullptr && llvm::any_of(kernel_.wasteful, shares_array)) add_sum(access);
    }
    std::optional<Splice> code = statements_of(program_, body);
    if (sums_.empty() || !code)
      return plan_.refuse(first_line_of(fix) + " has no atomicAdd on global memory");
    if (types_.size() != 1 || types_.begin()->empty())
      return plan_.refuse(kernel_.place() + " adds up several types, or one that has no name there");
    check_sums_are_unseen(kernel_, sums_, plan_);
    const bool needs_index = hand_down_block_index();

    common::TextEdits edits = text_.finish(plan_.called_less);
    plan_.refuse(text_.obstacle);
    const Indentation layout(program_, function_, *body.body_front());
    const std::string work = spliced(*code, take_edits_in(edit_for(program_, function_, *code), edits));
    const bool changes_parameters = llvm::any_of(function_.parameters(), [&](const ParmVarDecl* each) {
      return may_change(&body, *each, kernel_.values.top().parents);
    });
    code->text =
        fmt::format("aligned::with_block_sums<{0}>([{1}](uint3{2}, aligned::block_sums<{0}>& {3}) {4}{5});",
                    *types_.begin(), changes_parameters ? "=" : "&", needs_index ? " blockIdx" : "", name_,
                    changes_parameters ? "mutable " : "",
                    layout.block(work + (uses_shared ? layout.line + "__syncthreads();" : "")));
    edits.insert(edit_for(program_, function_, *code));
    plan_.agree_on(kernel_.place(), edits);
    use_header(program_, function_, "aligned/block_sums.hpp", plan_, plan_.lacks_headers);
  }

 private:
  void reserve_name_of(const FunctionDecl& helper) {
    std::set<std::string> taken;
    name_ = unused_name(program_, as_written(helper), name_, taken);
  }

  void add_sum(const PlacedAccess& access) {
    const VarDecl* variable = access.source != nullptr ? access.source->variable : nullptr;
    if (access.object != access.atomic->getArg(0)->IgnoreParens() ||
        (variable != nullptr && is_marked(*variable, "shared")))
      return;
    const CallFrame& frame = *access.frame;
    const std::optional<Splice> callee = written_at(program_, access.atomic->getCallee()->getSourceRange());
    const QualType type = access.atomic->getType();
    if (atomic_operation(program_, *access.atomic) != "Add" || !type->isArithmeticType() || !callee ||
        !is_discarded(*access.atomic, frame.parents))
      return plan_.refuse(program_.place_name(access.atomic->getExprLoc()) +
                          " is not a plain atomicAdd whose result goes unused");
    sums_.push_back(&access);
    text_.add(frame, {callee->begin, callee->end, name_ + ".add"});
    const QualType number = access.object->getType()->getPointeeType();
    types_.insert(written_type(program_, function_, number));
    for (const CallFrame* in = &frame; in->caller != nullptr && have_sums_.insert(in).second;
         in = in->caller) {
      hand_down(text_, program_, *in,
                fmt::format("aligned::block_sums<{}>&", written_type(program_, in->function, number)), name_,
                false);
      use_header(program_, in->function, "aligned/block_sums.hpp", plan_, plan_.lacks_headers);
    }
    plan_.reorders_arithmetic |= type->isFloatingType();
  }

  // Returns whether any code uses it.
  bool hand_down_block_index() {
    std::set<const CallFrame*> users;
    const auto visit = [&](const Stmt& part, const CallFrame& frame) {
      if (!names_block_index(part)) return;
      if (!lies_within(&part, frame.function.getBody(), frame.parents))
        text_.refuse(part.getBeginLoc(), "uses blockIdx in a default value");
      for (const CallFrame* in = &frame; in != nullptr && users.insert(in).second; in = in->caller)
        hand_down(text_, program_, *in, "uint3", "blockIdx", have_sums_.contains(in));
    };
    for_each_executed(kernel_.values, function_.getBody(), kernel_.values.top(), visit);
    return !users.empty();
  }

  static std::vector<Splice> take_edits_in(const common::TextEdit& whole, common::TextEdits& edits) {
    std::vector<Splice> taken;
    std::erase_if(edits, [&](const common::TextEdit& each) {
      const bool is_within =
          each.file == whole.file && each.offset >= whole.offset && each.offset < whole.offset + whole.length;
      if (is_within) taken.push_back({each.offset, each.offset + each.length, each.text});
      return is_within;
    });
    return taken;
  }

  SolitaryKernel& kernel_;
  FixPlan& plan_;
  const Program& program_ = kernel_.values.program;
  const FunctionDecl& function_ = kernel_.function();
  KernelText text_{kernel_.values, "_in_turn"};
  std::set<std::string> types_, taken_;
  std::string name_ = unused_name(program_, function_, "sums", taken_);
  std::vector<const PlacedAccess*> sums_;
  std::set<const CallFrame*> have_sums_;
};

}  // namespace

void plan_fix(const Program& program, const common::ReduceInBlock& fix, FixPlan& plan) {
  for_each_kernel(program, fix, plan,
                  [&](SolitaryKernel& kernel) { BlockSumsWriter(kernel, plan).write(fix); });
}

}  // namespace check
