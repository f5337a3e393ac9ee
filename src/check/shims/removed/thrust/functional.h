// The function objects that Thrust 3, which comes with CUDA 13, removed.
#pragma once

#include_next <thrust/functional.h>

#if THRUST_VERSION >= 300000
THRUST_NAMESPACE_BEGIN
template <class Argument, class Result>
struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

template <class T = void>
struct identity {
  template <class Value>
  __host__ __device__ Value operator()(Value value) const;
};
THRUST_NAMESPACE_END
#endif
