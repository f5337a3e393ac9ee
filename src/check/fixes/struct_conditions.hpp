// What every edit to a struct's definition needs.
#pragma once

#include "check/core/source_text.hpp"
#include "check/fixes/plan.hpp"

namespace check {

// The user's structs that the fix names. The branches of an #ifdef may each define one.
std::vector<const clang::RecordDecl*> find_struct(const Program& program, const common::OnStruct& fix,
                                                  FixPlan& plan);

// No code that is not followed may share the struct, or depend on this side of its layout.
void require_all_uses_known(const Program& program, const clang::RecordDecl& record, Exposure::To side,
                            FixPlan& plan);

// Nothing may depend on the size or the offsets of this struct, which holds one that gets an alignment.
void require_free_layout(const Program& program, const clang::RecordDecl& holder,
                         const clang::RecordDecl& aligned, FixPlan& plan);

// The places of the initialisers and bindings that an edit brings into the fields' new order.
struct ReorderedUses {
  std::set<Location> places;
};

// For a completion: most views of most files would ask the same of all the text again.
template <class... Parts>
bool is_first_to_ask(FixPlan& whole, const Parts&... question) {
  return whole.gathered.of<std::set<std::tuple<Parts...>>>().emplace(question...).second;
}

// The earliest, so that a refusal does not depend on the order in which the files were read.
class FirstObstacle {
 public:
  void note(const Location& place, const std::string& what);
  void merge(const FirstObstacle& other) {
    if (other.first_) note(other.first_->where, other.first_->message);
  }
  std::string text() const { return first_ ? line_of(first_->where) + " " + first_->message : ""; }

 private:
  std::optional<Remark> first_;
};

}  // namespace check
