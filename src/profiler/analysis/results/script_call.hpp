#pragma once

#include <optional>
#include <string>

#include "recording/recording.hpp"

namespace coalesce {

// What a Python program did to launch a kernel. What is unknown is empty.
struct ScriptCall {
  enum class Copy {
    none,
    asked_for,   // the operation is a copy, such as .contiguous()
    made_first,  // by an operation that cannot read its input as it lies
  };

  std::optional<CallSite> site;     // the first line outside the frameworks; autograd's threads have none
  std::optional<CallSite> through;  // the line of a package, between that and the framework
  std::string text;                 // of the line
  std::string expression;           // the part of it that ran, from Python 3.11
  std::string operation;            // "aten::layer_norm", "cupy.multiply"
  bool is_backward = false;
  Copy copy = Copy::none;
  bool mixes_channel_orders = false;  // images lie as NCHW, and are read as NHWC
  std::string identity;               // equal for the launches that one piece of code makes
};

}  // namespace coalesce
