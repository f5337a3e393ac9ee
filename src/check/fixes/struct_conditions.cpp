#include "check/fixes/struct_conditions.hpp"

#include <llvm/ADT/StringExtras.h>

#include "check/core/source_text.hpp"
#include "check/fixes/defining_text.hpp"
#include "check/fixes/layout_dependence.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/known_functions.hpp"
#include "check/flow/symbols.hpp"
#include "check/output/suppression.hpp"

namespace check {

using namespace clang;

namespace {

// Debug information and Clang spell a name with different spaces, and only one shows unnamed namespaces.
std::string comparable_name(StringRef name) {
  std::string text = llvm::join(llvm::split(name, "(anonymous namespace)::"), "");
  std::erase(text, ' ');
  return text;
}

bool is_same_on_every_platform(QualType type) {
  const RecordDecl* record = record_of(type);
  if (record == nullptr) {
    const auto* number = type->getBaseElementTypeUnsafe()->getAs<BuiltinType>();
    using enum BuiltinType::Kind;
    return number != nullptr &&
           !llvm::is_contained({Long, ULong, LongDouble, WChar_S, WChar_U}, number->getKind());
  }
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  return (derived == nullptr || (derived->getNumBases() == 0 && !derived->isPolymorphic())) &&
         llvm::all_of(record->fields(), [](const FieldDecl* field) {
           return !field->isBitField() && is_same_on_every_platform(field->getType());
         });
}

bool has_address_taken(const Mention& word) {
  std::ptrdiff_t before = -1;
  while (word.at(before) == "." || word.at(before) == "->") before -= 2;
  while (word.at(before) == "(") --before;
  return word.at(before) == "&";
}

// As in `all[i].mass`, which means the same in any layout.
bool only_names_a_field(const Mention& word) {
  std::ptrdiff_t next = 1;
  while (word.at(next) == "[") next = word.closing(next) + 1;
  return (word.at(next) == "." || word.at(next) == "->") && word.at(next + 2) != "(" &&
         !has_address_taken(word);
}

// It is indexed, called, or given to a function that cannot make it point elsewhere.
bool cannot_be_redirected(const Mention& word) {
  const bool is_argument =
      known_function(word.enclosing_call()) != nullptr && llvm::is_contained({",", ")"}, word.at(1));
  return !has_address_taken(word) && (is_argument || llvm::is_contained({"[", "->", "."}, word.at(1)));
}

// The other branch of a precision switch gives this name to some other type.
bool is_another_alias(const Mention& word) {
  return word.at(-1) == "define" || (word.at(-1) == "using" && word.at(1) == "=") ||
         (word.at(-2) == "typedef" && word.at(1) == ";");
}

std::string unseen_use(const ProjectFacts& facts, const Region& subject, const std::string& family,
                       Exposure::To side, const std::set<std::string>& ruled_out) {
  const PointerGraph& pointers = facts.pointers;
  const bool for_order = side == Exposure::To::order;
  std::vector<Node> converted;
  for (const PointerUse& use : pointers.uses) {
    if (use.kind == PointerUse::Kind::cast && use.type->holds.contains(family))
      converted.push_back(use.value);
  }
  const std::set<Node> feeding = pointers.sources_of(converted);
  const auto is_ours = [&](const auto& value) { return value.first->type->holds.contains(family); };
  std::set<Name> types, typed, untyped;
  for (const auto& [word, type] : facts.type_names) {
    if (!word.empty() && (for_order ? type->reaches : type->holds).contains(family)) types.insert({word});
    if (!word.empty() && !type->is_record && type->reaches.contains(family)) types.insert({word});
  }
  for (const auto& [key, object] : pointers.objects()) {
    const bool is_typed = object.type->reaches.contains(family);
    if (!is_typed && !feeding.contains(object.contents) &&
        !(for_order && llvm::any_of(pointers[object.contents], is_ours)))
      continue;
    for (const Name& name : object.names) {
      if (!name.word.empty() && (for_order || !is_typed || !object.type->is_record))
        (is_typed ? typed : untyped).insert(name);
    }
  }
  // Files without a main are a library, whose callers may declare the struct again.
  std::set<std::string> linked_by;
  for (const Name& name : pointers.has_main() ? std::set<Name>() : typed) {
    if (name.scope.file.empty()) linked_by.insert(name.word);
  }
  const std::array<UnseenCode::Search, 3> searches{
      {{subject, linked_by, types,
        [&](const Name&, const Mention& word) {
          return (!for_order && word.at(-2) == "sizeof" && word.at(1) == ")") || is_another_alias(word);
        }},
       {subject,
        {},
        typed,
        [&](const Name&, const Mention& word) {
          return for_order ? only_names_a_field(word) : word.at(1) == "(" || cannot_be_redirected(word);
        }},
       {subject, {}, untyped, [&](const Name&, const Mention& word) {
          return !for_order && word.at(1) != "[" && cannot_be_redirected(word);
        }}}};
  for (UnseenCode::Search search : searches) {
    search.ruled_out = ruled_out;
    if (std::string found = facts.unseen.obstacle(search); !found.empty()) return found;
  }
  return "";
}

std::string second_definition(const ProjectFacts& facts, const std::string& family, const Location& ours) {
  const auto [first, last] = facts.definitions.equal_range(family);
  const auto all = llvm::make_second_range(llvm::make_range(first, last));
  const bool is_beside_main =
      llvm::any_of(all, [&](const auto& each) { return each.place == ours && each.beside_main; });
  FirstObstacle obstacle;
  for (const ProjectFacts::Definition& other : all) {
    // Two files that each have a main are two programs.
    if (other.place.file != ours.file && !(is_beside_main && other.beside_main))
      obstacle.note(other.place, "defines it a second time");
  }
  return obstacle.text();
}

// Without `reordered`, the fields keep their order and only move.
std::string exposure_of(const ProjectFacts& facts, const std::string& family, Exposure::To side,
                        const ReorderedUses* reordered) {
  FirstObstacle obstacle;
  for (const Exposure& exposure : facts.pointers.exposures) {
    const bool is_harmless = exposure.to == Exposure::To::positions &&
                             (reordered == nullptr || reordered->places.contains(exposure.place));
    const Exposure::To to = exposure.to == Exposure::To::positions ? Exposure::To::order : exposure.to;
    if ((to == side || to == Exposure::To::both) && !is_harmless &&
        (exposure.type == nullptr || exposure.type->reaches.contains(family)) &&
        facts.pointers.happens(exposure.only_if))
      obstacle.note(exposure.place, exposure.what);
  }
  return obstacle.text();
}

bool is_marked_ignore(const Location& definition) {
  Outcome outcome{.findings = {{.where = definition, .rule = "under-aligned"}}};
  apply_suppressions(outcome);
  return outcome.findings.empty();
}

}  // namespace

void FirstObstacle::note(const Location& place, const std::string& what) {
  first_ = std::min(first_.value_or(Remark{place, what}), Remark{place, what});
}

std::vector<const RecordDecl*> find_struct(const Program& program, const common::OnStruct& fix,
                                           FixPlan& plan) {
  plan.reaches_every_file = true;
  plan.if_never_found = fix.type.empty() ? "the profile does not name it; build with -lineinfo -g"
                                         : "its definition is in none of the project's own files";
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
  plan.is_found |= !named.empty() || !placed.empty();
  // The name may be an alias, or spell a template's arguments in another way.
  return named.empty() ? placed : named;
}

void require_all_uses_known(const Program& program, const RecordDecl& record, Exposure::To side,
                            FixPlan& plan) {
  const Location place = program.locate(as_written(record).getLocation());
  if (is_marked_ignore(place)) plan.refuse(line_of(place) + " has an 'aligned-check: ignore' comment");
  for (const RecordDecl* holder : program.records) {
    if (contains(*holder, record))
      plan.depends_on_platform |= !is_same_on_every_platform(program.context.getRecordType(holder));
  }
  plan.completions.emplace_back([=, family = family_of(record), text = DefiningText(program, record)](
                                    const ProjectFacts& /*facts*/, FixPlan& whole) {
    if (!is_first_to_ask(whole, family, side, text)) return;
    whole.conditions.emplace_back(
        [=, &reordered = whole.gathered.of<ReorderedUses>()](const ProjectFacts& facts) {
          std::string obstacle = second_definition(facts, family, place);
          if (obstacle.empty()) obstacle = exposure_of(facts, family, side, &reordered);
          const bool is_tested = side == Exposure::To::alignment;
          if (obstacle.empty()) obstacle = text.unseen_definition(facts, is_tested);
          if (!obstacle.empty()) return obstacle;
          return unseen_use(facts, text.subject(), family, side,
                            is_tested ? text.other_branches(facts) : std::set<std::string>());
        });
  });
}

void require_free_layout(const Program& program, const RecordDecl& holder, const RecordDecl& aligned,
                         FixPlan& plan) {
  const Location place = program.locate(as_written(holder).getLocation());
  if (is_marked_ignore(place)) plan.refuse(line_of(place) + " has an 'aligned-check: ignore' comment");
  plan.extended.insert(record_name(holder));
  const Condition is_free =
      [=, family = family_of(holder), name = record_name(holder), text = DefiningText(program, aligned),
       subject = region_of(program, as_written(holder).getSourceRange())](const ProjectFacts& facts) {
        std::string obstacle = layout_dependence(facts.pointers, family, {family}, true);
        if (obstacle.empty()) obstacle = second_definition(facts, family, place);
        if (obstacle.empty()) obstacle = exposure_of(facts, family, Exposure::To::order, nullptr);
        if (obstacle.empty())
          obstacle = unseen_use(facts, subject, family, Exposure::To::order, text.other_branches(facts));
        return obstacle.empty() ? ""
                                : fmt::format("{} has it within '{}', whose layout would change, and {}",
                                              line_of(place), name, obstacle);
      };
  plan.completions.emplace_back(
      [=, name = record_name(holder)](const ProjectFacts& /*facts*/, FixPlan& whole) {
        if (is_first_to_ask(whole, place, name)) whole.conditions.push_back(is_free);
      });
}

}  // namespace check
