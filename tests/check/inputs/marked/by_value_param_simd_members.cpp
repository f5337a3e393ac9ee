// flags: --target=i686-pc-windows-msvc -fms-compatibility-version=18.00
#include <xmmintrin.h>
#include <memory>
#include <vector>

struct Wrapped { __m128 value; };
void wrapped(Wrapped w);                        // expect: by-value-param
void bare(int __declspec(align(32)) i);         // expect: by-value-param
template <class... All> void pack(All... all) {}  // expect: by-value-param
template <class T> void forwarded(T&& value) {}
void indirect(std::shared_ptr<Wrapped>, long long, double) {}

void use(std::vector<Wrapped>& all) {
  pack(1, all[0]);
  forwarded(Wrapped{});
  all.resize(3);
}
