// The toolkit's own header would find its neighbours, and not the ones here.
#pragma once

#include "device_properties.h"

#include_next <cuda_runtime.h>

#include <cuda_runtime_api.h>

#if defined(__aligned_texture_references) && CUDART_VERSION >= 12000 && defined(__cplusplus)
#include "texture_references.h"
#endif
