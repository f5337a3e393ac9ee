#include <cstdio>

#include "solver.h"

template <int Reach>
__global__ void average(Pass pass) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const auto heat = [=](int j) { return pass.from[j % pass.count].heat; };  // split-fields grid::Cell
    if (i < pass.count) pass.to[i].heat = (heat(i) + heat(i + Reach)) / 2;
}

extern "C" void diffuse(const grid::Cell* from, grid::Cell* to, int count) {
    average<1><<<(count + 63) / 64, 64>>>({from, to, count});
}

int main(int count, char**) {
    std::vector<grid::Cell> cells(count > 1 ? 33 : 500);
    for (int i = 0; i < int(cells.size()); ++i) cells[i] = {i % 7 * 8.f, 0, i};
    Solver solver(cells);
    for (int step = 0; step < 3; ++step) solver.step();
    double sum = 0;
    for (const grid::Cell& cell : solver.result()) sum += cell.heat * cell.material;
    printf("%.3f\n", sum);
}
