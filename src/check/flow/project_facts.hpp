#pragma once

#include "check/flow/kernel_launches.hpp"
#include "check/flow/launch_sites.hpp"
#include "check/flow/outside_functions.hpp"
#include "check/flow/pointer_graph.hpp"
#include "check/flow/provenance.hpp"
#include "check/flow/unseen_code.hpp"

namespace check {

// What the conditions of edits share, from every view of every file.
struct ProjectFacts {
  struct Definition {
    Location place;
    bool beside_main = false;  // in a file that has a main of its own
  };

  PointerGraph pointers;
  provenance::Provenance provenance;
  UnseenCode unseen;
  std::vector<KernelLaunch> launches;
  std::vector<LaunchSite> launch_sites;
  OutsideFunctions outside_functions;
  std::set<std::string> address_taken;                 // the symbols of functions
  std::multimap<std::string, Definition> definitions;  // of the structs that other files could name
  std::set<std::pair<std::string, const ObjectType*>> type_names;
  std::set<std::string> in_c;  // the structs that C compiles, or C++ before C++11

  void add(const Program& program, bool with_launch_sites);
  // After the last file is read, and before the first question.
  void conclude(const std::filesystem::path& root);
};

}  // namespace check
