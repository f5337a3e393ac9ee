struct alignas(128) Line { char bytes[128]; };
__global__ void kernel(Line line) {}
struct Interface { virtual void take(Line line) {} };
void callback(Line line) {}
auto pointer = &callback;
extern "C" void from_c(Line line) {}
void defined_elsewhere(Line line);
void overloaded(Line line) {}
void overloaded(Line&& line) {}
int stir(); struct Late { int first; Line held; Late(Line line) : first(stir()), held(line) {} };
#define DECLARE(name) void name(Line line) {}
DECLARE(generated)

struct Enclosed { double a, b; };
struct Outer { double tag; Enclosed inner; };
struct Reinterpreted { float x, y; };
const Reinterpreted* view(const float* scalars) { return reinterpret_cast<const Reinterpreted*>(scalars); }
struct Argument { float x, y; };
__global__ void copy(Enclosed* a, Reinterpreted* b, Argument* c, Argument value) {
  a[threadIdx.x] = a[0];
  b[threadIdx.x] = b[0];
  c[threadIdx.x] = value;
}

#define EXPORTED __attribute__((visibility("default")))
template <class T> struct EXPORTED Exported { T x, y; };
struct Listed { float x, y; };
#include <vector>
int first(const std::vector<std::pair<int, Listed>>& listed) { return listed[0].first; }
__global__ void copy_more(Exported<float>* a, Listed* b) {
  a[threadIdx.x] = a[0];
  b[threadIdx.x] = b[0];
}
