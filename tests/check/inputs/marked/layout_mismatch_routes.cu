// flags: -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90
#ifdef __CUDA_ARCH__
typedef float Real;
#else
typedef double Real;
#endif
struct InConstant { Real x; };  // expect: layout-mismatch
struct Pointed { Real x; };     // expect: layout-mismatch
struct Erased { Real x; };      // expect: layout-mismatch
template <class T> struct Tagged { T tag; Real x; };  // expect: layout-mismatch
struct Local { Real x; };
struct HostState { Real x; };
struct View { Pointed* items; HostState* owner; };

struct Tuned {  // expect: layout-mismatch
  int count;
#if __CUDA_ARCH__ >= 900
  int cluster;
#endif
};
struct Swapped {  // expect: layout-mismatch
#ifdef __CUDA_ARCH__
  int a, b;
#else
  int b, a;
#endif
};

__constant__ InConstant settings;
__global__ void use(View view, void* raw, Tagged<int> tagged, Tuned, Swapped, float* out) {
  Local local{tagged.x};
  *out = view.items[0].x + static_cast<Erased*>(raw)->x + local.x;
}
