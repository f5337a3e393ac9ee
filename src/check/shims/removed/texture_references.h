// The texture and surface references that CUDA 12 removed. Newer programs use these names for their own
// types, so this is read only for a project that needs it.
#pragma once

extern "C++" {
struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned int maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

template <class T, int kind = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct texture : textureReference {
  texture(...);
};
template <class T, int kind = 1>
struct surface : surfaceReference {
  operator cudaSurfaceObject_t() const;
};

template <class T, cudaTextureReadMode mode>
struct __aligned_texel {
  typedef T type;
};
template <class T>
struct __aligned_texel<T, cudaReadModeNormalizedFloat> {
  typedef float type;
};
#define __ALIGNED_NORMALIZED(from, to)                        \
  template <>                                                 \
  struct __aligned_texel<from, cudaReadModeNormalizedFloat> { \
    typedef to type;                                          \
  };
#define __ALIGNED_NORMALIZED_VECTORS(name) \
  __ALIGNED_NORMALIZED(name##1, float1)    \
  __ALIGNED_NORMALIZED(name##2, float2) __ALIGNED_NORMALIZED(name##4, float4)
__ALIGNED_NORMALIZED_VECTORS(char)
__ALIGNED_NORMALIZED_VECTORS(uchar)
__ALIGNED_NORMALIZED_VECTORS(short)
__ALIGNED_NORMALIZED_VECTORS(ushort)

#define __ALIGNED_FETCH(name)                            \
  template <class T, int kind, cudaTextureReadMode mode> \
  __device__ typename __aligned_texel<T, mode>::type name(texture<T, kind, mode>, ...);
#define __ALIGNED_FETCHES(name) __ALIGNED_FETCH(name) __ALIGNED_FETCH(name##Lod) __ALIGNED_FETCH(name##Grad)
__ALIGNED_FETCH(tex1Dfetch)
__ALIGNED_FETCHES(tex1D)
__ALIGNED_FETCHES(tex2D)
__ALIGNED_FETCHES(tex3D)
__ALIGNED_FETCHES(tex1DLayered)
__ALIGNED_FETCHES(tex2DLayered)
__ALIGNED_FETCHES(texCubemap)
__ALIGNED_FETCHES(texCubemapLayered)

cudaError_t cudaBindTexture(size_t* offset, ...);
cudaError_t cudaBindTexture2D(size_t* offset, ...);
cudaError_t cudaBindTextureToArray(...);
cudaError_t cudaBindTextureToMipmappedArray(...);
cudaError_t cudaBindSurfaceToArray(...);
cudaError_t cudaUnbindTexture(...);
cudaError_t cudaGetTextureAlignmentOffset(size_t* offset, ...);
cudaError_t cudaGetTextureReference(const textureReference**, const void* symbol);
cudaError_t cudaGetSurfaceReference(const surfaceReference**, const void* symbol);
}
