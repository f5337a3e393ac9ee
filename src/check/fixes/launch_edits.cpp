#include "check/fixes/launch_edits.hpp"

#include "check/core/code_page.hpp"
#include "check/core/source_text.hpp"
#include "check/flow/evaluator.hpp"
#include "check/flow/operand_text.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

using Extents = std::array<std::string, 3>;

bool is_given_a_value(const Mention& word) {
  const StringRef next = word.at(word.at(1) == "." ? 3 : 1);
  return llvm::is_contained({"define", "++", "--", "&"}, word.at(-1)) ||
         llvm::is_contained({"++", "--", "(", "{"}, next) ||
         (next.ends_with("=") && !llvm::is_contained({"==", "!=", "<=", ">="}, next));
}

// Another build may compute them otherwise, so the edit may count on no value.
void forget_values(LaunchSite& site) {
  for (const auto& [name, shape] : {std::pair("grid", &site.grid), std::pair("block", &site.block)}) {
    for (const auto& [axis, extent] : llvm::enumerate(shape->extents)) {
      if (shape->at_launch.extents.at(axis) != "1") extent = Atom(fmt::format("{} {}", name, axis));
    }
    shape->variable.reset();
  }
  site.arguments.clear();
}

bool names(const Extents& extents, const std::string& word) {
  return llvm::any_of(extents, [&](const std::string& text) {
    return llvm::is_contained(llvm::map_range(raw_tokens(text), std::mem_fn(&RawToken::text)), word);
  });
}

bool is_among(const Region& part, const Region& whole) { return whole.covers(part.file, part.begin); }

class LaunchEditor {
 public:
  LaunchEditor(const LaunchSite& site, const NewLaunch& launch, const std::vector<LaunchSite>& all)
      : site_(site), launch_(launch), all_(all) {}

  void add_to(common::TextEdits& edits) const {
    Extents counts;
    std::string arguments;
    for (const std::size_t axis : launch_.counted) {
      counts.at(axis) =
          product(site_.grid.at_launch.extents.at(axis), site_.block.at_launch.extents.at(axis));
      arguments += ", " + counts.at(axis);
    }
    if (const auto& ends = site_.list_ends; ends && !arguments.empty())
      edits.insert(
          {ends->of_arguments.file, ends->of_arguments.begin, 0, restore_false_backslashes(arguments)});
    if (launch_.is_tested() && site_.statement) return choose_at_run_time(*site_.statement, edits);
    replace_shapes(counts, edits);
  }

 private:
  void replace_shapes(const Extents& counts, common::TextEdits& edits) const {
    const auto& grid_variable = site_.grid.variable;
    const auto& block_variable = site_.block.variable;
    const auto at_definition = launch_.counted.empty() && serves_only_launches(site_.grid)
                                   ? grid_in(grid_variable->initialiser, false)
                                   : std::nullopt;
    const Extents grid = at_definition.value_or(grid_in(site_.grid.at_launch, true).value_or(Extents()));
    const LaunchShape::Text& grid_text = at_definition ? grid_variable->initialiser : site_.grid.at_launch;
    const Extents block = block_in(site_.block.at_launch);
    const auto is_replaced = [&](const Region& mention) {
      return is_among(mention, grid_text.region) || is_launched_at(mention, &LaunchSite::block);
    };
    const bool edits_block_variable = block_variable && llvm::all_of(block_variable->mentions, is_replaced) &&
                                      !names(grid, block_variable->name) &&
                                      !names(counts, block_variable->name) &&
                                      (!block_variable->initialiser.is_number || is_flat(block));
    replace(grid_text, grid, at_definition.has_value(), edits);
    if (edits_block_variable) {
      replace(block_variable->initialiser, block_in(block_variable->initialiser), true, edits);
    } else {
      replace(site_.block.at_launch, block, false, edits);
    }
  }

  void choose_at_run_time(const LaunchStatement& statement, common::TextEdits& edits) const {
    const auto& [whole, may_declare, grid, block] = statement;
    const std::string file = read_file(whole.file);
    const auto taken_out = [&](const LaunchShape& shape, const std::string& name) {
      const Region& old = shape.at_launch.region;
      edits.insert({old.file, old.begin, old.end - old.begin, name});
      return fmt::format("{} = {}", name, file.substr(old.begin, old.end - old.begin));
    };
    std::vector<std::string> tests;
    tests.reserve(launch_.maybe_too_long.size() + launch_.maybe_not_flat.size());
    for (const std::size_t axis : launch_.maybe_too_long)
      tests.push_back(fmt::format("{}.{} > {}", grid, axis_names[axis], most_blocks_in_y));
    for (const std::size_t axis : launch_.maybe_not_flat)
      tests.push_back(as_operand(site_.block.at_launch.extents.at(axis)) + " != 1");
    const StringRef before = StringRef(file).take_front(whole.begin), above = before.rtrim(" \t");
    const bool has_own_line = may_declare && above.ends_with("\n");
    const std::string line =
        has_own_line ? before.drop_front(above.size() - (above.ends_with("\r\n") ? 2 : 1)).str() : " ";
    const std::string shapes = restore_false_backslashes(fmt::format(
        "dim3 {}({}), {}({});{}if ({}) ", block, listed(block_in(site_.block.at_launch)), grid,
        listed(grid_in(site_.grid.at_launch, true).value_or(Extents())), line, llvm::join(tests, " || ")));
    edits.insert({whole.file, whole.begin, 0,
                  fmt::format("{}{}{}, {};{}", may_declare ? "" : "{ ", shapes, taken_out(site_.block, block),
                              taken_out(site_.grid, grid), line)});
    if (!may_declare) edits.insert({whole.file, whole.end, 0, " }"});
  }

  // Without the ones at its end.
  static std::string listed(ArrayRef<std::string> extents) {
    while (extents.size() > 1 && extents.back() == "1") extents = extents.drop_back();
    return llvm::join(extents, ", ");
  }

  static bool is_flat(const Extents& extents) { return extents[1] == "1" && extents[2] == "1"; }

  bool is_launched_at(const Region& mention, LaunchShape LaunchSite::* shape) const {
    return llvm::any_of(all_, [&](const LaunchSite& each) {
      // Launches that differ may need different edits.
      return (each.*shape).variable && is_among(mention, (each.*shape).at_launch.region) &&
             each.grid.extents == site_.grid.extents && each.block.extents == site_.block.extents &&
             (each.place == site_.place || each.arguments == site_.arguments);
    });
  }

  bool serves_only_launches(const LaunchShape& shape) const {
    return shape.variable && llvm::all_of(shape.variable->mentions, [&](const Region& mention) {
             return is_launched_at(mention, &LaunchSite::grid);
           });
  }

  static std::string product(const std::string& text, const std::string& factor) {
    std::int64_t a = 0, b = 0;
    if (llvm::to_integer(text, a) && llvm::to_integer(factor, b)) return std::to_string(a * b);
    return text == "1" ? factor : factor == "1" ? text : as_operand(text) + " * " + as_operand(factor);
  }

  static std::string rounded_up(const std::string& count, std::int64_t size) {
    if (std::int64_t number = 0; llvm::to_integer(count, number))
      return std::to_string((number + size - 1) / size);
    const bool binds_loosely = count.find_first_of("?<>&|^") != std::string::npos;
    return size == 1
               ? count
               : fmt::format("({} + {}) / {}", binds_loosely ? as_operand(count) : count, size - 1, size);
  }

  // How a count that is written as `text` becomes blocks. A launch of none fails, so there must be some
  // whenever there were. None if only the old number of threads is sure to give that.
  std::optional<std::string> blocks_for(const Formula& count, const std::string& text,
                                        std::size_t axis) const {
    const Formula& old = site_.grid.extents.at(axis);
    const std::int64_t size = launch_.grid.at(axis).number;
    const Formula spare =
        count_covered_by(old, site_.block.extents.at(axis)).value_or(site_.threads_along(axis)) - count;
    const bool has_spare_block = old.terms().contains({}) && count != site_.threads_along(axis);
    if (count.constant() > 0 || (spare == 0 && !has_spare_block)) return rounded_up(text, size);
    if (spare != 0 && spare != 1) return std::nullopt;
    return size == 1 ? as_operand(text) + " + 1" : fmt::format("{} / {} + 1", as_operand(text), size);
  }

  // None if it cannot be written there, or reads better at the launch.
  std::optional<Extents> grid_in(const LaunchShape::Text& text, bool is_at_launch) const {
    using Kind = NewGridExtent::Kind;
    Extents extents = text.extents;
    for (const auto& [axis, extent, wanted] : llvm::enumerate(extents, launch_.grid)) {
      // The number that the author covered reads best, if it is a little more than is needed.
      const auto covered = count_covered_by(site_.grid.extents.at(axis), site_.block.extents.at(axis));
      const bool is_spelt = covered && text.parts.at(axis).contains(covered->key());
      const std::optional<Formula> count = wanted.count && is_spelt ? covered : wanted.count;
      const auto from = [&](const Spellings& spellings) {
        return count && spellings.contains(count->key())
                   ? blocks_for(*count, spellings.at(count->key()), axis)
                   : std::nullopt;
      };
      if (wanted.kind == Kind::fixed) extent = std::to_string(wanted.number);
      if (wanted.kind == Kind::times) extent = product(extent, std::to_string(wanted.number));
      if (wanted.kind == Kind::divided) extent = rounded_up(extent, wanted.number);
      if (wanted.kind != Kind::threads) {
        if (wanted.kind != Kind::kept && text.is_number && !is_at_launch) return std::nullopt;
      } else if (const auto blocks = from(text.parts.at(axis))) {
        extent = *blocks;
      } else if (!is_at_launch) {
        return std::nullopt;
      } else if (const auto by_argument = from(site_.spellings); by_argument && !site_.grid.variable) {
        extent = *by_argument;
      } else {
        extent = rounded_up(product(extent, site_.block.at_launch.extents.at(axis)), wanted.number);
      }
    }
    return extents;
  }

  Extents block_in(const LaunchShape::Text& text) const {
    Extents extents;
    for (const auto& [axis, extent, wanted] : llvm::enumerate(extents, launch_.block)) {
      const bool stays = wanted.number != 0 && site_.block.extents.at(axis) == wanted.number;
      extent = wanted.number == 0 || stays ? text.extents.at(stays ? axis : wanted.axis)
                                           : std::to_string(wanted.number);
    }
    return extents;
  }

  static void replace(const LaunchShape::Text& old, const Extents& extents, bool is_initialiser,
                      common::TextEdits& edits) {
    if (extents == old.extents) return;
    std::string text = listed(extents);
    if (!is_flat(extents) && (old.is_number || !is_initialiser)) text = "dim3(" + text + ")";
    edits.insert({old.region.file, old.region.begin, old.region.end - old.region.begin,
                  restore_false_backslashes(text)});
  }

  const LaunchSite& site_;
  const NewLaunch& launch_;
  const std::vector<LaunchSite>& all_;
};

}  // namespace

LaunchedKernel::LaunchedKernel(const Program& program, const FunctionDecl& kernel)
    : key(kernel_key(program, kernel)),
      symbol(symbol_of(program, kernel)),
      name(plain_name(kernel)),
      place(program.place_name(kernel.getLocation())),
      region(region_of(program, kernel.getSourceRange())),
      is_exported(kernel.isExternallyVisible()) {}

std::vector<LaunchSite> launches_of(const LaunchedKernel& kernel, const ProjectFacts& facts, Plan& plan) {
  const bool launches_unnamed =
      llvm::any_of(facts.launches, [](const KernelLaunch& each) { return each.kernel.empty(); });
  // The driver's API finds an `extern "C"` kernel by its name.
  if (launches_unnamed && (facts.address_taken.contains(kernel.symbol) || kernel.symbol == kernel.name))
    plan.refuse(kernel.place + " may be launched through a pointer, where its grid cannot be changed");
  if (kernel.is_exported && !facts.pointers.has_main())
    plan.refuse(kernel.place + " is in a library, whose users may launch it");
  // A kernel cannot be called, so such a name is a declaration or something else's.
  const auto is_no_launch = [](const Name& /*name*/, const Mention& word) {
    return word.at(1) == "(" || word.at(-1) == "." || word.at(-1) == "->";
  };
  plan.refuse(facts.unseen.obstacle({kernel.region, {kernel.name}, {{kernel.name}}, is_no_launch}));
  std::vector<LaunchSite> sites;
  for (const LaunchSite& site : facts.launch_sites) {
    const auto is_compiled = [&](const LaunchSite& other) {
      return other.place == site.place && other.kernel == kernel.key;
    };
    if (site.kernel == kernel.key) sites.push_back(site);
    if (site.kernel == kernel.key ||
        (site.kernel == kernel.name && llvm::none_of(facts.launch_sites, is_compiled)))
      plan.refuse(site.obstacle);
  }
  if (sites.empty()) plan.refuse(kernel.place + " is launched in none of the files that were read");
  for (LaunchSite& site : sites) {
    for (const LaunchSite& other : facts.launch_sites) {
      if (other.kernel != kernel.key && other.obstacle.empty() &&
          other.grid.at_launch.region == site.grid.at_launch.region)
        plan.refuse(site.place + " launches other kernels too");
    }
    std::set<Name> names = site.depends_on;
    for (const Name& name : site.depends_on) {
      for (const std::string& word : facts.unseen.with_expansions({name.word}))
        names.insert({word, name.scope});
    }
    const auto is_harmless = [](const Name& /*name*/, const Mention& word) {
      return !is_given_a_value(word);
    };
    if (!facts.unseen.obstacle({site.grid.at_launch.region, {}, names, is_harmless}).empty())
      forget_values(site);
  }
  return plan.obstacle.empty() ? sites : std::vector<LaunchSite>();
}

void edit_launch(const LaunchSite& site, const NewLaunch& launch, const std::vector<LaunchSite>& all,
                 FixPlan& plan) {
  common::TextEdits edits;
  LaunchEditor(site, launch, all).add_to(edits);
  for (const LaunchShape* shape : {&site.grid, &site.block}) {
    for (const std::string& text :
         (shape->variable ? shape->variable->initialiser : shape->at_launch).extents) {
      for (const RawToken& token : raw_tokens(text)) plan.called_less.insert(token.text.str());
    }
  }
  // A template or a header may hold the launch, and each use of it must be served by the same text.
  plan.agree_on(fmt::format("{} (the launch at byte {})", site.place, site.grid.at_launch.region.begin),
                edits);
}

}  // namespace check
