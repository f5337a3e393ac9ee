#pragma once

#include <string>
#include <vector>

namespace coalesce {

// The operators of PyTorch that this thread is in, the outermost first: "layer_norm", "contiguous", "copy_".
// In a backward pass the first is autograd's node, such as "MulBackward0". Empty outside PyTorch.
std::vector<std::string> torch_operators();

}  // namespace coalesce
