#include <aligned/complex.hpp>
#include <cstdio>

int main() {
  const aligned::complex<double> z(1, 2);
  std::printf("%g %g %zu\n", (z * z).re, (z * z).im, alignof(aligned::complex<double>));
}
