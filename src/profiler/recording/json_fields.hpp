#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "recording/recording.hpp"

// nlohmann/json before 3.12 has no conversion for std::optional.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::optional<T>() : std::optional<T>(in.get<T>());
  }
};

namespace coalesce {

// The JSON form of each part of a recording, shared by saved files and the collectors' journals.
#define COALESCE_DECLARE_JSON(Type)                     \
  void to_json(nlohmann::json& out, const Type& value); \
  void from_json(const nlohmann::json& in, Type& value)  // NOLINT(bugprone-macro-parentheses): a type

COALESCE_DECLARE_JSON(Engine);
COALESCE_DECLARE_JSON(AccessKind);
COALESCE_DECLARE_JSON(Dim3);
COALESCE_DECLARE_JSON(SourceLocation);
COALESCE_DECLARE_JSON(WarpRequest);
COALESCE_DECLARE_JSON(AccessProfile);
COALESCE_DECLARE_JSON(CounterSample);
COALESCE_DECLARE_JSON(NativeLaunch);
COALESCE_DECLARE_JSON(Device);
COALESCE_DECLARE_JSON(Failure);
COALESCE_DECLARE_JSON(Note);
COALESCE_DECLARE_JSON(Recording);

#undef COALESCE_DECLARE_JSON

// Within the limits of a recording. Throws std::runtime_error beyond them, and nlohmann's parse_error.
nlohmann::json parse_json(const std::string& text);

// Paths and logs need not be UTF-8; what is not becomes U+FFFD.
std::string dump(const nlohmann::json& value, int indent = -1);

}  // namespace coalesce
