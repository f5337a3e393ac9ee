#include "check/fixes/array_web.hpp"

namespace check {

using namespace clang;

namespace {

// Empty if the launch's arguments do not give it.
std::string length_at(const ArrayLaunch& launch, const RowLength& length) {
  if (length.constant && launch.place.file != length.file) return fmt::format("{}", *length.constant);
  return length.text([&](const RowLength::Piece& piece) {
    const std::string& argument = launch.arguments.at(static_cast<std::size_t>(piece.parameter)).text;
    const std::size_t fields = piece.text.find('.');
    if (argument.empty() || fields == std::string::npos) return argument;
    return (isValidAsciiIdentifier(argument) ? argument : "(" + argument + ")") + piece.text.substr(fields);
  });
}

std::string copy_before_launches(const ArrayWeb& web, const HolderKeys& array, FixPlan& plan,
                                 HolderKeys& to_retype) {
  common::TextEdits edits;
  for (const std::string& key : array) {
    const ArrayHolder& holder = web.holders.at(key);
    if (holder.reads.empty()) continue;
    for (const ArrayLaunch& launch : holder.launches) {
      const std::string text = length_at(launch, holder.reads.front().length);
      if (!launch.argument || !launch.stream || text.empty())
        return line_of(launch.place) +
               " launches it in a macro, or with arguments that cannot be written twice";
      edits.insert(launch.include.begin(), launch.include.end());
      edits.insert({launch.argument->file, launch.argument->begin, 0, "aligned::transposed_copy("});
      edits.insert({launch.argument->file, launch.argument->end, 0,
                    fmt::format(", aligned::rows_of({}){}{}).get()", text, launch.stream->empty() ? "" : ", ",
                                *launch.stream)});
    }
  }
  if (edits.empty()) return "no launch passes it to the kernel";
  for (const std::string& key : array) {
    for (const KernelRead& read : web.holders.at(key).reads) {
      for (const Apart& apart : read.apart_from_writes) plan.assume_unless(apart.obstacle, apart.assumption);
    }
  }
  plan.edits.merge(edits);
  to_retype.insert(array.begin(), array.end());
  return "";
}

}  // namespace

void plan_fix(const Program& program, const common::TransposedCopy& fix, FixPlan& plan) {
  plan.if_never_found = "its lines index no pointer by the thread's number times the length of a row";
  plan_arrays(program, fix, nullptr, {copy_before_launches, ArrayLayout::copy, fix.kernel}, plan);
}

}  // namespace check
