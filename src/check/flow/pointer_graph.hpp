// Where each pointer of a program comes from and where it goes, across files. The order of statements and
// of calls is ignored, so the answers hold for every input. Integers are followed as far as they make
// offsets and sizes.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/core/finding.hpp"
#include "check/flow/names.hpp"

namespace check {

// The user's structs go by the name of their template, if they have one.
struct ObjectType {
  std::string name;
  bool is_record = false;
  std::set<std::string> holds;    // the structs that lie within it, itself included
  std::set<std::string> reaches;  // those too, and any behind its pointers and template arguments
};

// Stands for an expression, or for what an object holds. The node 0 never has a value.
using Node = std::uint32_t;

struct MemoryObject {
  enum class Kind {
    variable,
    field,  // of all objects of a struct at once
    allocation,
    outside,  // whatever code that is not followed has handed over
    number,
    size,  // sizeof `type`
  };
  Kind kind;
  const ObjectType* type;  // of an array's element
  std::string description;
  Location place;
  std::uint64_t alignment = 1;
  std::string scalar_field_of;  // the struct, for a field that is no array
  std::set<Name> names;
  Node contents = 0;

  bool is_integer() const { return kind == Kind::number || kind == Kind::size; }
};

// What a node may hold: each object, with a power of two that divides the offset into it. For an integer,
// that divides the integer.
using Values = std::map<MemoryObject*, std::uint64_t>;
inline constexpr std::uint64_t no_offset = 1U << 20U;

struct PointerUse {
  enum class Kind {
    cast,     // to `type`
    access,   // as `type`
    step,     // by pointer arithmetic
    escape,   // to code that is not followed
    count,    // of an integer, as anything but a factor or a number of bytes
    reserve,  // of `other` bytes
    span,     // `other` bytes are filled, copied or moved
    copy,     // from `other`
  };
  Kind kind;
  Node value;
  const ObjectType* type;
  Location place;
  std::string what;  // as in "hands it to 'fwrite'"
  Node other = 0;
  Node only_if = 0;         // it happens only if this has a value
  bool one_object = false;  // the code that it escapes to cannot step beyond that
};

// A way other than a pointer in which code depends on the layout of some structs.
struct Exposure {
  enum class To {
    order,
    positions,  // the order alone, and no offset or size
    alignment,
    both,
  };
  To to;
  const ObjectType* type;  // null for every struct
  Location place;
  std::string what;
  Node only_if = 0;
};

class PointerGraph {
 public:
  // A function or variable that several files may share.
  struct Symbol {
    bool is_defined = false;
    bool is_exported = false;
    bool is_called = false;
    bool has_c_linkage = false;
    bool is_offered = false;  // C++ gives it C's linkage, which is pointless unless something calls it
    Node foreign = 0;         // has a value if another language may use it
    Node undefined = 0;       // has a value if no file defines it
    Node open = 0;            // has a value if code that is not followed may call it
  };

  PointerGraph();

  Node new_node();
  // The object of this key, which is made as `fresh` if there is none yet.
  MemoryObject& object(const std::string& key, const MemoryObject& fresh);
  const ObjectType* type(const ObjectType& described);
  Symbol& symbol(const std::string& key);

  Node address_of(MemoryObject& object, std::uint64_t step = no_offset);
  Node number(std::uint64_t multiple_of);
  void flow(Node to, Node from);
  Node load(Node address);
  void store(Node address, Node value);
  Node advance(Node pointer, Node bytes);
  Node product(Node a, Node b);
  Node when(Node condition, Node value);

  // After the last file is read, and before the first question.
  void solve(const std::function<bool(const std::string&)>& is_named_by_other_language);
  bool has_main() const;
  const Values& operator[](Node node) const { return values_[node]; }
  bool happens(Node only_if) const { return only_if == 0 || !values_[only_if].empty(); }
  // Every node whose value can end up in one of these.
  std::set<Node> sources_of(std::vector<Node> nodes) const;
  const std::map<std::string, MemoryObject>& objects() const { return objects_; }

  std::vector<PointerUse> uses;
  std::vector<Exposure> exposures;

 private:
  struct Rule {
    enum class Kind { flow, load, store, advance, product, when } kind;
    Node to, a, b;
  };

  Node add(Rule::Kind kind, Node a, Node b);
  void add(const Rule& rule);
  void apply(const Rule& rule);
  void merge(Node to, MemoryObject* object, std::uint64_t step);
  std::uint64_t divisor_of(Node integer) const;

  std::deque<Values> values_;
  std::deque<Rule> rules_;
  std::deque<std::vector<std::size_t>> readers_;  // the rules that each node is an operand of
  std::set<std::size_t> due_;
  std::set<std::pair<Node, Node>> flows_;
  std::map<std::pair<MemoryObject*, std::uint64_t>, Node> constants_;
  std::map<std::string, MemoryObject> objects_;
  std::map<std::string, ObjectType> types_;
  std::map<std::string, Symbol> symbols_;
  MemoryObject* number_ = nullptr;
};

}  // namespace check
