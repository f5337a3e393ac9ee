// Prints the sketch of every kind of fix, with each of the values that change it. A line "= KIND" comes
// first.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fixes/parts/fix_words.hpp"

namespace {

void print(const common::Fix& fix) {
  const auto code = coalesce::words_of(fix, {}).code;
  if (!code.empty()) fmt::print("= {}\n{}\n", common::kind_of(fix), fmt::join(code, "\n"));
}

template <class Kind>
void print_forms(const Kind& fix) {
  print(fix);
}

template <std::derived_from<common::OnSharedRows> Kind>
void print_forms(const Kind& /*fix*/) {
  for (const common::OnSharedRows& rows : {common::OnSharedRows{{}, 4, 1, 32},
                                           {{}, 4, 2, 32},
                                           {{}, 4, 4, 32},
                                           {{}, 2, 8, 16},
                                           {{}, 16, 1, 8, true}})
    print(Kind{rows});
}

void print_forms(common::Align fix) {
  for (const char* file : {"a.cu", "a.h"}) {
    fix.definition.file = file;
    for (fix.alignment = 2; fix.alignment <= 32; fix.alignment *= 2) {
      for (const bool moves_whole : {false, true}) {
        fix.moves_whole = moves_whole;
        print(fix);
      }
    }
  }
}

void print_forms(common::OneAccess fix) {
  for (fix.size = 2; fix.size <= 16; fix.size *= 2) {
    for (fix.count = 2; fix.count <= fix.size; fix.count *= 2) print(fix);
  }
}

void print_forms(common::MorePerThread fix) {
  fix.is_element_wise = true;
  print(fix);
}

template <class... Kinds>
void print_all(const std::variant<Kinds...>& /*any*/) {
  (print_forms(Kinds{}), ...);
}

}  // namespace

int main() {
  try {
    print_all(common::Fix());
  } catch (...) {
    return 1;
  }
}
