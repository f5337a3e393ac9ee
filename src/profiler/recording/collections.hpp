#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace coalesce {

// Appends `value` unless it is there already. Returns its index.
template <class T>
std::size_t add_unique(std::vector<T>& values, const typename std::vector<T>::value_type& value) {
  const auto found = std::find(values.begin(), values.end(), value);
  if (found != values.end()) return static_cast<std::size_t>(found - values.begin());
  values.push_back(value);
  return values.size() - 1;
}

}  // namespace coalesce
