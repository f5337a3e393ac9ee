"""A Numba kernel whose first coordinate picks the row."""

import numpy as np
from numba import cuda


@cuda.jit(lineinfo=True)
def halve(matrix):
    row, column = cuda.grid(2)
    matrix[row, column] *= 0.5


halve[(128, 512), (32, 8)](cuda.to_device(np.ones((4096, 4096), np.float32)))
cuda.synchronize()
