// flags: -arch=sm_80 --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.44
// Only a size reaches the GPU, as a template argument: 12 on the host and 8 on the device, so the kernel is not found.
class Counter { int count; bool open; };
class Direct : public Counter { bool flag; };    // expect: layout-mismatch
class Named : public Counter { bool flag; };     // expect: layout-mismatch
class Wrapped : public Counter { bool flag; };   // expect: layout-mismatch
class PassedOn : public Counter { bool flag; };  // expect: layout-mismatch
class HostOnly : public Counter { bool flag; };
class Composed { Counter counter; bool flag; };

template <size_t Bytes>
struct Opaque { char bytes[Bytes]; };
template <size_t Bytes>
__global__ void clear(char* p) { p[threadIdx.x % Bytes] = 0; }
template <class T>
__global__ void clear_as(char* p) { p[threadIdx.x % sizeof(T)] = 0; }
template <size_t Bytes>
void launch_clear(char* p) { clear<Bytes><<<1, 32>>>(p); }

void run(char* p) {
  clear<sizeof(Direct)><<<1, 32>>>(p);
  constexpr size_t bytes = sizeof(Named);
  clear<2 * bytes><<<1, 32>>>(p);
  clear_as<Opaque<sizeof(Wrapped)>><<<1, 32>>>(p);
  launch_clear<sizeof(PassedOn)>(p);
  clear<sizeof(Composed)><<<sizeof(HostOnly), 32>>>(p);
}
