#include "check/fixes/element_arrays.hpp"

#include "check/fixes/statement_text.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

class ArrayFinder {
 public:
  ArrayFinder(const Program& program, const FunctionDecl& function, const ElementKernel& kernel)
      : program_(program),
        kernel_(kernel),
        parents_(function.getBody()),
        uses_(memory_uses_in(program, function, *function.getBody())) {}

  std::vector<ElementArray> find(bool of_any_struct) {
    std::vector<std::pair<std::string, std::vector<const MemoryUse*>>> by_start;
    for (const MemoryUse& use : uses_.all) {
      const std::optional<std::string> start = start_of(use, of_any_struct);
      if (!start) continue;
      auto known = llvm::find_if(by_start, [&](const auto& each) { return each.first == *start; });
      (known != by_start.end() ? *known : by_start.emplace_back(*start, std::vector<const MemoryUse*>()))
          .second.push_back(&use);
    }
    std::vector<ElementArray> arrays;
    for (const auto& [start, uses] : by_start) {
      ElementArray array{start};
      std::vector<const Expr*> assignments;
      for (const MemoryUse* use : uses) {
        array.mentions.push_back(element_of(*use));
        array.is_read |= use->reads;
        array.is_written |= use->writes;
        if (is_assigned_whole(*use)) assignments.push_back(use->site);
      }
      // Otherwise the array may be shorter than the count, or null.
      if (!is_always_among(array.mentions)) continue;
      array.is_read |= !is_always_among(assignments);
      for (const MemoryUse* use : uses) moved_[use] = arrays.size();
      arrays.push_back(array);
    }
    return arrays;
  }

  // Threads are in no order, so only one thread's own accesses can count on each other's. A loop has one.
  void add_conditions(const std::vector<ElementArray>& arrays, FixPlan& plan) const {
    for (const MemoryUse& other : uses_.all) {
      const auto its_array = moved_.find(&other);
      const bool is_moved = its_array != moved_.end();
      const std::string place = program_.place_name(other.site->getExprLoc());
      if (other.writes && !is_local(other) && !is_in_work(other.site))
        plan.refuse(place + " is also run by threads that have no element");
      if (other.atomic != nullptr) plan.reorders_arithmetic |= other.atomic->getType()->isFloatingType();
      if (kernel_.is_loop() && !is_moved && other.writes && !is_local(other) &&
          (other.atomic == nullptr || !is_discarded(*other.atomic, parents_)))
        plan.refuse(place + " writes where the order of a thread's iterations may matter");
      for (const auto& [use, index] : moved_) {
        // Arrays that are both written are tested at run time.
        const bool is_tested =
            is_moved && (its_array->second == index || arrays[its_array->second].is_written || !use->writes);
        if (is_tested || (!other.writes && !arrays[index].is_written)) continue;
        const VarDecl* base = base_of(use->access);
        if (base != nullptr && base == base_of(other.access))
          plan.refuse(fmt::format("{} uses another element of '{}', which is written", place,
                                  base->getNameAsString()));
        const MemoryUse *read = use->writes ? &other : use, *write = use->writes ? use : &other;
        const bool reads_first =
            !read->writes &&
            (!write->writes || (read < write && !is_repeated(*write) && !is_repeated(*read)));
        if (reads_first && (is_moved || !kernel_.is_loop())) continue;
        const Apart apart = never_overlap(program_, use->access, other.access);
        plan.assume_unless(apart.obstacle, apart.assumption);
      }
    }
  }

 private:
  static bool is_local(const MemoryUse& use) {
    const VarDecl* base = base_of(use.access);
    return base != nullptr && base->isLocalVarDecl() && base->hasLocalStorage();
  }

  bool is_in_work(const Stmt* part) const {
    return llvm::any_of(kernel_.work, [&](const Stmt* each) { return lies_within(part, each, parents_); });
  }

  bool is_repeated(const MemoryUse& use) const {
    for (const Stmt* outer = use.site; outer != nullptr && outer != kernel_.test;
         outer = parents_.getParent(outer)) {
      if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(outer)) return true;
    }
    return false;
  }

  bool is_assigned_whole(const MemoryUse& use) const {
    const Stmt* parent = parents_.getParentIgnoreParens(use.site);
    const auto* call = dyn_cast<CXXOperatorCallExpr>(parent);
    return use.site == element_of(use) && use.writes && !use.reads &&
           (isa<BinaryOperator>(parent) ||
            (call != nullptr && call->getOperator() == OO_Equal &&
             (as_plain_assignment(call) != nullptr ||
              !program_.sources.is_in_project(call->getDirectCallee()->getLocation()))));
  }

  bool is_always_among(ArrayRef<const Expr*> parts) const {
    return always_runs_one_of(parts, kernel_.work, parents_);
  }

  static const ArraySubscriptExpr* element_of(const MemoryUse& use) {
    const Expr* object = use.site;
    while (isa<MemberExpr>(object) && !cast<MemberExpr>(object)->isArrow())
      object = cast<MemberExpr>(object)->getBase()->IgnoreParens();
    return use.is_exact() ? dyn_cast<ArraySubscriptExpr>(object) : nullptr;
  }

  std::optional<std::string> start_of(const MemoryUse& use, bool of_any_struct) const {
    constexpr std::uint64_t widest_bits = 128, most_staged_bits = 512;
    const ArraySubscriptExpr* element = element_of(use);
    if (element == nullptr || !kernel_.is_uniform(*element->getBase()) ||
        !written_at(program_, element->getSourceRange()) || !is_in_work(element))
      return std::nullopt;
    const QualType type = element->getType();
    const TypeInfo layout = program_.context.getTypeInfo(type);
    const std::optional<Splice> base = written_at(program_, element->getBase()->getSourceRange());
    const bool can_move = of_any_struct ? use.site == element && layout.Width <= most_staged_bits
                                        : layout.Width == layout.Align && layout.Width < widest_bits;
    if (!base || !can_move || type->isArrayType() || !type.isTriviallyCopyableType(program_.context))
      return std::nullopt;
    const Formula offset = kernel_.value(*element->getIdx()) - kernel_.flat_index();
    if (offset == 0) return base->text;
    const auto* sum = dyn_cast<BinaryOperator>(element->getIdx()->IgnoreParenImpCasts());
    if (sum == nullptr || sum->getOpcode() != BO_Add) return std::nullopt;
    for (const Expr* term : {sum->getLHS(), sum->getRHS()}) {
      const std::optional<Splice> text = written_at(program_, term->getSourceRange());
      if (text && kernel_.is_uniform(*term) && kernel_.value(*term) == offset)
        return as_operand(base->text) + " + " + as_operand(text->text);
    }
    return std::nullopt;
  }

  const Program& program_;
  const ElementKernel& kernel_;
  const ParentMap parents_;
  const MemoryUses uses_;
  std::map<const MemoryUse*, std::size_t> moved_;  // with the index of its array
};

}  // namespace

std::vector<ElementArray> element_arrays_of(const Program& program, const FunctionDecl& function,
                                            const ElementKernel& kernel, FixPlan& plan) {
  ArrayFinder finder(program, function, kernel);
  std::vector<ElementArray> arrays = finder.find(false);
  // Other structs go through shared memory, which would slow the small elements down.
  if (arrays.empty()) arrays = finder.find(true);
  finder.add_conditions(arrays, plan);
  return arrays;
}

}  // namespace check
