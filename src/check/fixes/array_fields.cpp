#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"

namespace check {

using namespace clang;

bool ArrayReader::is_array_field(const ValueDecl* declared) const {
  if (layout_ != ArrayLayout::columns || !isa_and_nonnull<FieldDecl>(declared)) return false;
  const ConstantArrayType* array = program_.context.getAsConstantArrayType(declared->getType());
  return array != nullptr && declaresSameEntity(array->getElementType()->getAsRecordDecl(), record_);
}

// `T items[N];` becomes `aligned::soa_array<T, N> items;`.
void ArrayReader::describe_array_field(const FieldDecl& field, ArrayHolder& holder) {
  const RecordDecl& outer = *field.getParent();
  holder.is_allocated = true;
  holder.element_size = size_in_bytes(*record_);
  const auto array = field.getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>();
  const auto is_declared_with_it = [&](const FieldDecl* other) {
    return other != &field && other->getBeginLoc() == field.getBeginLoc();
  };
  if (!array || !is_written_out(field.getSourceRange()) || !is_written_out(array.getBracketsRange()) ||
      array.getElementLoc().getBeginLoc() != field.getBeginLoc() || field.hasInClassInitializer() ||
      field.hasAttrs() || field.getType().isConstQualified() || &as_written(outer) != &outer ||
      llvm::any_of(outer.fields(), is_declared_with_it))
    return holder.obstacle.note(holder.place,
                                "declares '" + holder.name + "' with more than a type and a length");
  const StringRef element = program_.text(array.getElementLoc().getSourceRange());
  const StringRef length = program_.text(array.getBracketsRange()).drop_front().drop_back().trim();
  holder.edits = include_at(field.getLocation());
  holder.edits.insert(
      replacing(program_, field.getBeginLoc(), end_of(program_, array.getBracketsRange()),
                fmt::format("aligned::soa_array<{}, {}> {}", element.str(), length.str(), holder.name)));
  require_free_layout(program_, outer, *record_, holder.needs.emplace_back());
  for (const FunctionDecl* kernel : program_.functions) {
    for (const ParmVarDecl* parameter : is_kernel(*kernel) ? kernel->parameters() : std::nullopt) {
      const QualType target = parameter->getType()->getPointeeType();
      const RecordDecl* pointed_to = target.isNull() ? nullptr : record_of(target);
      if (pointed_to != nullptr && contains(*pointed_to, outer))
        holder.kernel_arguments.emplace(plain_name(*kernel), parameter->getFunctionScopeIndex());
    }
  }
}

// It may only stand for a pointer to its first element.
void ArrayReader::read_array_field(const Expr& mention) {
  const auto* name = dyn_cast<DeclRefExpr>(&mention);
  const ValueDecl* field = name != nullptr ? name->getDecl() : field_named_by(&mention);
  const auto* conversion =
      is_array_field(field) ? dyn_cast_or_null<ImplicitCastExpr>(parent_of(&mention)) : nullptr;
  if (is_array_field(field) && (conversion == nullptr || conversion->getCastKind() != CK_ArrayToPointerDecay))
    refuse(key_of(*field), mention, "uses '" + field->getNameAsString() + "' as a whole");
}

}  // namespace check
