#ifndef SOLVER_H
#define SOLVER_H

#include <vector>

#include "cell.h"

typedef grid::Cell* CellPointer;

class Solver {
public:
    explicit Solver(const std::vector<grid::Cell>& start);
    ~Solver();
    void step();
    std::vector<grid::Cell> result() const;

private:
    grid::Cell* current() const { return buffers_[steps_ % 2]; }

    grid::Cell* buffers_[2] = {nullptr, nullptr};
    int count_, steps_ = 0;
};

struct Pass {
    const grid::Cell *from;
    CellPointer to;
    int count;
};
extern "C" void diffuse(const grid::Cell*, grid::Cell*, int);

#endif
