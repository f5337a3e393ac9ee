#include "solver.h"

__global__ void warm_each(Cell* cells) { cells[threadIdx.x].heat += 1; }  // split-fields Cell
__global__ void widen_each(Wall* walls) { walls[threadIdx.x].width += 1; }  // split-fields Wall

void warm(Cell* cells) { warm_each<<<1, 32>>>(cells); }
void widen(Wall* walls) { widen_each<<<1, 32>>>(walls); }
