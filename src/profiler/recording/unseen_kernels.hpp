#pragma once

#include <algorithm>

#include "recording/recording.hpp"

namespace coalesce {

// The texts of the notes that say that the GPU may have launched kernels by itself. Saved recordings hold
// them.
constexpr const char* unseen_in_conditional_nodes =
    "Kernels inside a graph's conditional nodes are neither counted nor measured.";
constexpr const char* unseen_in_device_graphs =
    "Launches of a graph from the device are neither counted nor measured.";

// Then nothing is known of the whole run's launches or kernel time.
inline bool may_lack_kernels(const std::vector<Note>& notes) {
  return std::ranges::any_of(notes, [](const Note& note) {
    return note.text == unseen_in_conditional_nodes || note.text == unseen_in_device_graphs;
  });
}

}  // namespace coalesce
