#pragma once

#include <fmt/format.h>

#include "analysis/access/plans.hpp"
#include "analysis/gain/workload.hpp"
#include "analysis/results/listing.hpp"
#include "fixes/parts/fix_words.hpp"

namespace coalesce {

// Each kind's file specialises both. Until it does, the programs do not link.
template <class Kind>
Behaviour behaviour_of_kind(const Kind& fix);
template <class Kind>
FixWords words_of_kind(const Kind& fix, const Places& places);

// These phrases use the program's names where they are known.
std::string name_or(const std::string& name, const char* otherwise);
std::string arrays_text(const Places& places);                 // "`in`, `out`"
std::string lines_text(const common::OnLines& fix);            // "app.cu:12, 14-17"
std::string declared_text(const common::SourceLine& line);     // " at app.cu:2"
std::string variable_text(const common::OnVariable& fix);      // "tile at app.cu:2"
std::string shared_array_text(const common::OnVariable& fix);  // that, or "the array that row points into"
std::string thread_indices_text(const Places& places);         // "row at app.cu:8, column at app.cu:9"
std::string loop_text(const Places& places);                   // "the loop over k at app.cu:11"
std::string loops_text(const Places& places);                  // "a at app.cu:11, b at app.cu:12"
std::string totals_text(const Places& places);                 // "`sum`, `count`"

// Adds lines to the sketch. To fit a terminal, none may be longer than 69 characters.
void add_sketch(FixWords& words, std::string_view code);

// Steps and sketches that several kinds share.
void add_whole_move(FixWords& words, const common::OnStruct& fix, const Places& places);
void add_elementwise(FixWords& words, const common::OnLines& fix, const Places& places);
void add_block_sketch(FixWords& words);

inline constexpr const char* indexing_changes = "all code that indexes this data changes, on the host too";
inline constexpr const char* indexed_in_one_way =
    "all code reaches the array through those indices: no pointer, cast or copy steps from one row into the "
    "next";

}  // namespace coalesce
