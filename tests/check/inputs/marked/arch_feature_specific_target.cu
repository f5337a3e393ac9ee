// flags: -arch=sm_90
__global__ void multiply() {
  asm volatile("wgmma.fence.sync.aligned;");  // expect: arch-feature
  asm volatile("fence.proxy.async; // not wgmma.fence.sync.aligned");
}
