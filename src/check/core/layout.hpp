#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/core/finding.hpp"

namespace check {

struct Member {
  std::string name;
  std::uint64_t offset_bits = 0;
  std::uint64_t size_bits = 0;  // 0 for an empty class
  std::string record;           // key of its layout, if it is a record that was measured or an array of them
  bool from_library = false;    // a record of the standard library or the toolkit
};

// Features of a record on which two compilers may disagree.
struct LayoutHazards {
  bool long_double = false;
  bool empty_base = false;
  bool padded_base = false;
  bool no_unique_address = false;
  bool virtuals = false;
  bool member_pointer = false;

  bool depend_on_abi() const {
    return empty_base || padded_base || no_unique_address || virtuals || member_pointer;
  }
};

struct RecordLayout {
  std::string name;
  Location where;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  std::vector<Member> members;
  LayoutHazards hazards;
  bool is_instance = false;  // of a template
  bool from_library = false;
};

// By a key that names the same record in every view.
using Layouts = std::map<std::string, RecordLayout>;

}  // namespace check
