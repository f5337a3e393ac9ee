#pragma once

// std::complex's text format. Only <iosfwd> is included: <sstream> is most of what <complex> costs to
// compile.

#include <aligned/detail/complex/type.hpp>

#include <iosfwd>

namespace aligned {
namespace detail {

template <class Char, class Traits>
struct counting_buffer : std::basic_streambuf<Char, Traits> {
  int length = 0;

  typename Traits::int_type overflow(typename Traits::int_type character) override {
    ++length;
    return Traits::not_eof(character);
  }
};

template <class Stream, class T>
void write_parts(Stream& out, const complex<T>& z) {
  out << '(' << part_traits<T>::widen(z.re) << ',' << part_traits<T>::widen(z.im) << ')';
}

template <class Stream>
bool skip_if_next(Stream& in, char wanted) {
  typename Stream::char_type next{};
  if (!(in >> next)) return false;
  if (next == in.widen(wanted)) return true;
  in.putback(next);
  return false;
}

}  // namespace detail

// Writes (re,im). The stream's width applies to the whole.
template <class T, class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const complex<T>& z) {
  using stream = std::basic_ostream<Char, Traits>;
  auto padding = out.width(0);
  if (padding > 0) {
    detail::counting_buffer<Char, Traits> counter;
    stream trial(&counter);
    trial.copyfmt(out);
    detail::write_parts(trial, z);
    padding -= counter.length;
  }
  const bool pad_first = (out.flags() & stream::adjustfield) != stream::left;
  for (; pad_first && padding > 0; --padding) out.put(out.fill());
  detail::write_parts(out, z);
  for (; padding > 0; --padding) out.put(out.fill());
  return out;
}

// Reads re, (re) or (re,im). On anything else it sets failbit and leaves z alone.
template <class T, class Char, class Traits>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, complex<T>& z) {
  complex<decltype(detail::part_traits<T>::widen(z.re))> value;
  const bool bracketed = detail::skip_if_next(in, '(');
  in >> value.re;
  if (bracketed && detail::skip_if_next(in, ',')) in >> value.im;
  if (bracketed && !detail::skip_if_next(in, ')')) in.setstate(std::basic_istream<Char, Traits>::failbit);
  if (in) z = complex<T>(value);
  return in;
}

}  // namespace aligned
