#include "check/flow/project_facts.hpp"

#include "check/flow/pointer_reader.hpp"
#include "check/flow/provenance_reader.hpp"

namespace check {

void ProjectFacts::add(const Program& program, bool with_launch_sites) {
  PointerReader(program, pointers).read();
  provenance::Reader(program, provenance.routines).read();
  unseen.add_macros(program);
  add_launches(program, launches);
  if (with_launch_sites) {
    add_launch_sites(program, launch_sites);
    outside_functions.add(program);
  }
  for (const clang::FunctionDecl* function : program.address_taken)
    address_taken.insert(symbol_of(program, *function));
  const bool has_main = llvm::any_of(program.functions, [](const clang::FunctionDecl* function) {
    return function->isMain() && function->doesThisDeclarationHaveABody();
  });
  for (const clang::RecordDecl* record : program.records) {
    const clang::QualType type = program.context.getRecordType(record);
    type_names.emplace(plain_name(*record), pointers.type(describe_type(program, type)));
    if (!program.context.getLangOpts().CPlusPlus11) in_c.insert(family_of(*record));
    if (record->isExternallyVisible() && !llvm::isa<clang::ClassTemplateSpecializationDecl>(record))
      definitions.insert({family_of(*record), {program.locate(record->getLocation()), has_main}});
  }
  for (const clang::TypedefNameDecl* alias : program.aliases)
    type_names.emplace(plain_name(*alias), pointers.type(describe_type(program, alias->getUnderlyingType())));
}

void ProjectFacts::conclude(const std::filesystem::path& root) {
  unseen.set_root(root);
  pointers.solve([&](const std::string& symbol) { return unseen.is_named_by_other_language(symbol); });
}

}  // namespace check
