// flags: -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90
#ifdef __CUDA_ARCH__
typedef float Real;
typedef int Count;
#define TABLE __constant__
#else
typedef double Real;
typedef signed Count;
#define TABLE const
#endif
#if __CUDA_ARCH__ >= 900
#define BINS 64
#else
#define BINS 32
#endif
template <class T>
struct Vector {
  T x, y;
};

__constant__ Real gravity;  // expect: layout-mismatch
__device__ int bins[BINS];  // expect: layout-mismatch
TABLE int primes[3] = {2, 3, 5};

__global__ void scale(Real* values,  // expect: layout-mismatch
                      Count count,
                      Vector<Real> shift) {  // expect: layout-mismatch
  __shared__ Real tile[BINS];
  tile[0] = shift.x * gravity;
  values[count] = tile[0] + bins[0] + primes[count];
}

template <class T>
__global__ void fill(T* out, Real value) {  // expect: layout-mismatch
  *out = value;
}
