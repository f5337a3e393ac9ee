#include "analysis/source/carried_state.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "recording/collections.hpp"

namespace coalesce {
namespace {

// variable[index] = value, or the like with +=.
struct Update {
  std::string_view variable;
  WordSpan index, value;
  bool is_compound = false;
  bool is_declaration = false;
};

std::optional<Update> update_in(WordSpan statement) {
  const std::vector<WordSpan> sides = split_at(statement, "=");
  if (sides.size() < 2 || sides[0].empty()) return std::nullopt;
  const WordSpan target = sides[0];
  const auto path = std::ranges::find_first_of(target, Words{"[", ".", "-"});
  const auto variable = std::find_if(std::make_reverse_iterator(path), target.rend(), is_name);
  if (variable == target.rend()) return std::nullopt;
  return Update{*variable,
                {path, target.end()},
                statement.subspan(target.size() + 1),
                !is_name(target.back()) && target.back() != "]",
                std::any_of(variable + 1, target.rend(), is_name)};
}

// One statement can declare several variables.
void add_updates(WordSpan statement, std::vector<Update>& updates) {
  bool declares = false;
  for (const WordSpan part : split_at(statement, ",")) {
    auto update = update_in(part);
    if (!update || update->value.empty()) continue;
    update->is_declaration = declares = declares || update->is_declaration;
    updates.push_back(*update);
  }
}

// In order, whatever branches and inner loops they are in.
std::vector<Update> updates_in(WordSpan body) {
  std::vector<Update> updates;
  for (std::size_t at = 0, start = 0; at < body.size(); ++at) {
    if (at + 1 < body.size() && is_among(body[at], {"for", "if", "while"})) {
      at = closing(body, at + 1);
    } else if (!is_among(body[at], {";", "{", "}", "else"})) {
      continue;
    } else {
      add_updates(body.subspan(start, at - start), updates);
    }
    start = at + 1;
  }
  return updates;
}

// As in `sum = sum + x`, `bits = bits | x`, `sum = cuCadd(sum, x)` or `best = fmaxf(best, x)`.
bool only_accumulates(const Update& update) {
  if (update.is_compound || std::ranges::count(update.value, update.variable) > 1) return false;
  const auto is_variable = [&](WordSpan term) {
    return term.size() == 1 + update.index.size() && term.front() == update.variable;
  };
  const std::string_view call = update.value.front();
  const auto is_operand_of = [&](std::string_view sign) {
    return std::ranges::any_of(split_at(update.value, sign), is_variable);
  };
  return std::ranges::any_of(Words{"+", "|", "^"}, is_operand_of) ||
         call.find("max") != std::string_view::npos || call.find("min") != std::string_view::npos ||
         call.starts_with("fma") || call.ends_with("add") || call.ends_with("Add") || call.ends_with("addf");
}

// The names before or after a ++ or --, outside the heads of inner loops.
std::set<std::string_view> counted_in(WordSpan body) {
  std::set<std::string_view> names;
  for (std::size_t at = 1; at + 2 < body.size(); ++at) {
    if (body[at] == "for") at = closing(body, at + 1);
    if (at + 2 < body.size() && is_among(body[at], {"+", "-"}) && body[at + 1] == body[at])
      names.insert(is_name(body[at - 1]) || body[at - 1] == "]" ? body[at - 1] : body[at + 2]);
  }
  names.erase("]");
  return names;
}

// As in `kept[count] = x; ++count;`.
bool counts_places(WordSpan body) {
  const std::set<std::string_view> counts = counted_in(body);
  return std::ranges::any_of(updates_in(body), [&](const Update& update) {
    return std::ranges::find_first_of(update.index, counts) != update.index.end();
  });
}

// As in `next(&state)`, where the variable outlives the round.
bool lends_variable(WordSpan body) {
  for (std::size_t at = 2; at + 2 < body.size(); ++at) {
    if (body[at] != "&" || !is_among(body[at - 1], {"(", ","}) || !is_among(body[at + 2], {",", ")"}))
      continue;
    const auto first = std::ranges::find(body, body[at + 1]);
    const bool is_own =
        first != body.begin() && (is_name(first[-1]) || first[-1] == ",") && &*first < &body[at];
    const bool is_updated_atomically = body[at - 2].starts_with("atomic");
    if (!is_own && !is_updated_atomically && std::ranges::none_of(body, [](std::string_view word) {
          return word.find("sincos") != std::string_view::npos;
        }))
      return true;
  }
  return false;
}

// The fields that follow a variable, as "position" and "x" in `bodies[i].position.x`.
Words fields_after(WordSpan rest) {
  Words fields;
  for (std::size_t at = 0; at + 1 < rest.size(); ++at) {
    if (rest[at] == "[") {
      at = closing(rest, at);
    } else if (rest[at] == ".") {
      fields.push_back(rest[++at]);
    } else if (at + 2 < rest.size() && rest[at] == "-" && rest[at + 1] == ">") {
      fields.push_back(rest[at += 2]);
    } else {
      break;
    }
  }
  return fields;
}

// A variable, or one field of it.
using Place = std::pair<std::string_view, Words>;

bool overlap(const Place& one, const Place& other) {
  const auto ends = std::ranges::mismatch(one.second, other.second);
  return one.first == other.first && (ends.in1 == one.second.end() || ends.in2 == other.second.end());
}

Place place_of(const Update& update) { return {update.variable, fields_after(update.index)}; }

}  // namespace

bool draws_at_random(std::string_view name) {
  return name.starts_with("curand") || name.starts_with("rand") || name.starts_with("rng") ||
         name.find("Rand") != std::string_view::npos || name.find("_rand") != std::string_view::npos;
}

std::vector<std::string> bests_in(WordSpan body) {
  std::vector<std::string> bests;
  for (std::size_t at = 0; at + 1 < body.size(); ++at) {
    const std::size_t close = body[at] == "if" ? closing(body, at + 1) : body.size();
    if (close + 1 >= body.size()) continue;
    const WordSpan test = body.subspan(at, close - at), rest = body.subspan(close + 1);
    const std::size_t end =
        rest.front() == "{" ? closing(rest, 0) : std::ranges::find(rest, ";") - rest.begin();
    const std::vector<Update> earlier = updates_in(body.first(at));
    std::vector<Update> kept = updates_in(rest.first(std::min(end + 1, rest.size())));
    std::erase_if(kept, [&](const Update& update) {
      return update.is_declaration || update.is_compound || !update.index.empty() ||
             std::ranges::count(earlier, update.variable, &Update::variable) > 0;
    });
    if (std::ranges::none_of(kept, [&](const Update& update) { return has_word(test, update.variable); }))
      continue;
    for (const Update& update : kept) add_unique(bests, std::string(update.variable));
  }
  return bests;
}

std::vector<std::string> totals_in(WordSpan body, std::string_view counter) {
  std::set<std::string_view> own{counter};
  std::vector<std::string> totals = bests_in(body);
  for (const Update& update : updates_in(body)) {
    const bool is_total = update.is_compound || has_word(update.value, update.variable);
    // A round that sets a variable afresh has it to itself, wherever it is declared.
    if (update.is_declaration || (!is_total && update.index.empty())) own.insert(update.variable);
    if (is_total && !own.contains(update.variable) &&
        std::ranges::find_first_of(update.index, own) == update.index.end()) {
      const Words fields = fields_after(update.index);
      add_unique(totals, std::string(fields.empty() ? update.variable : fields.front()));
    }
  }
  for (const std::string_view name : counted_in(body)) {
    if (!own.contains(name)) add_unique(totals, std::string(name));
  }
  return totals;
}

bool carries_state(WordSpan body, std::string_view counter) {
  const auto calls_generator = [](std::string_view name, std::string_view next) {
    return next == "(" && draws_at_random(name);
  };
  if (std::ranges::adjacent_find(body, calls_generator) != body.end() || counts_places(body) ||
      lends_variable(body))
    return true;
  const std::vector<Update> updates = updates_in(body);
  std::set<std::string_view> varying{counter};
  for (const Update& update : updates) varying.insert(update.variable);
  const auto varies = [&](WordSpan words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return varying.contains(word); });
  };
  // Each round has elements of its own in an array that it moves through, and an index only takes steps.
  std::set<Place> state;
  for (const Update& update : updates) {
    const bool steps = update.is_compound && !varies(update.value) && !has_word(update.value, "[");
    if (!varies(update.index) && !steps) state.insert(place_of(update));
  }
  for (const Update& update : updates) {
    for (std::size_t at = 0; at < update.value.size(); ++at) {
      const bool is_field = (at > 0 && update.value[at - 1] == ".") ||
                            (at > 1 && update.value[at - 2] == "-" && update.value[at - 1] == ">");
      if (is_field) continue;
      const Place read{update.value[at], fields_after(update.value.subspan(at + 1))};
      if (std::ranges::any_of(state, [&](const Place& written) { return overlap(read, written); }) &&
          (read != place_of(update) || !only_accumulates(update)))
        return true;
    }
    // From here on, the round has a value of its own.
    if (!update.is_compound && !has_word(update.value, update.variable))
      std::erase_if(state, [set = place_of(update)](const Place& place) {
        return overlap(set, place) && set.second.size() <= place.second.size();
      });
  }
  return false;
}

}  // namespace coalesce
