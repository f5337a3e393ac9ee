#include "check/ast/record_layouts.hpp"

namespace check {

using namespace clang;

namespace {

// The Windows views pair a third party's headers with a standard library that they were not written for.
bool is_measured(const Program& program, const RecordDecl& record) {
  const Origin origin = program.sources.origin(record);
  return origin == Origin::user || (origin == Origin::third_party && !program.request.view.on_windows());
}

void add_member(const Program& program, RecordLayout& layout, Member member, QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  layout.hazards.long_double |= is_made_of_long_double(program, type);
  layout.hazards.member_pointer |= element->isMemberPointerType();
  if (const RecordDecl* record = record_of(type)) {
    member.from_library = !program.sources.is_users(*record);
    if (is_measured(program, *record)) member.record = program.key_of(*record);
  }
  layout.members.push_back(std::move(member));
}

bool has_tail_padding(const RecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  std::uint64_t end = 0;
  for (const FieldDecl* field : record.fields()) {
    if (!field->isBitField()) end = context.getFieldOffset(field) + context.getTypeSize(field->getType());
  }
  return end != size_in_bytes(record) * 8;
}

void add_bases(const Program& program, const CXXRecordDecl& record, RecordLayout& layout) {
  const ASTContext& context = program.context;
  const ASTRecordLayout& offsets = context.getASTRecordLayout(&record);
  layout.hazards.virtuals = record.isDynamicClass();
  for (const CXXBaseSpecifier& specifier : record.bases()) {
    const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    if (base == nullptr || base->isInvalidDecl()) continue;
    const CharUnits offset =
        specifier.isVirtual() ? offsets.getVBaseClassOffset(base) : offsets.getBaseClassOffset(base);
    // One empty base before a scalar, or a base without tail padding, is laid out alike everywhere.
    const bool starts_with_record =
        !record.field_empty() && record_of(record.field_begin()->getType()) != nullptr;
    const bool has_rival = record.getNumBases() > 1 || base->getNumBases() != 0 || starts_with_record;
    layout.hazards.empty_base |= base->isEmpty() && has_rival;
    layout.hazards.padded_base |= !base->isEmpty() && (record.getNumBases() > 1 || has_tail_padding(*base));
    add_member(program, layout,
               {"base " + record_name(*base), static_cast<std::uint64_t>(context.toBits(offset)),
                base->isEmpty() ? 0 : context.getTypeSize(specifier.getType())},
               specifier.getType());
  }
}

RecordLayout measure(const Program& program, const RecordDecl& record) {
  const ASTContext& context = program.context;
  // An instantiation is placed at the template's definition, not at its first declaration.
  RecordLayout layout{record_name(record), program.locate(as_written(record).getLocation()),
                      size_in_bytes(record), alignment_in_bytes(record)};
  layout.is_instance = isa<ClassTemplateSpecializationDecl>(record);
  layout.from_library = !program.sources.is_users(record);
  if (const auto* with_bases = dyn_cast<CXXRecordDecl>(&record)) add_bases(program, *with_bases, layout);
  for (const FieldDecl* field : record.fields()) {
    const QualType type = field->getType();
    std::uint64_t size = type->isIncompleteArrayType() ? 0 : context.getTypeSize(type);
    if (const CXXRecordDecl* inner = type->getAsCXXRecordDecl(); inner != nullptr && inner->isEmpty())
      size = 0;
    if (field->isBitField()) size = field->getBitWidth()->EvaluateKnownConstInt(context).getZExtValue();
    layout.hazards.no_unique_address |= field->hasAttr<NoUniqueAddressAttr>();
    const StringRef name = plain_name(*field);
    add_member(program, layout,
               {name.empty() ? "(unnamed)" : name.str(), context.getFieldOffset(field), size}, type);
  }
  return layout;
}

// Besides the user's records, those that --layout may mean: a library's, or one behind an alias.
void measure_named(const Program& program, Layouts& layouts) {
  const std::string& wanted = program.request.settings.layout_of;
  const auto consider = [&](QualType type, const std::string& alias) {
    const RecordDecl* record = record_of(type->getPointeeOrArrayElementType()->getCanonicalTypeInternal());
    if (record == nullptr || (alias != wanted && record_name(*record) != wanted)) return;
    RecordLayout layout = measure(program, *record);
    layout.name = wanted;
    layouts[program.key_of(*record)] = std::move(layout);
  };
  for (const ValueDecl* variable : program.variables) consider(variable->getType().getNonReferenceType(), "");
  for (const TypedefNameDecl* alias : program.aliases)
    consider(alias->getUnderlyingType(), alias->getNameAsString());
}

}  // namespace

bool is_made_of_long_double(const Program& program, QualType type) {
  const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record_of(type));
  if (instance == nullptr || program.sources.is_users(*instance))
    return type->getBaseElementTypeUnsafe()->isSpecificBuiltinType(BuiltinType::LongDouble);
  return llvm::any_of(type_arguments(instance), [](QualType argument) {
    return !argument.isNull() && argument->isSpecificBuiltinType(BuiltinType::LongDouble);
  });
}

Layouts measure_records(const Program& program) {
  Layouts layouts;
  llvm::SetVector<const RecordDecl*> records;
  const auto add = [&](const RecordDecl* record) {
    if (record != nullptr && is_measured(program, *record)) records.insert(record);
  };
  for (const RecordDecl* record : program.records) {
    // Template libraries make empty classes by the ten thousand, and few are ever an object's type.
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    if (instance == nullptr || !instance->isEmpty() || !program.request.settings.layout_of.empty())
      add(record);
  }
  for (const ValueDecl* variable : program.variables) {
    const QualType type = variable->getType();
    add(record_of(type->getPointeeType().isNull() ? type : type->getPointeeType()));
  }
  for (std::size_t i = 0; i < records.size(); ++i) {
    layouts[program.key_of(*records[i])] = measure(program, *records[i]);
    for (const QualType part : parts_of(*records[i])) add(record_of(part));
  }
  if (!program.request.settings.layout_of.empty()) measure_named(program, layouts);
  return layouts;
}

}  // namespace check
