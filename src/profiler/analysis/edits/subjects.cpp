#include "analysis/edits/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/results/figures.hpp"
#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

// Cases that share any of these are served by one edit.
std::vector<std::string> ties_of(const Case& each) {
  const Diagnosed& lead = each.suspect->members.front();
  const Fix& fix = lead.diagnosis.fix;
  if (lead.diagnosis.of_struct && !fix.type.empty()) return {fmt::format("struct {} {}", fix.type, fix.size)};
  const std::string kind = fmt::format("{} {} {}", static_cast<int>(fix.kind), fix.size, lead.cause);
  const Launch& launch = each.launch->evidence.profile.launch;
  if (!fix.library.empty())
    return {fmt::format("{} call {} {}", kind, each.launch->kernel, operator_in(launch.range))};
  std::vector<std::string> ties{fmt::format("{} kernel {}", kind, each.launch->kernel)};
  for (const Diagnosed& member : each.suspect->members) {
    if (moves_data(fix.kind) || lead.diagnosis.of_struct)
      ties.push_back(kind + " array " + array_of(*each.launch, *member.group));
    // The instantiations of a template share their lines.
    const auto line = user_line(member.group->instructions.front()->source);
    if (line) ties.push_back(fmt::format("{} line {} {}", kind, line->file, line->line));
  }
  return ties;
}

}  // namespace

bool moves_data(FixKind kind) {
  return kind == FixKind::split_fields || kind == FixKind::interleave || kind == FixKind::pack;
}

double scale_to_run(const DiagnosedLaunch& launch) {
  return launch.launches * scale_to_launch(launch.evidence.profile).value_or(1);
}

std::string array_of(const DiagnosedLaunch& launch, const AccessGroup& group) {
  const Pointee& pointee = group.pointee;
  // The model makes its addresses up, so only a struct's name can tie its kernels' arrays together.
  if (launch.evidence.profile.engine == Engine::model && launch.evidence.kernel.counters.empty()) {
    if (pointee.kind == Pointee::Kind::structure) return pointee.name;
    return fmt::format("{} {}", launch.kernel, pointee.start);
  }
  // An address that is freed and given out again tends to get another size or type.
  if (pointee.pointer != nullptr)
    return fmt::format("{} {} {}", pointee.start, pointee.pointer->allocation_bytes, pointee.name);
  const auto& allocation = group.instructions.front()->allocation;
  return allocation ? fmt::format("{} {}", allocation->base, allocation->bytes)
                    : fmt::format("in {}", launch.kernel);
}

std::vector<Subject> find_subjects(const std::vector<DiagnosedLaunch>& launches) {
  std::vector<Case> cases;
  for (const DiagnosedLaunch& launch : launches) {
    for (const Suspect& suspect : launch.suspects) cases.push_back({&launch, &suspect});
  }
  std::ranges::stable_sort(cases, std::greater(),
                           [](const Case& each) { return each.suspect->waste * scale_to_run(*each.launch); });

  // Each case points to an earlier one of its subject, and the first to itself.
  std::vector<std::size_t> earlier(cases.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  const auto first_of = [&](std::size_t i) {
    while (earlier[i] != i) i = earlier[i];
    return i;
  };
  std::map<std::string, std::size_t> first_with;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const std::string& tie : ties_of(cases[i])) {
      const auto [low, high] =
          std::minmax({first_of(i), first_of(first_with.try_emplace(tie, i).first->second)});
      earlier[high] = low;
    }
  }
  std::vector<Subject> subjects(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Subject& subject = subjects[first_of(i)];
    subject.cases.push_back(cases[i]);
    for (const Diagnosed& member : cases[i].suspect->members)
      subject.arrays.insert(array_of(*cases[i].launch, *member.group));
  }
  std::erase_if(subjects, [](const Subject& subject) { return subject.cases.empty(); });
  std::ranges::stable_partition(subjects, [](const Subject& subject) {
    return moves_threads(subject.cases.front().suspect->members.front().diagnosis.fix.kind);
  });
  return subjects;
}

}  // namespace coalesce
