// What nvcc knows without any header.
#pragma once
#pragma clang system_header

#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1

template <class T>
struct __aligned_value {
  typedef T type;
};
template <class T>
struct __aligned_value<const T> : __aligned_value<T> {};
template <class T>
struct __aligned_value<volatile T> : __aligned_value<T> {};

#define __ALIGNED_UPDATE(name) \
  template <class T, class U>  \
  __device__ typename __aligned_value<T>::type __nv_atomic_##name(T*, U, int, int = 0);
#define __ALIGNED_UPDATE_AND_FETCH(name) \
  __ALIGNED_UPDATE(fetch_##name)         \
  template <class T, class U>            \
  __device__ void __nv_atomic_##name(T*, U, int, int = 0);

__ALIGNED_UPDATE_AND_FETCH(add)
__ALIGNED_UPDATE_AND_FETCH(sub)
__ALIGNED_UPDATE_AND_FETCH(and)
__ALIGNED_UPDATE_AND_FETCH(or)
__ALIGNED_UPDATE_AND_FETCH(xor)
__ALIGNED_UPDATE_AND_FETCH(min)
__ALIGNED_UPDATE_AND_FETCH(max)
__ALIGNED_UPDATE(exchange_n)
#undef __ALIGNED_UPDATE
#undef __ALIGNED_UPDATE_AND_FETCH

template <class T>
__device__ typename __aligned_value<T>::type __nv_atomic_load_n(T*, int, int = 0);
template <class T, class U>
__device__ void __nv_atomic_store_n(T*, U, int, int = 0);
template <class T, class U>
__device__ bool __nv_atomic_compare_exchange_n(T*, void*, U, bool, int, int, int = 0);
__device__ void __nv_atomic_load(const volatile void*, void*, int, int = 0);
__device__ void __nv_atomic_store(volatile void*, const void*, int, int = 0);
__device__ void __nv_atomic_exchange(volatile void*, const void*, void*, int, int = 0);
__device__ bool __nv_atomic_compare_exchange(volatile void*, void*, const void*, bool, int, int, int = 0);
__device__ void __nv_atomic_thread_fence(int, int = 0);
#endif
