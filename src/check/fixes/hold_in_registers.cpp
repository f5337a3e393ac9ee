#include "check/core/code_page.hpp"
#include "check/fixes/held_values.hpp"

namespace check {

using namespace clang;

namespace {

// The values of one loop that are kept, once all files are known.
struct KeptValues {
  const HeldLoop* loop = nullptr;
  std::vector<const HeldValue*> values;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> tests;
  std::map<std::string, std::string> assumptions;  // each with why it is not shown

  // The requested values count first.
  std::pair<std::ptrdiff_t, std::size_t> worth() const {
    return {llvm::count_if(values, std::mem_fn(&HeldValue::is_requested)), values.size()};
  }
};

KeptValues values_kept_by(const HeldLoop& loop, const ProjectFacts& facts, bool may_assume) {
  KeptValues kept{&loop};
  for (const HeldValue& value : loop.values) {
    KeptValues with = kept;
    with.values.push_back(&value);
    for (const Rival& rival : value.rivals) {
      const std::string doubt = with.tests.contains(rival.test) ? "" : rival.apart.obstacle(facts);
      if (doubt.empty()) continue;
      if (rival.test.empty()) with.assumptions.emplace(rival.apart.assumption, doubt);
      if (!rival.test.empty()) with.tests.insert(rival.test);
    }
    if (with.assumptions.empty() || (may_assume && value.is_requested)) kept = with;
  }
  return kept;
}

// The outermost loop that keeps the most, of those around one statement.
KeptValues best_of_nest(const std::vector<HeldLoop>& nest, const ProjectFacts& facts) {
  KeptValues best;
  for (const bool may_assume : {false, true}) {
    for (const HeldLoop& loop : nest) {
      if (!loop.obstacle.empty()) continue;
      if (KeptValues kept = values_kept_by(loop, facts, may_assume); kept.worth() >= best.worth())
        best = kept;
    }
    if (best.worth().first != 0) break;
  }
  return best;
}

// The loop on the variables, between their loads and their stores.
std::string loop_on_variables(const KeptValues& kept) {
  struct Flag {
    std::set<Turn> turns;
    std::vector<std::string> loads, stores;
  };
  const Indentation& layout = kept.loop->indentation;
  std::vector<std::string> before, after;
  std::vector<Splice> edits;
  std::map<std::string, Flag> flags;
  for (const HeldValue* value : kept.values) {
    before.push_back(value->declaration);
    llvm::append_range(edits, value->mentions);
    if (value->flag.empty() && !value->store.empty()) after.push_back(value->store);
    if (value->flag.empty()) continue;
    Flag& flag = flags.try_emplace(value->flag, value->turns).first->second;
    flag.stores.push_back(value->store);
    if (!value->late_load.empty()) flag.loads.push_back(value->late_load);
  }
  std::map<Turn, std::string> at_turns;
  for (const auto& [name, flag] : flags) {
    before.push_back("bool " + name + " = false;");
    const std::string stores = llvm::join(flag.stores, layout.line);
    after.push_back(fmt::format(
        "if ({}){}", name, flag.stores.size() == 1 ? " " + stores : layout.brace + layout.block(stores)));
    const std::string raise = name + " = true;";
    for (const Turn& turn : flag.turns) {
      at_turns[turn] += flag.loads.empty()
                            ? raise
                            : fmt::format("if (!{}) {{ {} {} }}", name, llvm::join(flag.loads, " "), raise);
      at_turns[turn] += turn.statement.text;
    }
  }
  for (const auto& [turn, code] : at_turns) {
    edits.push_back({turn.statement.begin, turn.statement.begin, (turn.needs_braces ? "{ " : "") + code});
    if (turn.needs_braces) edits.push_back({turn.statement.end, turn.statement.end, " }"});
  }
  before.push_back(spliced(kept.loop->loop, edits));
  llvm::append_range(before, after);
  return llvm::join(before, layout.line);
}

Splice new_loop(const KeptValues& kept) {
  constexpr std::size_t longest_line = 80;
  const HeldLoop& loop = *kept.loop;
  const Indentation& layout = loop.indentation;
  std::vector<std::string> tests;
  if (!loop.runs.empty() && llvm::any_of(kept.values, std::mem_fn(&HeldValue::needs_iteration)))
    tests.push_back(loop.runs);
  llvm::append_range(tests, kept.tests);
  std::string code = loop_on_variables(kept), test = llvm::join(tests, " && ");
  if (test.size() > longest_line) test = llvm::join(tests, " &&" + layout.line + "    ");
  if (!tests.empty()) code = "if (" + test + ")" + layout.brace + layout.block(code);
  if (!kept.tests.empty()) code += layout.brace + "else" + layout.brace + layout.block(loop.loop.text);
  const Splice replacement{loop.loop.begin, loop.loop.end, code};
  return loop.stands_alone ? layout.braced(replacement) : replacement;
}

struct NestsOfFunction {
  std::string place;
  bool keeps_order;
  std::vector<std::vector<HeldLoop>> nests;  // each from the inside out
  Plan with_header;
  bool lacks_headers = false;

  void operator()(const ProjectFacts& facts, FixPlan& plan) const {
    std::vector<KeptValues> chosen;
    for (const std::vector<HeldLoop>& nest : nests) {
      const KeptValues best = best_of_nest(nest, facts);
      const auto is_same = [&](const KeptValues& other) { return other.loop->loop == best.loop->loop; };
      if (best.worth().first != 0 && llvm::none_of(chosen, is_same)) chosen.push_back(best);
    }
    const auto loads_late = [](const KeptValues& kept) {
      return llvm::any_of(kept.values, [](const HeldValue* value) { return !value->late_load.empty(); });
    };
    // It is asked for in both ways, and only one of two edits that are the same need be timed.
    if (keeps_order && llvm::none_of(chosen, loads_late))
      plan.refuse(place + " has no sum whose order would change");
    common::TextEdits edits;
    for (const KeptValues& kept : chosen) {
      const Splice& text = kept.loop->loop;
      const auto is_inside = [&](const KeptValues& other) {
        return other.loop->loop != text && text.begin <= other.loop->loop.begin &&
               other.loop->loop.end <= text.end;
      };
      if (llvm::any_of(chosen, is_inside)) continue;
      plan.reorders_arithmetic |= llvm::any_of(kept.values, std::mem_fn(&HeldValue::reorders_arithmetic));
      const Splice edit = new_loop(kept);
      edits.insert(
          {kept.loop->file, edit.begin, edit.end - edit.begin, restore_false_backslashes(edit.text)});
      for (const auto& [assumption, doubt] : kept.assumptions)
        plan.assumptions.insert(fmt::format("{} ({})", assumption, doubt));
      if (llvm::none_of(kept.tests, [](StringRef test) { return test.starts_with("aligned::"); })) continue;
      plan.Plan::merge(with_header);
      plan.lacks_headers |= lacks_headers;
    }
    plan.agree_on(place, edits);
  }
};

bool is_plain_loop(const Stmt& statement) { return isa<ForStmt, WhileStmt, DoStmt>(statement); }

}  // namespace

void plan_fix(const Program& program, const common::HoldInRegisters& fix, FixPlan& plan) {
  for (const FunctionDecl* function : functions_on_lines(program, fix, plan)) {
    const ParentMap parents(function->getBody());
    NestsOfFunction completion{program.place_name(function->getLocation()), fix.keeps_order};
    use_header(program, *function, "aligned/overlap.hpp", completion.with_header, completion.lacks_headers);
    std::set<std::string> names;
    for_each_statement(function->getBody(), [&](const Stmt& statement) {
      const auto has_lines = [&](const Stmt& part) {
        return is_plain_loop(part) && covers_any(program, part.getSourceRange(), fix.accesses);
      };
      const auto holds_one = [&](const Stmt* child) { return holds_statement(child, has_lines); };
      if (!has_lines(statement) || llvm::any_of(statement.children(), holds_one)) return;
      std::vector<HeldLoop>& nest = completion.nests.emplace_back();
      // Only one loop of a nest is edited, so they may use the same names.
      const std::set<std::string> taken = names;
      for (const Stmt* outer = &statement; outer != nullptr; outer = parents.getParent(outer)) {
        std::set<std::string> more = taken;
        if (is_plain_loop(*outer)) nest.push_back(values_held_by(program, *function, *outer, fix, more));
        names.merge(more);
      }
      if (plan.if_unchanged.empty()) plan.if_unchanged = nest.front().obstacle;
    });
    plan.completions.emplace_back(std::move(completion));
  }
  if (plan.is_found && plan.if_unchanged.empty())
    plan.if_unchanged = first_line_of(fix) + " is not in a loop of its own function";
}

}  // namespace check
