#include "check/core/source_text.hpp"
#include "check/fixes/alignment_request.hpp"
#include "check/fixes/places.hpp"
#include "check/fixes/struct_conditions.hpp"
#include "check/flow/known_functions.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// The record, or every instantiation that its condition takes in.
std::vector<const RecordDecl*> aligned_with(const Program& program, const RecordDecl& record) {
  if (&as_written(record) == &record) return {&record};
  std::vector<const RecordDecl*> records;
  for (const RecordDecl* other : program.records) {
    if (&as_written(*other) == &as_written(record) &&
        instance_condition(*other) == instance_condition(record))
      records.push_back(other);
  }
  return records;
}

// The struct, if aligning `record` would move one of its members or change its size.
const RecordDecl* changed_holder(const RecordDecl* outer, const RecordDecl& record, unsigned alignment) {
  if (outer == nullptr || outer == &record || !contains(*outer, record)) return nullptr;
  const ASTRecordLayout& layout = outer->getASTContext().getASTRecordLayout(outer);
  const auto is_displaced = [&](QualType type, std::uint64_t offset) {
    const RecordDecl* inner = record_of(type);
    return inner != nullptr && contains(*inner, record) &&
           (offset % alignment != 0 || changed_holder(inner, record, alignment) != nullptr);
  };
  bool changes = size_in_bytes(*outer) % alignment != 0 || outer->hasAttr<PackedAttr>() ||
                 outer->hasAttr<MaxFieldAlignmentAttr>();
  for (const FieldDecl* field : outer->fields())
    changes |=
        is_displaced(field->getType(),
                     field->hasAttr<PackedAttr>() ? 1 : layout.getFieldOffset(field->getFieldIndex()) / 8);
  if (const auto* derived = dyn_cast<CXXRecordDecl>(outer)) {
    for (const CXXBaseSpecifier& base : derived->bases()) {
      const auto offset = base.isVirtual()
                              ? 1
                              : layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
      changes |= is_displaced(base.getType(), static_cast<std::uint64_t>(offset));
    }
  }
  return changes ? outer : nullptr;
}

// A library's structs are found through types such as std::vector<std::pair<int, Record>>.
const RecordDecl* changed_holder_in(QualType type, const RecordDecl& record, unsigned alignment) {
  const RecordDecl* outer =
      record_of(QualType(type.getNonReferenceType()->getPointeeOrArrayElementType(), 0));
  const RecordDecl* changed = changed_holder(outer, record, alignment);
  for (const QualType argument : type_arguments(outer)) {
    if (changed == nullptr && !argument.isNull()) changed = changed_holder_in(argument, record, alignment);
  }
  return changed;
}

void require_same_layouts(const Program& program, const RecordDecl& record, unsigned alignment,
                          bool is_measured, FixPlan& plan) {
  const std::uint64_t size = size_in_bytes(record), natural = alignment_in_bytes(record);
  if (size % alignment != 0 || natural > alignment) {
    plan.refuse(fmt::format("{} gives it {} bytes, aligned to {}, in the {} view",
                            program.place_name(record.getLocation()), size, natural,
                            program.request.view.name()));
  }
  std::set<const RecordDecl*> grown;
  const auto refuse_for = [&](const RecordDecl* holder, SourceLocation place) {
    if (holder == nullptr) return;
    // A larger struct may cost more than the alignment gains, which only a measurement can tell.
    if (is_measured && program.sources.is_users(*holder) && !holder->isUnion() &&
        !holder->hasAttr<PackedAttr>() && !holder->hasAttr<MaxFieldAlignmentAttr>() &&
        llvm::none_of(holder->fields(), std::mem_fn(&FieldDecl::hasAttr<PackedAttr>))) {
      if (grown.insert(holder).second) require_free_layout(program, *holder, record, plan);
      return;
    }
    plan.refuse(program.place_name(place) + " has it within '" + record_name(*holder) +
                "', whose layout would change");
  };
  for (const RecordDecl* outer : program.records)
    refuse_for(changed_holder(outer, record, alignment), outer->getLocation());
  for (const ValueDecl* variable : program.variables)
    refuse_for(changed_holder_in(variable->getType(), record, alignment), variable->getLocation());
  for (const Expr* measure : program.measures) {
    if (const auto* asked = dyn_cast<UnaryExprOrTypeTraitExpr>(measure))
      refuse_for(changed_holder_in(asked->getTypeOfArgument(), record, alignment), asked->getBeginLoc());
  }
}

// The compiler aligns what it lays out itself. Any other memory that is used as the struct must be aligned
// already.
std::string less_aligned_memory(const ProjectFacts& facts, const std::string& family, unsigned alignment,
                                const std::set<std::string>& resized) {
  FirstObstacle by_cast, otherwise;
  for (const PointerUse& use : facts.pointers.uses) {
    const bool is_cast = use.kind == PointerUse::Kind::cast;
    if ((!is_cast && use.kind != PointerUse::Kind::access) || !use.type->reaches.contains(family)) continue;
    for (const auto& [object, step] : facts.pointers[use.value]) {
      if (object->is_integer()) continue;
      const std::string source = fmt::format("{} ({})", object->description, line_of(object->place));
      FirstObstacle& obstacle = is_cast ? by_cast : otherwise;
      if (!use.type->holds.contains(family)) {
        if (use.type->is_record && object->type->is_record && object->type != use.type)
          obstacle.note(use.place, "reads pointers to it out of another type, from " + source);
      } else if (step < alignment && !resized.contains(use.type->name) && !resized.contains(family)) {
        obstacle.note(use.place, fmt::format("{} from {}, at an offset that may be no multiple of {}",
                                             is_cast ? "casts other memory to it" : "finds it in memory",
                                             source, alignment));
      } else if (!object->type->holds.contains(family) && object->alignment < alignment) {
        obstacle.note(use.place, fmt::format("{} from {}, which is not known to be aligned to {}",
                                             is_cast ? "casts other memory to it" : "finds it in memory",
                                             source, alignment));
      }
    }
  }
  return by_cast.text().empty() ? otherwise.text() : by_cast.text();
}

void pass_by_reference(const Program& program, const RecordDecl& record, FixPlan& plan) {
  const auto holds_it = [&](QualType type) {
    return record_of(type) != nullptr && contains(*record_of(type), record);
  };
  for (const FunctionDecl* function : program.functions) {
    for (const ParmVarDecl* parameter : function->parameters()) {
      if (!holds_it(parameter->getType()) || is_device_only(*function)) continue;
      const unsigned index = parameter->getFunctionScopeIndex();
      const std::string key = fmt::format("'{}'\n{} {}", function_name(as_written(*function)),
                                          symbol_of(program, as_written(*function)), index);
      plan_reference(program, *function, index, plan.references[key]);
    }
  }
  for (const auto& [signature, owner] : program.signatures) {
    if (llvm::any_of(signature.getTypePtr()->getParamTypes(), holds_it))
      plan.references["a function type"].refuse(program.place_name(signature.getBeginLoc()) +
                                                " is no function to edit");
  }
}

}  // namespace

void plan_alignment(const Program& program, const RecordDecl& record, unsigned alignment, FixPlan& plan) {
  const LangOptions& language = program.context.getLangOpts();
  const std::string place = program.place_name(record.getLocation());
  const std::string unit = display_path(program.request.unit.file);
  if (alignment > host_allocation_alignment && language.CPlusPlus && !language.CPlusPlus17 &&
      !language.AlignedAllocation) {
    plan.refuse(fmt::format(
        "{} is compiled as C++ before C++17 in {}, where 'new' and std::vector align to {} at most", place,
        unit, host_allocation_alignment));
  }
  request_alignment(program, record, alignment, plan);
  // The steps were taken in the old size. A new layout's own condition shows that each is of whole elements.
  std::set<std::string> resized = plan.extended;
  resized.insert(plan.reordered.begin(), plan.reordered.end());
  plan.conditions.emplace_back([=, family = family_of(record)](const ProjectFacts& facts) {
    return less_aligned_memory(facts, family, alignment, resized);
  });
  require_all_uses_known(program, record, Exposure::To::alignment, plan);
  constexpr unsigned most_on_old_stack = 4;
  if (alignment <= most_on_old_stack || !program.request.blame_by_value_for_alignas || !language.CPlusPlus)
    return;
  plan.completions.emplace_back([](const ProjectFacts& facts, FixPlan& whole) {
    for (auto& [function, reference] : whole.references) {
      for (const common::TextEdit& edit : reference.edits) {
        if (!facts.unseen.c_file_with(edit.file).empty())
          reference.refuse("C compiles " + display_path(edit.file) + ", and has no references");
      }
    }
  });
  for (const RecordDecl* aligned : aligned_with(program, record)) pass_by_reference(program, *aligned, plan);
}

void plan_fix(const Program& program, const common::Align& fix, FixPlan& plan) {
  const auto alignment = static_cast<unsigned>(fix.alignment);
  for (const RecordDecl* record : find_struct(program, fix, plan)) {
    if (!llvm::isPowerOf2_64(fix.alignment)) return plan.refuse("an alignment must be a power of two");
    for (const RecordDecl* aligned : aligned_with(program, *record))
      require_same_layouts(program, *aligned, alignment, !fix.accesses.empty(), plan);
    plan_alignment(program, *record, alignment, plan);
  }
  if (fix.moves_whole) plan_whole_moves(program, fix, plan.whole_moves, plan.lacks_headers);
}

}  // namespace check
