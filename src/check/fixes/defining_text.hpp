// The text that decides the layout of a struct and of those that hold it, in any configuration.
#pragma once

#include "check/flow/project_facts.hpp"

namespace check {

// The type of a number, or of an array's numbers, as it is written. Empty for any other field.
std::string scalar_type_text(const Program& program, const clang::FieldDecl& field);

class DefiningText {
 public:
  DefiningText(const Program& program, const clang::RecordDecl& record);

  auto operator<=>(const DefiningText&) const = default;

  const Region& subject() const { return subject_; }
  // Names the line of unseen code that could give it another layout. With `is_tested`, the edit applies only
  // where the tests below hold, so what they cover is no obstacle.
  std::string unseen_definition(const ProjectFacts& facts, bool is_tested) const;
  // Such as "sizeof(real) == 8", for each type or length that unseen code defines in another way.
  std::vector<std::string> tests_of_this_configuration(const ProjectFacts& facts) const;

  // The conditions of the inactive branches among its own fields. The edit must not apply under any of them.
  std::set<std::string> other_branches(const ProjectFacts& facts) const;

 private:
  bool is_in_a_function(const Name& definition, const Mention& word) const;
  void add(const Program& program, const clang::RecordDecl& record);
  void add_field(const Program& program, const clang::FieldDecl& field);
  std::string redefinition(const ProjectFacts& facts, const std::set<std::string>& words,
                           bool allows_numbers) const;

  Region subject_;
  std::set<Name> definitions_;  // any word in them
  std::vector<Region> bodies_;  // of their functions
  // The words that each test depends on. The empty test has those that no test can cover.
  std::map<std::string, std::set<std::string>> words_;
};

}  // namespace check
