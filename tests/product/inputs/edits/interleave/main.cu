#include <cstdio>
#include <vector>

#define CORNERS 12

// Only kernels see these rows.
__global__ void expand(double* corners, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, first = CORNERS * i;
    for (int k = 0; k < CORNERS && i < n; ++k) corners[first + k] = i % 9 * (k + 1);  // interleave corners 96
}

__device__ int at(int row, int column, int width) { return row * width + column; }

template <class T>
__global__ void collect(const double* corners, T* features, int n, int dims) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    T* own = &features[i * dims];
    for (int k = 1; k < dims; ++k) own[k] += own[k - 1] + corners[i * CORNERS + k % CORNERS];
    atomicAdd(features + at(i, 0, dims), 1);  // interleave features 20
}

class Model {
public:
    Model(int count, int dimensions) : count_(count), dimensions_(dimensions) {
        const size_t bytes = sizeof(float) * count * dimensions;
        cudaMalloc((void**)&features_, bytes);
        cudaMalloc((void**)&unrelated_, bytes);
        cudaMemset(features_, 0, bytes);
    }
    double run(const double* corners) {
        collect<<<(count_ + 63) / 64, 64>>>(corners, features_, count_, dimensions_);
        std::vector<float> host(count_ * dimensions_ - 3);
        cudaMemcpy(host.data(), &features_[3], host.size() * sizeof(float), cudaMemcpyDeviceToHost);
        double sum = 0;
        for (size_t i = 0; i < host.size(); ++i) sum += host[i] * (i % 11);
        return sum;
    }

private:
    float *features_,  // One row for each sample.
          *unrelated_;
    int count_, dimensions_;
};

__device__ float total(const float* row) { return row[0] + row[1]; }
__global__ void add_pairs(float* pairs, float* out) {
    __shared__ float staged[2];
    out[threadIdx.x] = pairs[8 * threadIdx.x] + total(pairs + 8 * threadIdx.x);  // interleave pairs 32
    out[0] = total(staged);  // stops pairs: point to other memory
}

__global__ void widen(float* quads, float4* out) {
    quads[8 * threadIdx.x] = 0;  // interleave quads 32
    out[threadIdx.x] = *reinterpret_cast<float4*>(&quads[8 * threadIdx.x]);  // stops quads: casts 'quads'
}

__device__ float next_of(const float& cell) { return (&cell)[1]; }
__global__ void peek(float* cells) { cells[0] = next_of(cells[8 * threadIdx.x]); }  // interleave cells 32  // stops cells: its neighbours

int main(int count, char**) {
    const int n = count > 1 ? 77 : 1000;
    double* corners;
    cudaMalloc(&corners, n * CORNERS * sizeof(double));
    expand<<<(n + 63) / 64, 64>>>(corners, n);
    printf("%.1f\n", Model(n, count > 1 ? 7 : 5).run(corners));
    cudaFree(corners);
}
