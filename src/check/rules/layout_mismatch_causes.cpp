#include "check/rules/layout_mismatch.hpp"

#include "check/core/layout_table.hpp"

namespace check {
namespace {

// Members are paired by name: a stand-in of the same size for a type that only nvcc has is no mismatch.
template <class Test>
bool any_pair(const RecordLayout& device, const RecordLayout& host, Test test) {
  return llvm::any_of(pair_members(device, host), [&](const MemberPair& pair) {
    return pair.first != nullptr && pair.second != nullptr && test(*pair.first, *pair.second);
  });
}

std::string abi_cause(const LayoutHazards& hazards) {
  if (hazards.no_unique_address) return "MSVC ignores [[no_unique_address]]";
  if (hazards.member_pointer) return "MSVC sizes pointers to members differently";
  if (hazards.virtuals) return "MSVC lays out virtual functions and bases differently";
  if (hazards.empty_base) return "the two sides disagree on which empty bases take space";
  if (hazards.padded_base) return "only one side reuses the tail padding of a base";
  return "";
}

class Comparer {
 public:
  explicit Comparer(const LayoutComparison& comparison) : comparison_(comparison) {}

  // Empty if the record agrees; "?" if it differs for a reason that is not known to be real.
  const std::string& cause(const std::string& key) {
    const auto [entry, is_new] = causes_.try_emplace(key);
    const auto device = comparison_.device.find(key);
    const auto host = comparison_.host.find(key);
    if (is_new && device != comparison_.device.end() && host != comparison_.host.end()) {
      entry->second = explain(device->second, host->second);
    }
    return entry->second;
  }

  static constexpr const char* unexplained = "?";

 private:
  std::string explain(const RecordLayout& device, const RecordLayout& host) {
    for (const Member& member : device.members) {
      if (member.record.empty() || cause(member.record).empty()) continue;
      const std::string& inner = cause(member.record);
      if (inner == unexplained || inner.starts_with("it holds")) return inner;
      return "it holds '" + comparison_.device.at(member.record).name + "', which differs because " + inner;
    }
    if (!differs(device, host)) return "";
    if (comparison_.on_windows && host.hazards.no_unique_address && !device.hazards.no_unique_address)
      return "only host code heeds [[msvc::no_unique_address]]";
    if (!comparison_.on_windows && device.hazards.long_double)
      return "device code stores a long double in 8 bytes";
    if (comparison_.on_windows) {
      // The library's types come from libstdc++ here, so their sizes say nothing about Microsoft's.
      const auto library_differs = [](const Member& a, const Member& b) {
        return a.from_library && b.from_library && a.size_bits != b.size_bits;
      };
      if (any_pair(device, host, library_differs)) return unexplained;
      const std::string& other = comparison_.known_cause;
      if (device.hazards.depend_on_abi())
        return abi_cause(device.hazards) + (other.empty() ? "" : ", or " + other);
    }
    return comparison_.known_cause.empty() ? unexplained : comparison_.known_cause;
  }

  const LayoutComparison& comparison_;
  std::map<std::string, std::string> causes_;
};

}  // namespace

bool differs(const RecordLayout& device, const RecordLayout& host) {
  return device.size != host.size || device.alignment != host.alignment ||
         any_pair(device, host, [](const Member& a, const Member& b) {
           return a.size_bits != b.size_bits || (a.size_bits != 0 && a.offset_bits != b.offset_bits);
         });
}

Findings find_layout_mismatches(const LayoutComparison& comparison) {
  Comparer comparer(comparison);
  std::vector<Finding> findings;
  for (const auto& [key, type] : comparison.gpu_types) {
    const std::string& cause = comparer.cause(key);
    if (cause.empty()) continue;
    const bool certain = cause != Comparer::unexplained;
    const RecordLayout& device = comparison.device.at(key);
    const RecordLayout& host = comparison.host.at(key);
    // Such a member has no one line to blame, and the finding for its holder names it.
    const bool has_no_line =
        device.is_instance || device.from_library || (comparison.across_files && device.where != host.where);
    if (has_no_line && !type.is_direct) continue;
    findings.push_back(
        {.severity = certain ? comparison.severity : Severity::note,
         .where = device.from_library ? type.route.where : device.where,
         .message =
             fmt::format("'{}' differs between {} (size {}, alignment {}) and {} (size {}, alignment {}): {}",
                         device.name, comparison.host_name, host.size, host.alignment, comparison.device_name,
                         device.size, device.alignment,
                         certain ? cause : "this may come from how Clang models those compilers"),
         .notes = {device.from_library ? Remark{device.where, "it is defined here"} : type.route},
         .layouts = side_by_side(comparison.host_name, host, comparison.device_name, device),
         .on_request = !certain && comparison.severity != Severity::error});
  }
  return findings;
}

}  // namespace check
