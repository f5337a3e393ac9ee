#include "check/fixes/array_web.hpp"
#include "check/fixes/device_variables.hpp"
#include "check/fixes/places.hpp"

namespace check {

using namespace clang;

namespace {

// `m_numDims`, `sizes.num_dims` and `numDims` are probably one number.
std::string comparable_number_name(StringRef text) {
  const std::size_t last_step = text.find_last_of(".>:");
  if (last_step != StringRef::npos) text = text.drop_front(last_step + 1);
  if (text.size() > 2 && text[1] == '_') text = text.drop_front(2);
  std::string name = text.lower();
  std::erase(name, '_');
  return name;
}

// In terms of what is known where the array is allocated. Empty if that is not enough.
std::string length_at(const ArrayAllocation& allocation, const RowLength& length,
                      const std::vector<ArrayLaunch>& launches) {
  const auto with_value = [&](double value) {
    const auto same = llvm::find_if(allocation.numbers, [&](const NamedNumber& each) {
      return each.constant == value && !each.text.empty();
    });
    return same != allocation.numbers.end() ? same->text : fmt::format("{}", value);
  };
  if (length.constant) return with_value(*length.constant);
  return length.text([&](const RowLength::Piece& piece) {
    std::vector<NamedNumber> passed{{piece.text}};
    for (const ArrayLaunch& launch :
         piece.text.find('.') == std::string::npos ? launches : std::vector<ArrayLaunch>())
      passed.insert(passed.begin(), launch.arguments.at(static_cast<std::size_t>(piece.parameter)));
    for (const NamedNumber& argument : passed) {
      if (argument.constant) return with_value(*argument.constant);
      for (const NamedNumber& number : allocation.numbers) {
        if (!number.text.empty() &&
            comparable_number_name(number.text) == comparable_number_name(argument.text))
          return number.text;
      }
    }
    return std::string();
  });
}

// With rows of a constant length that only subscripts reach, a function of the index does it all. Rows are
// transposed in groups of 32, so that no kernel needs to know how many there are.
bool interleave_by_index(const ArrayWeb& web, const HolderKeys& array, const RowLength& length,
                         FixPlan& plan) {
  std::set<std::string> files{length.file};
  std::size_t first_use = std::string::npos;
  std::string name;
  for (const std::string& key : array) {
    const ArrayHolder& holder = web.holders.at(key);
    if (holder.needs_type || web.unread_words.contains(holder.name)) return false;
    if (holder.is_wasteful && name.empty()) name = holder.name + "_index";
    for (const ArraySubscript& subscript : holder.subscripts) {
      files.insert(subscript.index.file);
      first_use = std::min(first_use, subscript.outermost);
    }
  }
  const std::string text = read_file(length.file);
  if (!length.constant || files.size() > 1 || StringRef(text).contains(name)) return false;
  plan.edits.insert({length.file, first_use, 0,
                     in_style_of(StringRef(text).drop_front(first_use), index_function(name, length))});
  for (const std::string& key : array) {
    const ArrayHolder& holder = web.holders.at(key);
    for (const ArraySubscript& subscript : holder.subscripts) {
      plan.edits.insert({length.file, subscript.index.begin, 0, name + "("});
      plan.edits.insert({length.file, subscript.index.end, 0, ")"});
    }
    // The last group is a whole one.
    for (const ArrayAllocation& allocation : holder.allocations) {
      common::TextEdit room = allocation.insertion;
      room.text = fmt::format(" + 32 * {} * sizeof({})", length_at(allocation, length, {}), holder.element);
      plan.edits.insert(room);
    }
  }
  return true;
}

std::string store_transposed(const ArrayWeb& web, const HolderKeys& array, FixPlan& plan,
                             HolderKeys& to_retype) {
  const RowLength& length = web.seed_of(array).lengths.front();
  std::vector<ArrayLaunch> launches;
  std::vector<ArrayAllocation> allocations;
  for (const std::string& key : array) {
    const ArrayHolder& holder = web.holders.at(key);
    if (holder.kernel == length.kernel) llvm::append_range(launches, holder.launches);
    llvm::append_range(allocations, holder.allocations);
  }
  std::ranges::stable_sort(launches, {}, &ArrayLaunch::place);
  std::ranges::stable_sort(allocations, {}, &ArrayAllocation::place);
  common::TextEdits edits;
  bool has_a_length = false;
  for (const ArrayAllocation& allocation : allocations) {
    // An array that only shares a function with the one in question keeps its order, as rows of one do.
    const std::string text = length_at(allocation, length, launches);
    has_a_length |= !text.empty();
    common::TextEdit edit = allocation.insertion;
    edit.text = ", aligned::rows_of(" + (text.empty() ? "1" : text) + ")" + edit.text;
    edits.insert(edit);
  }
  if (!has_a_length)
    return line_of(allocations.front().place) + " allocates it where the length of its rows is not known";
  plan.buffer_changes.insert(web.change_of(array));
  if (interleave_by_index(web, array, length, plan)) return "";
  plan.edits.merge(edits);
  to_retype.insert(array.begin(), array.end());
  return "";
}

}  // namespace

void plan_fix(const Program& program, const common::Interleave& fix, FixPlan& plan) {
  transpose_device_variables(program, fix, plan);
  plan.if_never_found = "its lines index no pointer by the thread's number times the length of a row";
  plan_arrays(program, fix, nullptr, {store_transposed, ArrayLayout::transposed}, plan);
}

}  // namespace check
