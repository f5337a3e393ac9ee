#include "sample.hpp"

__global__ void count(const Sample* in, unsigned* out) { *out = __reduce_add_sync(~0u, unsigned(in->re)); }
