#include "check/flow/pointer_graph.hpp"

#include <algorithm>
#include <utility>

namespace check {

PointerGraph::PointerGraph() {
  new_node();
  number_ = &object("number", {MemoryObject::Kind::number, type({})});
}

Node PointerGraph::new_node() {
  values_.emplace_back();
  readers_.emplace_back();
  return static_cast<Node>(values_.size() - 1);
}

MemoryObject& PointerGraph::object(const std::string& key, const MemoryObject& fresh) {
  const auto [entry, is_new] = objects_.try_emplace(key, fresh);
  MemoryObject& known = entry->second;
  if (is_new) known.contents = new_node();
  // Views may disagree, and what is concluded must hold in each.
  known.alignment = std::min(known.alignment, fresh.alignment);
  known.names.insert(fresh.names.begin(), fresh.names.end());
  return known;
}

const ObjectType* PointerGraph::type(const ObjectType& described) {
  // A file that only declares a struct does not know what lies within it.
  ObjectType& known = types_.try_emplace(described.name, described).first->second;
  known.holds.insert(described.holds.begin(), described.holds.end());
  known.reaches.insert(described.reaches.begin(), described.reaches.end());
  return &known;
}

PointerGraph::Symbol& PointerGraph::symbol(const std::string& key) {
  Symbol& known = symbols_[key];
  if (known.open == 0) known = {.foreign = new_node(), .undefined = new_node(), .open = new_node()};
  return known;
}

Node PointerGraph::address_of(MemoryObject& object, std::uint64_t step) {
  Node& node = constants_[{&object, step}];
  if (node == 0) values_[node = new_node()] = {{&object, step}};
  return node;
}

Node PointerGraph::number(std::uint64_t multiple_of) {
  return address_of(*number_, multiple_of == 0 ? no_offset : std::min(no_offset, multiple_of & -multiple_of));
}

void PointerGraph::add(const Rule& rule) {
  due_.insert(rules_.size());
  for (const Node operand : {rule.a, rule.b}) {
    if (operand != 0) readers_[operand].push_back(rules_.size());
  }
  rules_.push_back(rule);
}

Node PointerGraph::add(Rule::Kind kind, Node a, Node b) {
  if (a == 0) return 0;
  const Node result = new_node();
  add({kind, result, a, b});
  return result;
}

void PointerGraph::flow(Node to, Node from) {
  if (to != 0 && from != 0 && to != from && flows_.emplace(to, from).second)
    add({Rule::Kind::flow, to, from, 0});
}

Node PointerGraph::load(Node address) { return add(Rule::Kind::load, address, 0); }

void PointerGraph::store(Node address, Node value) {
  if (address != 0 && value != 0) add({Rule::Kind::store, 0, address, value});
}

Node PointerGraph::advance(Node pointer, Node bytes) { return add(Rule::Kind::advance, pointer, bytes); }
Node PointerGraph::product(Node a, Node b) { return add(Rule::Kind::product, a, b); }
Node PointerGraph::when(Node condition, Node value) { return add(Rule::Kind::when, value, condition); }

void PointerGraph::merge(Node to, MemoryObject* object, std::uint64_t step) {
  const auto [known, is_new] = values_[to].try_emplace(object, step);
  if (!is_new && known->second <= step) return;
  known->second = step;
  due_.insert(readers_[to].begin(), readers_[to].end());
}

std::uint64_t PointerGraph::divisor_of(Node integer) const {
  std::uint64_t divisor = no_offset;
  for (const auto& [object, step] : values_[integer])
    divisor = std::min(divisor, object->is_integer() ? step : 1);
  return divisor;
}

void PointerGraph::apply(const Rule& rule) {
  const auto is_size = [](const auto& value) { return value.first->kind == MemoryObject::Kind::size; };
  if (rule.kind == Rule::Kind::product) {
    const std::uint64_t divisor = std::min(no_offset, divisor_of(rule.a) * divisor_of(rule.b));
    for (const Node factor : {rule.a, rule.b}) {
      for (const auto& value : values_[factor]) {
        if (is_size(value)) merge(rule.to, value.first, divisor);
      }
    }
    if (!std::ranges::all_of(values_[rule.a], is_size) && !std::ranges::all_of(values_[rule.b], is_size))
      merge(rule.to, number_, divisor);
    return;
  }
  if (rule.kind == Rule::Kind::when && values_[rule.b].empty()) return;
  const std::uint64_t most = rule.kind == Rule::Kind::advance ? divisor_of(rule.b) : no_offset;
  for (const auto& [object, step] : values_[rule.a]) {
    if (rule.kind != Rule::Kind::load && rule.kind != Rule::Kind::store) {
      merge(rule.to, object, std::min(step, most));
    } else if (!object->is_integer()) {
      rule.kind == Rule::Kind::load ? flow(rule.to, object->contents) : flow(object->contents, rule.b);
    }
  }
}

bool PointerGraph::has_main() const {
  const auto main = symbols_.find("main");
  return main != symbols_.end() && main->second.is_defined;
}

void PointerGraph::solve(const std::function<bool(const std::string&)>& is_named_by_other_language) {
  for (const auto& [key, each] : symbols_) {
    if (each.has_c_linkage &&
        (!has_main() || (each.is_offered && !each.is_called) || is_named_by_other_language(key)))
      flow(each.foreign, number(1));
    flow(each.open, each.foreign);
    if (!each.is_defined) flow(each.undefined, number(1));
    // Files without a main are a library, which anybody may call.
    if (each.is_exported && (!each.is_called || !has_main())) flow(each.open, number(1));
  }
  while (!due_.empty()) {
    for (const std::size_t index : std::exchange(due_, {})) apply(rules_[index]);
  }
}

std::set<Node> PointerGraph::sources_of(std::vector<Node> nodes) const {
  std::multimap<Node, Node> operands;
  for (const Rule& rule : rules_) {
    operands.emplace(rule.to, rule.a);
    if (rule.kind != Rule::Kind::when) operands.emplace(rule.to, rule.b);
  }
  std::set<Node> found{0};
  while (!nodes.empty()) {
    const Node node = nodes.back();
    nodes.pop_back();
    if (!found.insert(node).second) continue;
    for (auto [each, end] = operands.equal_range(node); each != end; ++each) nodes.push_back(each->second);
  }
  return found;
}

}  // namespace check
