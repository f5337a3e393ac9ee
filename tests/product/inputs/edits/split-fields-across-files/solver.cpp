#include "solver.h"

#include <cuda_runtime.h>

static void allocate(grid::Cell** cells, int count) {
    cudaMalloc(reinterpret_cast<void**>(cells), count * sizeof(grid::Cell));
}

Solver::Solver(const std::vector<grid::Cell>& start) : count_(start.size()) {
    for (int i = 0; i < 2; ++i) {
        allocate(&buffers_[i], count_);
        cudaMemcpy(buffers_[i], start.data(), count_ * sizeof(grid::Cell), cudaMemcpyHostToDevice);
    }
}

Solver::~Solver() {
    cudaFree(buffers_[0]);
    cudaFree(buffers_[1]);
}

void Solver::step() {
    diffuse(current(), buffers_[1 - steps_ % 2], count_);
    ++steps_;
}

std::vector<grid::Cell> Solver::result() const {
    std::vector<grid::Cell> cells(count_);
    cudaMemcpy(cells.data(), current(), count_ * sizeof(grid::Cell), cudaMemcpyDeviceToHost);
    return cells;
}
