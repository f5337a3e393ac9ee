#include <llvm/ADT/StringExtras.h>

#include "check/edits/places.hpp"
#include "check/edits/planners.hpp"
#include "check/rules/by_value_param.hpp"
#include "check/rules/under_aligned.hpp"

namespace check {

using namespace clang;

namespace {

// Debug information and Clang spell a name with different spaces, and only one shows unnamed namespaces.
std::string comparable_name(StringRef name) {
  std::string text = llvm::join(llvm::split(name, "(anonymous namespace)::"), "");
  std::erase(text, ' ');
  return text;
}

// Holds for this instantiation, and for others only if they are laid out like it. Empty if there is no such
// test.
std::string condition_for(const RecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  const ClassTemplateDecl* family = cast<CXXRecordDecl>(as_written(record)).getDescribedClassTemplate();
  if (instance == nullptr || family == nullptr) return "";
  std::vector<std::string> tests;
  for (const auto& [parameter, argument] :
       llvm::zip(*family->getTemplateParameters(), instance->getTemplateArgs().asArray())) {
    const std::string name = plain_name(*parameter).str();
    if (name.empty()) continue;
    if (argument.getKind() == TemplateArgument::Integral && !argument.getIntegralType()->isEnumeralType()) {
      tests.push_back(fmt::format("{} == {}", name, argument.getAsIntegral().getExtValue()));
    } else if (argument.getKind() == TemplateArgument::Type && !argument.getAsType()->isIncompleteType()) {
      tests.push_back(fmt::format("sizeof({}) == {}", name,
                                  record.getASTContext().getTypeSize(argument.getAsType()) / 8));
    }
  }
  return llvm::join(tests, " && ");
}

// For the other instantiations: alignas may not ask for less, and GCC warns of alignas(0). Empty if too
// involved.
std::string natural_alignment_of(const Program& program, const RecordDecl& pattern) {
  std::set<std::string> parts;
  for (const QualType part : parts_of(pattern)) {
    QualType element = program.context.getBaseElementType(part);
    // A member's name is not yet known in the head of its class.
    for (const TypedefType* alias = element->getAs<TypedefType>();
         alias != nullptr && alias->getDecl()->getDeclContext() == &pattern;
         alias = element->getAs<TypedefType>())
      element = alias->desugar();
    parts.insert("alignof(" + type_name(element, program.context) + ")");
  }
  if (parts.size() == 2) return fmt::format("{0} < {1} ? {1} : {0}", *parts.begin(), *parts.rbegin());
  return parts.size() == 1 ? *parts.begin() : "";
}

Repair template_alignas(const Program& program, const RecordDecl& record, unsigned alignment) {
  const RecordDecl& pattern = as_written(record);
  const std::string condition = condition_for(record), natural = natural_alignment_of(program, pattern);
  Repair repair = plan_alignas(program, pattern, alignment);
  if (repair.edits.empty()) return repair;
  if (condition.empty() || natural.empty())
    return {.obstacle = "no short test on the template's arguments would spare its other instantiations"};
  const Edit plain = *repair.edits.begin();
  repair.edits = {{plain.getFilePath(), plain.getOffset(), 0,
                   fmt::format(" alignas({} ? {} : {})", condition, alignment, natural)}};
  return repair;
}

// The record, or every instantiation that its condition takes in.
std::vector<const RecordDecl*> aligned_with(const Program& program, const RecordDecl& record) {
  if (&as_written(record) == &record) return {&record};
  std::vector<const RecordDecl*> records;
  for (const RecordDecl* other : program.records) {
    if (&as_written(*other) == &as_written(record) && condition_for(*other) == condition_for(record))
      records.push_back(other);
  }
  return records;
}

void pass_by_reference(const Program& program, const RecordDecl& record, FixPlan& plan) {
  for (const FunctionDecl* function : program.functions) {
    for (const ParmVarDecl* parameter : function->parameters()) {
      const RecordDecl* passed = record_of(parameter->getType());
      if (passed == nullptr || !contains(*passed, record) || is_device_only(*function)) continue;
      Repairs planned;
      const std::string key = plan_reference(program, *function, parameter->getFunctionScopeIndex(), planned);
      if (std::string& obstacle = planned[key].obstacle; !obstacle.empty()) {
        obstacle = fmt::format("'{}' still takes it by value, which 32-bit MSVC before 2017 refuses: {}",
                               function_name(*function), obstacle);
      }
      plan.references[key].merge(planned[key]);
    }
  }
}

}  // namespace

std::vector<const RecordDecl*> records_named_by(const Program& program, const Fix& fix) {
  const std::string wanted = comparable_name(fix.type);
  std::vector<const RecordDecl*> named, placed;
  for (const RecordDecl* record : program.records) {
    const RecordDecl* written = &as_written(*record);
    if (!fix.definition.file.empty() && program.locate(written->getLocation()).file != fix.definition.file)
      continue;
    if (comparable_name(record_name(*record)) == wanted) named.push_back(record);
    if (placed.empty() && size_in_bytes(*record) == fix.size &&
        covers_any(program, {written->getBeginLoc(), written->getBraceRange().getBegin()}, fix.definition))
      placed.push_back(record);
  }
  // The name may be an alias, or spell a template's arguments in another way.
  return named.empty() ? placed : named;
}

void add_alignment(const Program& program, const RecordDecl& record, unsigned alignment, FixPlan& plan) {
  if (&as_written(record) == &record) {
    plan.declaration.merge(plan_alignas(program, record, alignment));
  } else if (program.request.view.on_windows() == runs_on_windows) {
    // The condition holds sizes, so it is written for one platform. The guard on sizes checks the others.
    plan.declaration.merge(template_alignas(program, record, alignment));
  }
  if (alignment <= 4) return;
  for (const RecordDecl* aligned : aligned_with(program, record)) pass_by_reference(program, *aligned, plan);
}

void plan_alignment(const Program& program, const Fix& fix, FixPlan& plan) {
  const auto alignment = static_cast<unsigned>(fix.alignment);
  for (const RecordDecl* record : records_named_by(program, fix)) {
    plan.declaration.definition_seen = true;
    for (const RecordDecl* aligned : aligned_with(program, *record))
      plan.declaration.merge({.obstacle = alignment_obstacle(program, *aligned, alignment)});
    add_alignment(program, *record, alignment, plan);
  }
}

}  // namespace check
