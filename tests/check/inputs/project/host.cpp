#include "sample.hpp"

Sample mirrored(Sample s) {
  s.im = -s.im;
  return s;
}
