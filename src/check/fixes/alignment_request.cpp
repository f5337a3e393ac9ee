#include "check/fixes/alignment_request.hpp"

#include <llvm/ADT/StringExtras.h>

#include "check/fixes/defining_text.hpp"
#include "check/fixes/places.hpp"
#include "check/fixes/struct_conditions.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

// For the other instantiations: alignas may not ask for less, and GCC warns of alignas(0). Empty if too
// involved.
std::string natural_alignment_of(const Program& program, const RecordDecl& pattern) {
  std::set<std::string> parts;
  for (const QualType part : parts_of(pattern)) {
    // A type that a macro names follows the configuration only under that name.
    const auto field =
        llvm::find_if(pattern.fields(), [&](const FieldDecl* each) { return each->getType() == part; });
    if (field != pattern.field_end() && field->getBeginLoc().isMacroID() &&
        !scalar_type_text(program, **field).empty()) {
      parts.insert("alignof(" + scalar_type_text(program, **field) + ")");
      continue;
    }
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

// As in `struct EXPORT Name`. A macro counts even if it is empty in this build.
bool may_have_gnu_attribute(const Program& program, const RecordDecl& record) {
  const std::optional<Token> next =
      Lexer::findNextToken(record.getInnerLocStart(), program.manager, program.context.getLangOpts());
  return next && next->is(tok::raw_identifier) && next->getLocation() != record.getLocation() &&
         next->getLocation() != record.getQualifierLoc().getBeginLoc();
}

struct AlignmentRequest {
  std::string family, place, macro;
  unsigned alignment = 0;
  std::string instances;  // the test that a template's arguments must pass
  std::string natural;
  bool needs_macro = false;
  common::TextEdit slot;        // after the keyword
  std::size_t definitions = 0;  // the offset at which those of a macro go
  std::string line_end;

  void write(const DefiningText& text, const ProjectFacts& facts, FixPlan& plan) const {
    std::vector<std::string> tests = text.tests_of_this_configuration(facts);
    if (!instances.empty()) tests.push_back(instances);
    const std::string condition = llvm::join(tests, " && ");
    const auto chosen_over = [&](const std::string& otherwise) {
      return condition.empty() ? std::to_string(alignment)
                               : fmt::format("{} ? {} : {}", condition, alignment, otherwise);
    };
    if (!instances.empty() && facts.in_c.contains(family))
      return plan.refuse(place + " is a template, and is compiled before C++11");
    // C has no alignas in that place.
    const bool avoids_alignas = instances.empty() && (needs_macro || facts.in_c.contains(family) ||
                                                      !facts.unseen.c_file_with(slot.file).empty() ||
                                                      (!condition.empty() && natural.empty()));
    std::vector<std::pair<std::string, std::string>> branches;
    for (const std::string& other : text.other_branches(facts)) branches.emplace_back(other, "");
    // MSVC's own word takes only a literal.
    if (avoids_alignas)
      branches.emplace_back("defined(_MSC_VER)",
                            condition.empty() ? fmt::format(" __declspec(align({}))", alignment) : "");
    const std::string word = avoids_alignas ? " __attribute__((aligned(" + chosen_over("1") + ")))"
                                            : " alignas(" + chosen_over(natural) + ")";
    plan.edits.insert({slot.file, slot.offset, 0, branches.empty() ? word : " " + macro});
    std::string lines;
    for (const auto& [test, meaning] : branches)
      lines += fmt::format("#{}if {}\n#define {}{}\n", lines.empty() ? "" : "el", test, macro, meaning);
    if (!lines.empty())
      plan.edits.insert(
          {slot.file, definitions, 0,
           with_line_ends_of(line_end, fmt::format("{}#else\n#define {}{}\n#endif\n", lines, macro, word))});
  }
};

}  // namespace

std::string instance_condition(const RecordDecl& record) {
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

void request_alignment(const Program& program, const RecordDecl& record, unsigned alignment, FixPlan& plan) {
  const RecordDecl& written = as_written(record);
  const SourceLocation keyword = written.getInnerLocStart();
  const std::string place = program.place_name(keyword);
  if (keyword.isMacroID() || !program.text(keyword).equals_insensitive(written.getKindName()))
    return plan.refuse(place + " declares it by a macro");
  if (written.hasAttr<AlignedAttr>()) return plan.refuse(place + " already requests an alignment");
  const StringRef text = file_text(program, keyword);
  const TypedefNameDecl* alias = written.getTypedefNameForAnonDecl();
  AlignmentRequest request{
      .family = family_of(record),
      .place = place,
      .macro = (alias != nullptr ? plain_name(*alias) : plain_name(written)).upper() + "_ALIGNED",
      .alignment = alignment,
      .natural = natural_alignment_of(program, written),
      // GCC 12 refuses alignas beside __attribute__. A header that asks for __cplusplus is meant for C too.
      .needs_macro = may_have_gnu_attribute(program, written) || text.contains("__cplusplus"),
      .slot =
          inserting(program, keyword.getLocWithOffset(static_cast<int>(written.getKindName().size())), ""),
      .line_end = with_line_ends_of(text, "\n")};
  const ClassTemplateDecl* family =
      isa<CXXRecordDecl>(written) ? cast<CXXRecordDecl>(written).getDescribedClassTemplate() : nullptr;
  request.definitions = start_with_comments(program, family != nullptr ? family->getBeginLoc() : keyword);
  if (&written != &record) {
    request.instances = instance_condition(record);
    if (may_have_gnu_attribute(program, written))
      return plan.refuse(
          place +
          " has an attribute or macro before its name, and GCC 12 refuses alignas beside __attribute__");
    if (request.instances.empty() || request.natural.empty())
      return plan.refuse(
          place + " is a template, and no short test on its arguments would spare its other instantiations");
  }
  const DefiningText defining(program, record);
  // A condition holds sizes, so it is written for one platform. The trial parse checks the others.
  const bool is_native = program.request.view.on_windows() == runs_on_windows;
  plan.completions.emplace_back([=](const ProjectFacts& facts, FixPlan& whole) {
    if (!is_first_to_ask(whole, request.instances, request.natural, is_native, defining)) return;
    if (is_native || (request.instances.empty() && defining.tests_of_this_configuration(facts).empty()))
      request.write(defining, facts, whole);
  });
}

}  // namespace check
