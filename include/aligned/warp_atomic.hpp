#pragma once

// atomicAdd for many lanes and few addresses: the warp adds up first, and updates each address once.

#include <aligned/detail/standard.hpp>
#include <aligned/detail/warp_lanes.hpp>

namespace aligned {
namespace detail {

template <class T>
struct not_deduced {
  using type = T;
};

// Ours for a complex are found through their argument. These two would be hidden by them.
using ::__shfl_sync;  // NOLINT(bugprone-reserved-identifier)
using ::atomicAdd;

template <class T>
__device__ inline T add_atomically(T* address, const T& value) {
  return atomicAdd(address, value);
}

// Shuffles from one of `lanes`, the highest. With none, the result means nothing.
template <class T>
__device__ inline T from_highest(unsigned active, const T& value, unsigned lanes) {
  return __shfl_sync(active, value, 31 - __clz(static_cast<int>(lanes)));
}

// The sum over this lane and its peers below it. Each round doubles the run of peers that a lane has summed.
template <class T>
__device__ inline T sum_up_to_here(unsigned active, unsigned peers_below, T sum) {
  int before_run = 31 - __clz(static_cast<int>(peers_below));
  while (__any_sync(active, before_run >= 0)) {
    const T earlier = __shfl_sync(active, sum, before_run);
    const int further = __shfl_sync(active, before_run, before_run);
    if (before_run >= 0) {
      sum = earlier + sum;
      before_run = further;
    }
  }
  return sum;
}

}  // namespace detail

// Adds `value` to *address, and returns what it held before, as if the lanes had come in order. It takes any
// type that atomicAdd and __shfl_sync both take, and any lanes: they need not arrive together.
template <class T>
__device__ __forceinline__ T warp_atomic_add(T* address, const typename detail::not_deduced<T>::type& value) {
  const unsigned active = __activemask();
  const unsigned peers = __match_any_sync(active, reinterpret_cast<unsigned long long>(address));
  const unsigned below = peers & ((1U << detail::lane_index()) - 1);
  const T sum = detail::sum_up_to_here(active, below, value);
  T before = value;
  if (peers >> detail::lane_index() == 1) before = detail::add_atomically(address, sum);
  before = detail::from_highest(active, before, peers);
  const T sum_below = detail::from_highest(active, sum, below);
  return below == 0 ? before : before + sum_below;
}

}  // namespace aligned
