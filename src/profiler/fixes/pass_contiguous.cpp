#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

constexpr const char* copy_costs_as_much =
    "a copy into the other order has the same stride, so it pays only if it is made once and used often";

FixWords keep_channels_last(const ScriptCall& call) {
  FixWords words{
      .summary = "keep the images in channels_last order, so that a permute to NHWC moves nothing",
      .steps = {"model: convert it once, after it is built", "input: convert it where it enters the model"},
      .code = {"# A sketch in made-up names, not your code.",
               "model = model.to(memory_format=torch.channels_last)",
               "images = images.to(memory_format=torch.channels_last)"},
      .needs = "no .view() merges the channels with another dimension; .reshape() can"};
  if (call.copy == ScriptCall::Copy::asked_for)
    words.steps.emplace_back("remove each .contiguous() that brings an image back to NCHW");
  return words;
}

// How each framework makes an array in the other order.
std::string other_order(const std::string& library) {
  if (library == "CuPy") return R"(create the array with order="F" (or with order="C", if it is "F" now))";
  if (library == "XLA")
    return "swap the array's axes where it is created, so that the elements used together are neighbours";
  if (library == "PyTorch")
    return "create the tensor with its dimensions in the order in which they are used here, such as (k, n) "
           "in place of (n, k)";
  return "create the array with its axes in the order in which they are used here";
}

// The user's line is the copy, so another copy is no remedy.
FixWords do_without_copy(const std::string& library) {
  const char* view = library == "PyTorch"
                         ? "pass the view on as it is: matmul, reductions and element-wise "
                           "operations take strides, though they may be slower with them"
                         : "pass the view on as it is, if the code that follows takes strides";
  return {.summary = "do without this copy, which reorders the elements",
          .steps = {view, "or " + other_order(library),
                    "or, if the data stays the same, move it out of the loop"}};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::PassContiguous& /*fix*/) {
  return {.reach = Reach::lines, .replay = lanes_side_by_side, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::PassContiguous& /*fix*/, const Places& places) {
  const ScriptCall call = places.script.value_or(ScriptCall{});
  if (call.mixes_channel_orders) return keep_channels_last(call);
  if (call.copy == ScriptCall::Copy::asked_for) return do_without_copy(places.library);
  const std::string order = other_order(places.library);
  if (call.is_backward)
    return {"the forward pass used a transposed, permuted or sliced view, so this gradient is strided too: " +
            order};
  if (call.copy == ScriptCall::Copy::made_first)
    return {.summary =
                call.operation + " first copies an input that is transposed, permuted or sliced: " + order};
  FixWords words{.summary = "this call uses a transposed, permuted or sliced view: " + order};
  // Without the operation, the call may itself be that copy.
  if (!call.operation.empty()) words.price = {copy_costs_as_much};
  return words;
}

}  // namespace coalesce
