#include "check/fixes/array_web.hpp"

#include "check/fixes/array_reader.hpp"
#include "check/fixes/places.hpp"
#include "check/fixes/trial_parse.hpp"

namespace check {

using namespace clang;

namespace {

// Such code means the same with the new type. With a new index alone it would not, so the caller checks that.
bool reads_alike_when_retyped(const Mention& word, ArrayLayout layout) {
  if (word.at(-1) == "&" || word.at(-1) == ")") return false;
  if (word.at(1) != "[") return false;
  return layout != ArrayLayout::columns ||
         (word.at(word.closing(1) + 1) == "." && word.at(word.closing(1) + 3) != "(");
}

// A plain pointer converts to a view, so a call or a launch that gets no copy still works.
bool only_calls(const Mention& word) {
  return (word.at(1) == "<<" && word.at(2) == "<") ||
         (word.at(1) == "(" &&
          (llvm::is_contained({"(", ",", ";", "{", "return", "+", "-", "/", "<", "?"}, word.at(-1)) ||
           word.at(-1).ends_with("=")));
}

// One in each file. Other programs reach a function through its header, and never see its definition.
std::vector<Region> places_declaring(const ArrayWeb& web, const std::string& key) {
  std::vector<Region> places{web.holders.at(key).region};
  for (const ArrayDeclaration& declaration : web.declarations) {
    if (std::ranges::count(declaration.declarators, key, &ArrayDeclaration::Declarator::holder) > 0 &&
        std::ranges::count(places, declaration.file, &Region::file) == 0)
      places.push_back({declaration.file, declaration.type_begin});
  }
  std::sort(places.begin() + 1, places.end());
  return places;
}

void finish_arrays(const ArrayRewriter& rewriter, const ProjectFacts& facts, FixPlan& plan) {
  ArrayWeb& web = plan.gathered.of<ArrayWeb>();
  web.trace_reads_to_kernels();
  HolderKeys to_retype;
  std::string first_obstacle;
  bool has_changed_one = false;
  for (const HolderKeys& array : web.wasteful_arrays()) {
    std::string obstacle;
    for (const std::string& key : array) {
      ArrayHolder& holder = web.holders.at(key);
      if (holder.names.empty()) continue;
      const auto is_harmless = [&](const Name& name, const Mention& word) {
        holder.needs_type = true;
        if (rewriter.layout == ArrayLayout::copy && holder.written_at.empty() && name.word != holder.name &&
            only_calls(word))
          return true;
        return reads_alike_when_retyped(word, rewriter.layout);
      };
      for (const Region& place : places_declaring(web, key)) {
        if (obstacle.empty()) obstacle = facts.unseen.obstacle({place, {}, holder.names, is_harmless});
      }
    }
    if (obstacle.empty()) obstacle = web.obstacle_to(array, rewriter.layout, facts);
    if (obstacle.empty()) obstacle = rewriter.rewrite(web, array, plan, to_retype);
    has_changed_one |= obstacle.empty();
    if (first_obstacle.empty()) first_obstacle = obstacle;
  }
  if (!has_changed_one && plan.buffer_changes.empty()) return plan.refuse(first_obstacle);
  web.retype(to_retype, plan);
}

}  // namespace

void ArrayHolder::merge(const ArrayHolder& other) {
  // Files are read in parallel, and the plan must not depend on their order.
  if (!other.name.empty() &&
      (name.empty() || std::pair(!other.is_defined, other.place) < std::pair(!is_defined, place)))
    std::tie(name, element, place, region) = std::tie(other.name, other.element, other.place, other.region);
  element_size = std::max(element_size, other.element_size);
  names.insert(other.names.begin(), other.names.end());
  leads_to.insert(other.leads_to.begin(), other.leads_to.end());
  edits.insert(other.edits.begin(), other.edits.end());
  llvm::append_range(needs, other.needs);
  obstacle.merge(other.obstacle);
  written_at = std::max(written_at, other.written_at);
  serves_others.merge(other.serves_others);
  edits_a_template |= other.edits_a_template;
  extended.insert(other.extended.begin(), other.extended.end());
  kernel_arguments.insert(other.kernel_arguments.begin(), other.kernel_arguments.end());
  kernel = std::max(kernel, other.kernel);
  c_symbol = std::max(c_symbol, other.c_symbol);
  kept_apart.insert(other.kept_apart.begin(), other.kept_apart.end());
  is_defined |= other.is_defined;
  is_allocated |= other.is_allocated;
  is_exported |= other.is_exported;
  is_wasteful |= other.is_wasteful;
  needs_type |= other.needs_type;
  llvm::append_range(lengths, other.lengths);
  llvm::append_range(allocations, other.allocations);
  llvm::append_range(launches, other.launches);
  llvm::append_range(subscripts, other.subscripts);
  llvm::append_range(reads, other.reads);
}

void ArrayWeb::merge(const ArrayWeb& other) {
  for (const auto& [key, holder] : other.holders) holders[key].merge(holder);
  llvm::append_range(declarations, other.declarations);
  has_own_columns |= other.has_own_columns;
  unread_words.insert(other.unread_words.begin(), other.unread_words.end());
}

void ArrayWeb::trace_reads_to_kernels() {
  std::vector<std::pair<std::string, KernelRead>> reads;
  for (auto& [key, holder] : holders) {
    for (KernelRead& read : std::exchange(holder.reads, {})) reads.emplace_back(key, std::move(read));
  }
  for (const auto& [key, read] : reads) {
    HolderKeys sources{key};
    for (std::size_t before = 0; std::exchange(before, sources.size()) != sources.size();) {
      for (const auto& [other, holder] : holders) {
        if (llvm::any_of(holder.leads_to, [&](const std::string& next) { return sources.contains(next); }))
          sources.insert(other);
      }
    }
    const auto is_elsewhere = [&](const std::string& source) {
      return holders.at(source).kernel != read.kernel;
    };
    if (llvm::all_of(sources, is_elsewhere)) {
      // One of them then says why it cannot be copied.
      holders.at(key).leads_to.insert(sources.begin(), sources.end());
      holders.at(key).is_wasteful = true;
    }
    std::erase_if(sources, is_elsewhere);
    for (const std::string& source : sources) {
      ArrayHolder& parameter = holders.at(source);
      parameter.is_wasteful = true;
      parameter.obstacle.merge(read.obstacle);
      parameter.reads.push_back(read);
    }
  }
}

std::vector<HolderKeys> ArrayWeb::wasteful_arrays() const {
  std::vector<HolderKeys> arrays;
  for (const auto& [seed, holder] : holders) {
    const auto has_seed = [&, &seed = seed](const HolderKeys& known) { return known.contains(seed); };
    if (!holder.is_wasteful || llvm::any_of(arrays, has_seed)) continue;
    HolderKeys& array = arrays.emplace_back();
    for (std::vector<std::string> due{seed}; !due.empty();) {
      const std::string key = due.back();
      due.pop_back();
      if (array.insert(key).second) llvm::append_range(due, holders.at(key).leads_to);
    }
  }
  return arrays;
}

const ArrayHolder& ArrayWeb::seed_of(const HolderKeys& array) const {
  return holders.at(
      *llvm::find_if(array, [&](const std::string& key) { return holders.at(key).is_wasteful; }));
}

std::string ArrayWeb::obstacle_to(const HolderKeys& array, ArrayLayout layout,
                                  const ProjectFacts& facts) const {
  FirstObstacle first;
  for (const std::string& key : array) {
    const ArrayHolder& holder = holders.at(key);
    first.merge(holder.obstacle);
    // Only a pointer to the user's own struct can take its type from the template's argument.
    const bool can_choose = layout == ArrayLayout::columns && has_own_columns && !holder.edits_a_template;
    if (!can_choose && !holder.written_at.empty()) first.merge(holders.at(holder.written_at).serves_others);
    for (const auto& [other, place] : holder.kept_apart) {
      if (array.contains(other))
        first.note(place, "gives one helper two pointers that may lead to the same array");
    }
    if (!holder.c_symbol.empty() &&
        (!holder.kernel.empty() || facts.unseen.is_named_by_other_language(holder.c_symbol)))
      first.note(holder.place,
                 "shares it with other languages, through '" + holder.c_symbol + "' in extern \"C\"");
    if (holder.name.empty()) continue;
    if (!holder.is_defined)
      first.note(holder.place, "declares '" + holder.name + "', which no file that was read defines");
    if (holder.is_exported && !facts.pointers.has_main())
      first.note(holder.place,
                 "offers '" + holder.name + "' to code that was not read, since no file has a main");
  }
  // Its kernels may then be launched by name, through the driver.
  const auto is_allocated = [&](const std::string& key) { return holders.at(key).is_allocated; };
  if (!first.text().empty() || layout == ArrayLayout::copy || llvm::any_of(array, is_allocated))
    return first.text();
  const ArrayHolder& seed = seed_of(array);
  return line_of(seed.place) + " takes '" + seed.name + "' from no allocation that was read";
}

void ArrayWeb::retype(const HolderKeys& keys, FixPlan& plan) const {
  for (ArrayDeclaration declaration : declarations) {
    for (ArrayDeclaration::Declarator& each : declaration.declarators) {
      const std::string text = keys.contains(each.holder) ? holders.at(each.holder).written_at : "";
      if (!text.empty() && each.wrapper == "aligned::soa_ptr" &&
          !holders.at(text).serves_others.text().empty())
        each.wrapper = "aligned::soa_or_plain_ptr";
    }
    declaration.add_edits(keys, plan.edits);
  }
  for (const std::string& key : keys) {
    const ArrayHolder& holder = holders.at(key);
    plan.edits.insert(holder.edits.begin(), holder.edits.end());
    for (const FixPlan& need : holder.needs) plan.merge(need);
    plan.extended.insert(holder.extended.begin(), holder.extended.end());
  }
}

common::BufferChange ArrayWeb::change_of(const HolderKeys& array) const {
  common::BufferChange change;
  for (const std::string& key : array) {
    const ArrayHolder& holder = holders.at(key);
    change.arguments.insert(holder.kernel_arguments.begin(), holder.kernel_arguments.end());
    change.element_size = std::max(change.element_size, holder.element_size);
  }
  return change;
}

void plan_arrays(const Program& program, const common::OnElements& fix, const RecordDecl* record,
                 const ArrayRewriter& rewriter, FixPlan& plan) {
  plan.reaches_every_file = true;
  if (!is_compiled(program.request.unit, program.request.view)) return;
  const auto web = std::make_shared<ArrayWeb>();
  web->has_own_columns = record != nullptr && program.sources.is_users(*record);
  ArrayReader(program, fix, record, rewriter, *web).read();
  plan.is_found |= llvm::any_of(
      web->holders, [](const auto& each) { return each.second.is_wasteful || !each.second.reads.empty(); });
  plan.completions.emplace_back([web, rewriter](const ProjectFacts& /*facts*/, FixPlan& whole) {
    // Each view has a step like this one, and those that they add come after all of them.
    if (!std::exchange(whole.gathered.of<bool>(), true))
      whole.completions.emplace_back(std::bind_front(finish_arrays, rewriter));
    whole.gathered.of<ArrayWeb>().merge(*web);
  });
}

}  // namespace check
