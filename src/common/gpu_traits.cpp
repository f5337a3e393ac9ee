#include "common/gpu_traits.hpp"

#include <array>

namespace common {
namespace {

// From the table of compute capabilities in NVIDIA's programming guide.
// clang-format off
constexpr auto known_gpus = std::to_array<GpuTraits>({
    // sm  widest  warps  blocks  shared
    {  50,   16,    64,    32,     64},
    {  52,   16,    64,    32,     96},
    {  53,   16,    64,    32,     64},
    {  61,   16,    64,    32,     96},
    {  62,   16,    64,    32,     64},
    {  70,   16,    64,    32,     96},
    {  75,   16,    32,    16,     64},
    {  80,   16,    64,    32,    164},
    {  86,   16,    48,    16,    100},
    {  87,   16,    48,    16,    164},
    {  89,   16,    48,    24,    100},
    {  90,   16,    64,    32,    228},
    { 100,   32,    64,    32,    228},
    { 101,   32,    48,    24,    228},
    { 103,   32,    64,    32,    228},
    { 110,   32,    48,    24,    228},
    { 120,   32,    48,    24,    100},
});
// clang-format on

}  // namespace

GpuTraits traits_of(unsigned architecture) {
  constexpr unsigned assumed = 90;
  GpuTraits traits = known_gpus.front();
  for (const GpuTraits& known : known_gpus) {
    if (known.architecture <= (architecture == 0 ? assumed : architecture)) traits = known;
  }
  traits.architecture = architecture;
  return traits;
}

}  // namespace common
