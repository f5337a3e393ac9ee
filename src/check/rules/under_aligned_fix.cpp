
#include "check/core/source_text.hpp"
#include "check/rules/by_value_param.hpp"
#include "check/rules/under_aligned.hpp"

namespace check {

using namespace clang;

namespace {

// As in `struct EXPORT Name`. A macro counts even if it is empty in this build.
bool may_have_gnu_attribute(const Program& program, const RecordDecl& record) {
  const std::optional<Token> next =
      Lexer::findNextToken(record.getInnerLocStart(), program.manager, program.context.getLangOpts());
  return next && next->is(tok::raw_identifier) && next->getLocation() != record.getLocation() &&
         next->getLocation() != record.getQualifierLoc().getBeginLoc();
}

// Whether a void* can be seen to come from a step into other memory, here or in the function that returns it.
bool is_carved(const Expr* pointer, int depth = 0) {
  if (pointer == nullptr || depth > 4) return false;
  const auto steps = [](const Stmt& part) {
    const auto* operation = dyn_cast<BinaryOperator>(&part);
    return operation != nullptr && operation->getType()->isPointerType() &&
           operation->getOpcode() != BO_Assign;
  };
  pointer = pointer->IgnoreParenCasts();
  if (const VarDecl* variable = variable_named_by(pointer)) return is_carved(variable->getInit(), depth + 1);
  const auto* call = dyn_cast<CallExpr>(pointer);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr ? holds_statement(callee->getBody(), steps) : steps(*pointer);
}

class ObstacleFinder {
 public:
  ObstacleFinder(const Program& program, const RecordDecl& record, unsigned alignment)
      : program_(program), record_(record), alignment_(alignment) {}

  std::string find() const {
    const std::string obstacle = layout_obstacle();
    const bool blames_by_value = program_.request.blame_by_value_for_alignas && alignment_ > 4;
    return obstacle.empty() && blames_by_value ? by_value_obstacle() : obstacle;
  }

  std::string layout_obstacle() const {
    if (!program_.context.getLangOpts().CPlusPlus11)
      return "it is also compiled as C, or as C++ before C++11";
    const std::uint64_t size = size_in_bytes(record_), natural = alignment_in_bytes(record_);
    if (size % alignment_ != 0 || natural > alignment_) {
      return fmt::format("it has {} bytes, aligned to {}, in the {} view of '{}'", size, natural,
                         program_.request.view.name(), display_path(program_.request.unit.file));
    }
    for (const RecordDecl* outer : program_.records) {
      if (changes_layout(*outer)) return "the layout of '" + record_name(*outer) + "' would change";
    }
    for (const ValueDecl* variable : program_.variables) {
      if (const RecordDecl* outer = changed_within(variable->getType()))
        return "the layout of '" + record_name(*outer) + "' would change";
    }
    for (const auto& cast : program_.casts) {
      if (reinterprets(*cast.node, cast.function))
        return program_.place_name(cast.node->getBeginLoc()) +
               " casts other memory to it, which may be less aligned";
    }
    return "";
  }

 private:
  // The record that `type` is, if ours is or lies inside it.
  const RecordDecl* holder(QualType type) const {
    const RecordDecl* outer = record_of(type);
    return outer != nullptr && contains(*outer, record_) ? outer : nullptr;
  }

  // A library's records are found through types such as std::vector<std::pair<int, Record>>.
  const RecordDecl* changed_within(QualType type) const {
    const RecordDecl* outer =
        record_of(QualType(type.getNonReferenceType()->getPointeeOrArrayElementType(), 0));
    if (outer != nullptr && changes_layout(*outer)) return outer;
    for (const QualType argument : type_arguments(outer)) {
      if (const RecordDecl* changed = argument.isNull() ? nullptr : changed_within(argument)) return changed;
    }
    return nullptr;
  }

  bool changes_layout(const RecordDecl& outer) const {
    if (&outer == &record_ || !contains(outer, record_)) return false;
    const ASTRecordLayout& layout = program_.context.getASTRecordLayout(&outer);
    if (size_in_bytes(outer) % alignment_ != 0 || outer.hasAttr<PackedAttr>() ||
        outer.hasAttr<MaxFieldAlignmentAttr>())
      return true;
    for (const FieldDecl* field : outer.fields()) {
      const RecordDecl* inner = holder(field->getType());
      if (inner == nullptr) continue;
      if (program_.context.getFieldOffset(field) / 8 % alignment_ != 0 || changes_layout(*inner)) return true;
    }
    const auto* derived = dyn_cast<CXXRecordDecl>(&outer);
    return derived != nullptr && llvm::any_of(derived->bases(), [&](const CXXBaseSpecifier& base) {
             const auto* inner = cast_or_null<CXXRecordDecl>(holder(base.getType()));
             return inner != nullptr &&
                    (base.isVirtual() || layout.getBaseClassOffset(inner).getQuantity() % alignment_ != 0 ||
                     changes_layout(*inner));
           });
  }

  bool reinterprets(const ExplicitCastExpr& cast, const FunctionDecl* function) const {
    const QualType target = cast.isGLValue() ? cast.getType() : cast.getType()->getPointeeType();
    if (!reinterprets_memory(cast) || holder(target) == nullptr) return false;
    const QualType source = cast.getSubExpr()->IgnoreParenCasts()->getType();
    // On the host, any other void* is what an allocator returns.
    const bool on_device = function != nullptr && (is_kernel(*function) || is_marked(*function, "device"));
    if (source->isVoidPointerType()) return on_device || is_carved(cast.getSubExpr());
    return holder(source->getPointeeType()) == nullptr;
  }

  // Aligning it must not trade this finding for a C2719 that cannot be repaired in turn.
  std::string by_value_obstacle() const {
    for (const FunctionDecl* function : program_.functions) {
      for (const ParmVarDecl* parameter : function->parameters()) {
        if (holder(parameter->getType()) == nullptr || is_device_only(*function)) continue;
        if (reference_obstacle(program_, *function, parameter->getFunctionScopeIndex()).empty()) continue;
        return "'" + function_name(*function) + "' takes it by value, which older MSVC would then refuse";
      }
    }
    for (const auto& signature : program_.signatures) {
      for (const QualType type : signature.node.getTypePtr()->getParamTypes()) {
        if (holder(type) != nullptr)
          return "a function type takes it by value, which older MSVC would then refuse";
      }
    }
    return "";
  }

  const Program& program_;
  const RecordDecl& record_;
  unsigned alignment_;
};

}  // namespace

std::string alignas_key(const Program& program, const RecordDecl& record, unsigned alignment) {
  return fmt::format("alignas({}) {}", alignment, program.key_of(record));
}

Repair plan_alignas(const Program& program, const RecordDecl& record, unsigned alignment) {
  Repair repair{.definition_seen = true, .changes_layout = true};
  const SourceLocation keyword = record.getInnerLocStart();
  if (&as_written(record) != &record) {
    repair.obstacle = "other instantiations of the template may need another alignment";
  } else if (keyword.isMacroID() || !program.text(keyword).equals_insensitive(record.getKindName())) {
    repair.obstacle = "it is declared by a macro";
  } else if (record.hasAttr<AlignedAttr>()) {
    repair.obstacle = "it already requests an alignment";
  } else if (may_have_gnu_attribute(program, record)) {
    repair.obstacle =
        "an attribute or macro stands before its name, and GCC 12 refuses alignas beside __attribute__";
  } else {
    const SourceLocation after = keyword.getLocWithOffset(static_cast<int>(record.getKindName().size()));
    repair.edits.insert(program.edit(after, 0, fmt::format(" alignas({})", alignment)));
  }
  return repair;
}

std::string alignment_obstacle(const Program& program, const RecordDecl& record, unsigned alignment) {
  return ObstacleFinder(program, record, alignment).layout_obstacle();
}

void find_alignas_obstacles(const Program& program, Repairs& repairs) {
  if (program.request.settings.proposed.empty()) return;
  for (const RecordDecl* record : program.records) {
    for (const unsigned alignment : {2U, 4U, 8U, 16U, 32U}) {
      const std::string key = alignas_key(program, *record, alignment);
      if (program.request.settings.proposed.contains(key))
        repairs[key].merge({.obstacle = ObstacleFinder(program, *record, alignment).find()});
    }
  }
}

}  // namespace check
