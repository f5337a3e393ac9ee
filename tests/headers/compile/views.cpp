// A write through a view must change the array that it views. Only an optimiser gets this wrong, so this is a
// program of its own, which each compiler builds with -O2. The indices are equal, though no compiler can
// tell.

#include <aligned/complex_struct.hpp>
#include <aligned/complex_view.hpp>
#include <aligned/vec.hpp>
#include <aligned/with_alignment.hpp>
#if defined(HAVE_CUDA_HEADERS)
#include <aligned/cu_complex.hpp>
#endif

#include <cstdio>

struct Own {
  double r, i;
};
ALIGNED_COMPLEX_STRUCT(Own, r, i);

struct Place {
  double x, y, z;
};

namespace {

using ours = aligned::complex<double>;
using standard = std::complex<double>;

// Each leaves 5 where it had put 1, and returns what it finds there.
struct use {
  const char* name;
  double (*run)(void* memory, int i, int j);
};

const use uses[] = {
    {"as_complex of std::complex",
     [](void* memory, int i, int j) {
       auto* array = static_cast<standard*>(memory);
       array[i] = {1, 0};
       ours* view = aligned::as_complex(array);
       view[j] *= 5.0;
       return array[i].real();
     }},
    {"as_complex of the program's own struct",
     [](void* memory, int i, int j) {
       auto* array = static_cast<Own*>(memory);
       array[i].r = 1;
       aligned::as_complex(array)[j].re = 5;
       return array[i].r;
     }},
    {"as_std",
     [](void* memory, int i, int j) {
       auto* array = static_cast<ours*>(memory);
       array[i] = ours(1, 1);
       aligned::as_std(array)[j] *= 5.0;
       return array[i].real();
     }},
    {"pointer_cast to vec",
     [](void* memory, int i, int j) {
       auto* array = static_cast<Own*>(memory);
       array[i].r = 1;
       aligned::vec2<double>* view = aligned::pointer_cast<aligned::vec2<double>>(array);
       view[j].x = 5;
       return array[i].r;
     }},
    {"a padded struct as its own type",
     [](void* memory, int i, int j) {
       auto* array = static_cast<aligned::padded<Place>*>(memory);
       array[i].x = 1;
       Place& plain = array[j];
       plain.x = 5;
       return array[i].x;
     }},
#if defined(HAVE_CUDA_HEADERS)
    {"as_cu",
     [](void* memory, int i, int j) {
       auto* array = static_cast<ours*>(memory);
       array[i] = ours(1, 1);
       cuDoubleComplex* view = aligned::as_cu(array);
       view[j].x = 5;
       return array[i].re;
     }},
    {"as_complex of cuDoubleComplex",
     [](void* memory, int i, int j) {
       auto* array = static_cast<cuDoubleComplex*>(memory);
       array[i].x = 1;
       aligned::as_complex(array)[j] = 5;
       return array[i].x;
     }},
#endif
};

}  // namespace

int main() {
  alignas(16) static unsigned char memory[64];
  const volatile int index = 1;
  int stale = 0;
  for (const use& each : uses) {
    const volatile auto run = each.run;
    if (run(memory, index, index) == 5) continue;
    std::printf("%s left a stale value\n", each.name);
    ++stale;
  }
  return stale;
}
