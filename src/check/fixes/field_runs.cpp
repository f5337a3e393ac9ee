#include "check/fixes/field_runs.hpp"

#include "check/fixes/places.hpp"
#include "check/fixes/whole_copies.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

// One mention of a field of `in[i]`, `*p` or a reference.
struct FieldAccess {
  const MemberExpr* member;
  const Expr* element;  // the pointer, after an arrow
  ObjectUse use;
  std::size_t statement = 0;

  bool writes() const { return use != ObjectUse::read; }
};

// What one statement does to memory.
struct Effects {
  bool is_plain = true;  // it does all of it unconditionally, and nothing else
  std::vector<FieldAccess> fields;
  bool reads_other_memory = false;
  bool writes_other_memory = false;
  std::set<std::string> changed_variables;  // or declared
};

class FieldRuns {
 public:
  FieldRuns(const Program& program, const common::OnElements& fix, const FunctionDecl& function,
            common::TextEdits& edits)
      : program_(program), fix_(fix), function_(function), parents_(function.getBody()), edits_(edits) {}

  void rewrite(const CompoundStmt& block) {
    statements_.assign(block.body_begin(), block.body_end());
    effects_.clear();
    for (const Stmt* statement : statements_) {
      Effects& effects = effects_.emplace_back(
          Effects{isa<Expr, DeclStmt>(statement) && is_written_out(statement->getSourceRange())});
      if (effects.is_plain) read(*statement, effects);
    }
    const auto is_wanted = [&](std::size_t at) {
      return effects_[at].is_plain && !effects_[at].fields.empty() &&
             covers_any(program_, statements_[at]->getSourceRange(), fix_.accesses);
    };
    for (std::size_t first = 0; first < statements_.size(); ++first) {
      if (!is_wanted(first)) continue;
      std::size_t last = first;
      for (std::size_t next = first + 1;
           next < statements_.size() && effects_[next].is_plain && !effects_[next - 1].writes_other_memory;
           ++next) {
        if (!effects_[next].fields.empty()) last = next;
      }
      rewrite_run(first, last);
      first = last;
    }
  }

 private:
  // What a pointer could lead to, as against a value of the function's own.
  bool is_memory(const Stmt& statement) const {
    if (const auto* indexed = dyn_cast<ArraySubscriptExpr>(&statement))
      return indexed->getBase()->IgnoreParenImpCasts()->getType()->isPointerType();
    if (const auto* operation = dyn_cast<UnaryOperator>(&statement))
      return operation->getOpcode() == UO_Deref;
    if (const auto* member = dyn_cast<MemberExpr>(&statement))
      return member->isArrow() || member->getMemberDecl()->getType()->isReferenceType();
    const VarDecl* variable = variable_named_by(&statement);
    if (variable == nullptr || variable->getType().isConstQualified()) return false;
    const auto is_lent = [&](const Expr* mention) {
      return use_of(*mention, parents_) == ObjectUse::lent_const;
    };
    return !is_private(*variable, function_, parents_) ||
           llvm::any_of(mentions_of(*variable, function_.getBody()), is_lent);
  }

  std::string address_of(const FieldAccess& access) const {
    return (access.member->isArrow() ? "" : "&") + program_.text(access.element->getSourceRange()).str();
  }

  static QualType struct_of(const MemberExpr& member) {
    return member.isArrow() ? member.getBase()->getType()->getPointeeType() : member.getBase()->getType();
  }

  // Its address must be the same whenever it is computed, so that is made of local values alone.
  const Expr* element_of(const MemberExpr& member) const {
    const Expr* element = member.getBase()->IgnoreParenImpCasts();
    const QualType type = struct_of(member);
    const VarDecl* reference = variable_named_by(element);
    if (reference != nullptr && !member.isArrow() && !reference->getType()->isReferenceType()) return nullptr;
    const QualType whole = member.isArrow() ? element->getType()->getPointeeType() : element->getType();
    if (!isa<FieldDecl>(member.getMemberDecl()) || !is_movable_struct(type, fix_.size, program_.context) ||
        type->isUnionType() || whole.isNull() || !program_.context.hasSameUnqualifiedType(type, whole) ||
        type->getAs<SubstTemplateTypeParmType>() != nullptr || !is_written_out(member.getSourceRange()) ||
        !isa<ArraySubscriptExpr, DeclRefExpr>(element) || (!member.isArrow() && !is_memory(*element)) ||
        element->HasSideEffects(program_.context))
      return nullptr;
    const auto is_inner_memory = [&](const Stmt& part) {
      return (&part != element || member.isArrow()) && is_memory(part);
    };
    return holds_statement(element, is_inner_memory) ? nullptr : element;
  }

  void read(const Stmt& statement, Effects& effects) const {
    const auto* expression = dyn_cast<Expr>(&statement);
    const auto* member = dyn_cast<MemberExpr>(&statement);
    const auto* call = dyn_cast<CallExpr>(&statement);
    const auto* construction = dyn_cast<CXXConstructExpr>(&statement);
    const auto* operation = dyn_cast<BinaryOperator>(&statement);
    if (isa<AbstractConditionalOperator, LambdaExpr, StmtExpr, UnaryExprOrTypeTraitExpr>(statement) ||
        (operation != nullptr && (operation->isLogicalOp() || operation->isCommaOp())) ||
        (call != nullptr && !is_arithmetic_call(program_, *call)) ||
        (construction != nullptr && !construction->getConstructor()->isTrivial()))
      effects.is_plain = false;
    if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls()) {
        if (const auto* named = dyn_cast<NamedDecl>(declaration))
          effects.changed_variables.insert(named->getNameAsString());
      }
    }
    const Expr* element = member != nullptr ? element_of(*member) : nullptr;
    const VarDecl* variable = variable_named_by(&statement);
    if (element != nullptr || variable != nullptr || is_memory(statement)) {
      const ObjectUse use = use_of(*expression, parents_);
      if (use == ObjectUse::lent || use == ObjectUse::lent_const) effects.is_plain = false;
      if (element != nullptr) return effects.fields.push_back({member, element, use});
      if (is_memory(statement)) {
        (use == ObjectUse::read ? effects.reads_other_memory : effects.writes_other_memory) = true;
      } else if (use != ObjectUse::read) {
        effects.changed_variables.insert(variable->getNameAsString());
      }
    }
    for (const Stmt* child : statement.children()) {
      if (child != nullptr) read(*child, effects);
    }
  }

  static bool is_restricted(const FieldAccess& access) {
    const auto* indexed = dyn_cast<ArraySubscriptExpr>(access.element);
    return (indexed != nullptr ? indexed->getBase()->IgnoreParenImpCasts() : access.element)
        ->getType()
        .isRestrictQualified();
  }

  // Two elements of one type are the same or apart, so only the same field can meet. In elements of two
  // types, as when an image is converted in place, any two may.
  static bool may_meet(const FieldAccess& a, const FieldAccess& b) {
    if (record_of(struct_of(*a.member)) != record_of(struct_of(*b.member)))
      return !is_restricted(a) && !is_restricted(b);
    return a.member->getMemberDecl() == b.member->getMemberDecl();
  }

  // A copy would miss such a write.
  bool may_read_anothers_write(const std::vector<FieldAccess>& accesses) const {
    return llvm::any_of(accesses, [&](const FieldAccess& write) {
      return write.writes() && llvm::any_of(accesses, [&](const FieldAccess& other) {
               const bool is_later = other.statement > write.statement ||
                                     (other.statement == write.statement && other.writes());
               return is_later && may_meet(write, other) && address_of(other) != address_of(write);
             });
    });
  }

  std::string new_name_for(const Expr& element) {
    const auto* indexed = dyn_cast<ArraySubscriptExpr>(&element);
    const VarDecl* array =
        variable_named_by(indexed != nullptr ? indexed->getBase()->IgnoreParenImpCasts() : &element);
    const std::string stem = array != nullptr ? array->getNameAsString() + "_value" : "element";
    std::string name = stem;
    for (int number = 2;
         program_.text(function_.getSourceRange()).contains(name) || !names_.insert(name).second; ++number)
      name = stem + std::to_string(number);
    return name;
  }

  // A store of fields that the thread did not write could undo another thread's.
  static bool writes_every_field(const std::vector<FieldAccess>& accesses) {
    const RecordDecl& record = *record_of(struct_of(*accesses.front().member));
    return std::ranges::distance(record.fields()) == std::ssize(parts_of(record)) &&
           llvm::all_of(record.fields(), [&](const FieldDecl* field) {
             return field->getType()->isScalarType() &&
                    llvm::any_of(accesses, [&](const FieldAccess& access) {
                      return access.writes() && access.member->getMemberDecl() == field;
                    });
           });
  }

  std::string declaration_of(const std::string& name, const std::vector<FieldAccess>& accesses) const {
    const FieldAccess& first = accesses.front();
    const std::string address = address_of(first);
    const auto is_read = [](const FieldAccess& access) { return access.use != ObjectUse::written; };
    if (llvm::any_of(accesses, is_read) || !struct_of(*first.member).isTrivialType(program_.context)) {
      const bool is_written = llvm::any_of(accesses, std::mem_fn(&FieldAccess::writes));
      return fmt::format("{}auto {} = aligned::load({});", is_written ? "" : "const ", name, address);
    }
    return function_.isTemplateInstantiation()
               ? fmt::format("std::remove_pointer_t<std::decay_t<decltype({})>> {};", address, name)
               : fmt::format("{} {};", type_name(struct_of(*first.member), program_.context), name);
  }

  void rewrite_run(std::size_t first, std::size_t last) {
    Effects all;
    for (std::size_t at = first; at <= last; ++at) {
      for (const FieldAccess& access : effects_[at].fields) all.fields.emplace_back(access).statement = at;
      all.reads_other_memory |= effects_[at].reads_other_memory;
      all.writes_other_memory |= effects_[at].writes_other_memory;
      all.changed_variables.merge(effects_[at].changed_variables);
    }
    const auto is_changed = [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      return variable != nullptr && all.changed_variables.contains(variable->getNameAsString());
    };
    if (may_hide_code(program_, {statements_[first]->getBeginLoc(), statements_[last]->getEndLoc()})) return;
    if (may_read_anothers_write(all.fields) || llvm::any_of(all.fields, [&](const FieldAccess& access) {
          return holds_statement(access.element, is_changed);
        }))
      return;

    std::map<std::string, std::vector<FieldAccess>> by_element;
    for (const FieldAccess& access : all.fields) by_element[address_of(access)].push_back(access);
    const std::string line_break = break_before(program_, statements_[first]->getBeginLoc());
    std::string loads, stores;
    for (const auto& [address, accesses] : by_element) {
      const bool is_written = llvm::any_of(accesses, std::mem_fn(&FieldAccess::writes));
      // Any other pointer could point into an element whose store is put off.
      if (accesses.size() < 2 || (is_written && (!writes_every_field(accesses) || all.reads_other_memory ||
                                                 all.writes_other_memory)))
        continue;
      const std::string name = new_name_for(*accesses.front().element);
      loads += declaration_of(name, accesses) + line_break;
      if (is_written) stores += fmt::format("{}aligned::store({}, {});", line_break, address, name);
      for (const FieldAccess& access : accesses)
        edits_.insert(
            replacing(program_, access.member->getBeginLoc(), access.member->getMemberLoc(), name + "."));
    }
    if (!loads.empty()) edits_.insert(inserting(program_, statements_[first]->getBeginLoc(), loads));
    if (stores.empty()) return;
    const SourceLocation end = statements_[last]->getEndLoc();
    const std::size_t offset = program_.manager.getFileOffset(end);
    edits_.insert({program_.locate(end).file, file_text(program_, end).find(';', offset) + 1, 0, stores});
  }

  const Program& program_;
  const common::OnElements& fix_;
  const FunctionDecl& function_;
  ParentMap parents_;
  common::TextEdits& edits_;
  std::vector<const Stmt*> statements_;  // of the block at hand
  std::vector<Effects> effects_;         // of each of them
  std::set<std::string> names_;
};

}  // namespace

common::TextEdits rewrite_field_runs(const Program& program, const common::OnElements& fix,
                                     const FunctionDecl& function) {
  common::TextEdits edits;
  FieldRuns runs(program, fix, function, edits);
  for_each_statement(function.getBody(), [&](const Stmt& statement) {
    if (const auto* block = dyn_cast<CompoundStmt>(&statement)) runs.rewrite(*block);
  });
  return edits;
}

}  // namespace check
