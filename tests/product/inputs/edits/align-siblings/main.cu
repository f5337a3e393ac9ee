#include "types.h"

__global__ void copy(Pixel* pixels, Sample* samples) { pixels[1] = pixels[0], samples[1] = samples[0]; }
int main() {}
