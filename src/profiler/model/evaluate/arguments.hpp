#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/evaluate/value.hpp"
#include "model/ptx/function.hpp"

namespace coalesce::model {

// A place among a kernel's parameters, which may be structs.
struct ArgumentPlace {
  std::uint32_t parameter = 0;
  std::uint32_t offset = 0;

  std::string text() const;  // as --arg takes it: "2", "0+16"
  auto operator<=>(const ArgumentPlace&) const = default;
};

// A value from --arg, which takes the type that reads it.
struct GivenNumber {
  std::optional<std::uint64_t> integer;
  double real = 0;
};

// What is known of a launch's arguments. PTX does not say which of them are pointers: that is learnt by
// seeing one used as an address, and the evaluation then starts again.
class Arguments {
 public:
  explicit Arguments(const ptx::Function& kernel);

  void set_bytes(std::uint32_t parameter, const std::vector<std::uint8_t>& bytes) {
    bytes_.at(parameter) = bytes;
  }
  void set_number(ArgumentPlace place, const GivenNumber& number) { numbers_[place] = number; }

  Value load(const Value& address, ptx::Type type, LaneMask active);
  void note_converted(const Value& value);  // to a global address
  void note_used_as_address(const Value& value);

  // Whether pointers were found since the last call, in which case earlier values are void.
  bool adopt_new_pointers();
  bool has_new_pointers() const { return !found_.empty(); }
  const std::vector<PointerArgument>& pointers() const { return pointers_; }

  std::vector<ArgumentPlace> places_of(std::uint64_t argument_bits) const;

 private:
  void add_pointer(ArgumentPlace place);
  std::optional<std::uint64_t> read(ArgumentPlace place, ptx::Type type);
  std::optional<std::uint64_t> read_given(ArgumentPlace place, ptx::Type type) const;
  Value unknown_at(ArgumentPlace place, ptx::Type type);

  std::vector<std::vector<std::uint8_t>> bytes_;
  std::vector<ptx::Variable> parameters_;
  std::map<ArgumentPlace, GivenNumber> numbers_;
  std::vector<PointerArgument> pointers_;
  std::vector<ArgumentPlace> unknowns_;  // by their bit in Origin::arguments
  std::uint64_t likely_pointers_ = 0;    // of those; it tells the pointer in a sum of two
  std::vector<ArgumentPlace> found_;
};

}  // namespace coalesce::model
