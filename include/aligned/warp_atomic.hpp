#pragma once

// Atomics for many lanes and few addresses: the warp combines its values first, and updates each address
// once.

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

struct addition {
  template <class T>
  __device__ static T of(const T& earlier, const T& later) {
    return earlier + later;
  }
  template <class T>
  __device__ static T update(T* address, const T& value) {
    return atomicAdd(address, value);
  }
};

struct minimum {
  template <class T>
  __device__ static T of(const T& earlier, const T& later) {
    return (::min)(earlier, later);
  }
  template <class T>
  __device__ static T update(T* address, const T& value) {
    return ::atomicMin(address, value);
  }
};

struct maximum {
  template <class T>
  __device__ static T of(const T& earlier, const T& later) {
    return (::max)(earlier, later);
  }
  template <class T>
  __device__ static T update(T* address, const T& value) {
    return ::atomicMax(address, value);
  }
};

// Shuffles from one of `lanes`, the highest. With none, the result means nothing.
template <class T>
__device__ inline T from_highest(unsigned active, const T& value, unsigned lanes) {
  return __shfl_sync(active, value, 31 - __clz(static_cast<int>(lanes)));
}

// The result over this lane and its peers below it. Each round doubles the run of peers that a lane has.
template <class Operation, class T>
__device__ inline T combined_up_to_here(unsigned active, unsigned peers_below, T result) {
  const int lane = static_cast<int>(lane_index());
  if (active == all_lanes && __all_sync(active, peers_below == (1U << lane) - 1)) {
    for (int run = 1; run < 32; run *= 2) {
      const T earlier = __shfl_sync(all_lanes, result, lane - run);
      if (lane >= run) result = Operation::of(earlier, result);
    }
    return result;
  }
  int before_run = 31 - __clz(static_cast<int>(peers_below));
  while (__any_sync(active, before_run >= 0)) {
    const T earlier = __shfl_sync(active, result, before_run);
    const int further = __shfl_sync(active, before_run, before_run);
    if (before_run >= 0) {
      result = Operation::of(earlier, result);
      before_run = further;
    }
  }
  return result;
}

template <class Operation, class T>
__device__ __forceinline__ T update_once(T* address, const T& value) {
  const unsigned active = __activemask();
  const unsigned peers = __match_any_sync(active, reinterpret_cast<unsigned long long>(address));
  const unsigned below = peers & ((1U << lane_index()) - 1);
  const T result = combined_up_to_here<Operation>(active, below, value);
  T before = value;
  if (peers >> lane_index() == 1) before = Operation::update(address, result);
  before = from_highest(active, before, peers);
  const T result_below = from_highest(active, result, below);
  return below == 0 ? before : Operation::of(before, result_below);
}

// What a NaN does to a minimum is up to the caller's function, so such a lane stays on its own.
template <class Operation, class T>
__device__ __forceinline__ bool combine_in_last_lane(const volatile void* address, T& value) {
  const unsigned active = __activemask(), own = 1U << lane_index();
  const unsigned numbers = __ballot_sync(active, value == value);  // NOLINT(misc-redundant-expression)
  const unsigned peers = __match_any_sync(active, reinterpret_cast<unsigned long long>(address)) &
                         ((numbers & own) != 0 ? numbers : own);
  value = combined_up_to_here<Operation>(active, peers & (own - 1), value);
  return peers >> lane_index() == 1;
}

}  // namespace detail

// Adds `value` to *address, and returns what it held before, as if the lanes had come in order. It takes any
// type that atomicAdd and __shfl_sync both take, and any lanes: they need not arrive together.
template <class T>
__device__ __forceinline__ T warp_atomic_add(T* address, const typename detail::not_deduced<T>::type& value) {
  return detail::update_once<detail::addition>(address, value);
}

// The same for atomicMin and atomicMax.
template <class T>
__device__ __forceinline__ T warp_atomic_min(T* address, const typename detail::not_deduced<T>::type& value) {
  return detail::update_once<detail::minimum>(address, value);
}

template <class T>
__device__ __forceinline__ T warp_atomic_max(T* address, const typename detail::not_deduced<T>::type& value) {
  return detail::update_once<detail::maximum>(address, value);
}

// For an atomic function of your own. Of the lanes that share an address, one gets `true` and their result in
// `value`. It alone need call your function.
template <class T>
__device__ __forceinline__ bool warp_combine_add(const volatile void* address, T& value) {
  return detail::combine_in_last_lane<detail::addition>(address, value);
}

template <class T>
__device__ __forceinline__ bool warp_combine_min(const volatile void* address, T& value) {
  return detail::combine_in_last_lane<detail::minimum>(address, value);
}

template <class T>
__device__ __forceinline__ bool warp_combine_max(const volatile void* address, T& value) {
  return detail::combine_in_last_lane<detail::maximum>(address, value);
}

}  // namespace aligned
