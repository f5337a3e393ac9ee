#pragma once

// A stand-in for the T* of a device array, which keeps each field in a column of its own. Indexing,
// cudaMalloc, cudaMemcpy, cudaMemset and cudaFree are written as before.

#include <aligned/detail/soa_ref.hpp>

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
#include <aligned/detail/relaid_memory.hpp>

ALIGNED_COLUMNS(float3, (x)(y)(z));
ALIGNED_COLUMNS(float4, (x)(y)(z)(w));
ALIGNED_COLUMNS(double3, (x)(y)(z));
ALIGNED_COLUMNS(int3, (x)(y)(z));
ALIGNED_COLUMNS(int4, (x)(y)(z)(w));
#endif

namespace aligned {
namespace relaid {

struct in_columns {
  template <class T>
  using reference = soa_ref<T>;
  template <class T>
  struct arrow {
    soa_ref<T> element;
    ALIGNED_HOST_DEVICE const fields_of<T>* operator->() const {
      return &static_cast<const fields_of<T>&>(element);
    }
  };

  template <class T>
  ALIGNED_HOST_DEVICE soa_ref<T> element(T* storage, std::ptrdiff_t index) const {
    return soa_ref<T>(row<T>{storage, rows, index});
  }
  template <class T>
  ALIGNED_HOST_DEVICE static arrow<T> arrow_to(const soa_ref<T>& element) {
    return {element};
  }

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
  template <class T>
  table table_in(T* storage) const {
    table stored{reinterpret_cast<unsigned char*>(storage), rows, 0, {}};
    cell_lister lister{stored};
    fields_of<T>::aligned_for_each(lister);
    stored.add_cells(sizeof(T) - stored.row_bytes, 1);
    return stored;
  }

  // Padding gets columns too, so that a copy gives back every byte.
  struct cell_lister {
    table& stored;

    template <class Field>
    ALIGNED_HOST_DEVICE void field(std::size_t offset) const {
#if !defined(__CUDA_ARCH__)
      constexpr std::size_t bytes = sizeof(Field), cell_bytes = sizeof(cell_of<Field>);
      stored.add_cells(offset - stored.row_bytes, 1);
      stored.add_cells(cell_bytes, bytes / cell_bytes);
#else
      static_cast<void>(offset);
#endif
    }
  };
#endif

  std::size_t rows;
};

template <class T>
struct is_cudas_own : std::false_type {};
#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
template <>
struct is_cudas_own<const float3> : std::true_type {};
template <>
struct is_cudas_own<const float4> : std::true_type {};
template <>
struct is_cudas_own<const double3> : std::true_type {};
template <>
struct is_cudas_own<const int3> : std::true_type {};
template <>
struct is_cudas_own<const int4> : std::true_type {};
#endif

template <class T, class = void>
struct pointer_for {
  using type = T*;
};

template <class T>
struct pointer_for<T, typename std::enable_if<
                          !is_cudas_own<const T>::value &&
                          std::is_same<const T, const typename fields_of<T>::aligned_type>::value>::type> {
  using type = pointer<T, in_columns>;
};

}  // namespace relaid

template <class T>
using soa_ptr = relaid::pointer<T, relaid::in_columns>;

// Stands for a field `T items[Length]`, and has its size.
template <class T, std::size_t Length>
struct soa_array {
  ALIGNED_HOST_DEVICE operator soa_ptr<T>() { return soa_ptr<T>({aligned_storage, 0, {Length}}); }
  ALIGNED_HOST_DEVICE operator soa_ptr<const T>() const {
    return soa_ptr<const T>({aligned_storage, 0, {Length}});
  }
  ALIGNED_HOST_DEVICE soa_ref<T> operator[](std::ptrdiff_t index) {
    return soa_ref<T>(relaid::row<T>{aligned_storage, Length, index});
  }
  ALIGNED_HOST_DEVICE soa_ref<const T> operator[](std::ptrdiff_t index) const {
    return soa_ref<const T>(relaid::row<const T>{aligned_storage, Length, index});
  }

  T aligned_storage[Length];
};

// For a template that serves many types: a soa_ptr if the program lists the columns of T, and otherwise a T*.
template <class T>
using soa_or_plain_ptr = typename relaid::pointer_for<T>::type;

#if defined(ALIGNED_DETAIL_HAS_RUNTIME)
namespace relaid {

template <class T>
soa_ptr<T> columns_in(T* storage, std::size_t bytes) {
  return soa_ptr<T>({storage, 0, {storage != nullptr ? bytes / sizeof(T) : 0}});
}

template <class T>
cudaError_t cudaMalloc(soa_ptr<T>* array, std::size_t bytes) {
  T* storage = nullptr;
  const cudaError_t error = ::cudaMalloc(&storage, bytes);
  *array = relaid::columns_in(storage, bytes);
  return error;
}

template <class T>
cudaError_t cudaMallocManaged(soa_ptr<T>* array, std::size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  T* storage = nullptr;
  const cudaError_t error = ::cudaMallocManaged(&storage, bytes, flags);
  *array = relaid::columns_in(storage, bytes);
  return error;
}

}  // namespace relaid

// Converts all of an allocation from cudaMalloc or cudaMallocManaged. Only the result may be used afterwards.
template <class T>
soa_ptr<T> into_columns(T* allocation) {
  const soa_ptr<T> array = relaid::columns_in(allocation, relaid::bytes_behind(allocation));
  relaid::convert_in_place(relaid::range_at(array, 0).stored);
  return array;
}

// For a helper that allocates: allocate(&aligned::awaiting(array).get(), count).
template <class T>
relaid::awaited_array<T, relaid::in_columns> awaiting(soa_ptr<T>& array) {
  return {array, [](T* allocation, std::uint64_t) { return into_columns(allocation); }, 0};
}
#endif

}  // namespace aligned
