__device__ void add_to_eighth(unsigned* data, unsigned index) { data[8 * index] += 1; }
__device__ void add_to_second(unsigned* data, unsigned index) { data[2 * index] += 1; }

__device__ void (*chosen)(unsigned*, unsigned) = add_to_second;
