// Instantiates all of complex.hpp as C++11. check_parameters.cmake reads the signatures that result.

#include <aligned/complex.hpp>
#include <istream>
#include <ostream>

template <class T>
void use_everything(aligned::complex<T>& z, const aligned::complex<float>& narrow, std::iostream& stream) {
  const T x = abs(z) + arg(z) + norm(z) + real(z) + imag(z);
  z = +z + -z + (z + x) * (x + z) * (z - x) * (x - z) - (z * x) / (x * z) / (z / x) / (x / z);
  (((z += narrow) -= narrow) *= narrow) /= narrow;
  (((z += x) -= x) *= x) /= x;
  z = conj(proj(sqrt(exp(log(log10(fma(z, z, aligned::polar(x, x))))))));
  z = sin(cos(tan(sinh(cosh(tanh(asin(acos(atan(asinh(acosh(atanh(z))))))))))));
  z = pow(pow(z, 2), pow(x, pow(z, x)));
  z = pow(z * narrow, narrow) + aligned::polar(1, x) + aligned::conj(x);
  if (z != x && x != z && z != conj(z)) stream << z;
  stream >> z;
}

template void use_everything(aligned::complex<float>&, const aligned::complex<float>&, std::iostream&);
template void use_everything(aligned::complex<double>&, const aligned::complex<float>&, std::iostream&);
template void use_everything(aligned::complex<long double>&, const aligned::complex<float>&, std::iostream&);

using namespace aligned::literals;
static_assert(conj((1.0 + 2_i) * 2.0_i) == aligned::complex<double>(-4, -2), "constexpr in C++11");

// The one offender, which shows that the search works.
void planted(aligned::complex<double>) {}
