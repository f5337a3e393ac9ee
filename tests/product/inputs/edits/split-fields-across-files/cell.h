#pragma once

namespace grid {

typedef struct {
    float heat, flux;
#ifdef WITH_AGE
    short age[2];
#endif
    int material;
} Cell;  // One for each node.

}  // namespace grid
