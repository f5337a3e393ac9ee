// CUDA 12.9 moved this header.
#include <nvtx3/nvToolsExt.h>
