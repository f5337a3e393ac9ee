#include "types.h"

__global__ void rotate(cplx* signal, twiddle factor) { signal[threadIdx.x].re *= factor.re; }
void transform(cplx* signal, const twiddle* factors) { rotate<<<1, 8>>>(signal, *factors); }
