"""Layout mistakes as people make them in each framework: python_lines.py JOB... Each prints a checksum.

A comment names each line that a report should point to.
"""

import os
import sys
import threading


def images(is_fixed=False):
    import torch
    from torch import nn

    class Block(nn.Module):
        def __init__(self, channels):
            super().__init__()
            self.convolve = nn.Conv2d(channels, channels, 3, padding=1)
            self.normalise = nn.LayerNorm(channels)
            self.mix = nn.Linear(channels, channels)

        def forward(self, batch):
            pixels = self.convolve(batch).permute(0, 2, 3, 1)
            pixels = self.mix(nn.functional.gelu(self.normalise(pixels)))  # normalised
            return batch + pixels.permute(0, 3, 1, 2)  # added

    torch.manual_seed(0)
    net = nn.Sequential(*[Block(96) for _ in range(3)]).cuda().half()
    batch = torch.randn(32, 96, 112, 112, device="cuda").half()
    if is_fixed:
        net = net.to(memory_format=torch.channels_last)
        batch = batch.to(memory_format=torch.channels_last)
    with torch.no_grad():
        for _ in range(10):
            result = net(batch)
    print(f"checksum {result.float().abs().mean().item():.2f}")


def images_fixed():
    images(is_fixed=True)


def tensors():
    """The three sums have one kernel and one grid."""
    import torch

    torch.manual_seed(0)
    square = torch.randn(4096, 4096, device="cuda")
    wide = torch.randn(4096, 4096, 2, device="cuda")
    weights = torch.randn(4096, 4096, device="cuda", requires_grad=True)
    order = torch.randperm(square.numel(), device="cuda")
    for _ in range(5):
        shifted = square + square[0]
        symmetric = square + square.t()  # transposed
        mixed = square + wide[..., 0]  # sliced
        copied = square.t().contiguous()  # copied
        picked = square.view(-1)[order]  # picked
        (weights.t() * square).sum().backward()
    print("checksum", *(each.view(-1)[77].item() for each in (shifted, symmetric, mixed, copied, picked, weights.grad)))


def cupy_table():
    import cupy

    table = cupy.arange(1 << 25, dtype=cupy.float32).reshape(-1, 8)
    square = table[: 1 << 21].reshape(4096, 4096)
    for _ in range(5):
        area = table[:, 0] * table[:, 3]  # columns
        turned = cupy.ascontiguousarray(square.T)  # turned
    print("checksum", float(area[12345]), float(turned[5, 7]))


def jax_table():
    os.environ["XLA_PYTHON_CLIENT_MEM_FRACTION"] = "0.1"
    import jax

    table = jax.numpy.arange(1 << 25, dtype="float32").reshape(-1, 8)
    area_of = jax.jit(lambda table: table[:, 0] * table[:, 3])
    for _ in range(20):
        area = area_of(table)  # jitted
    print("checksum", float(area[12345]))


def own_kernels():
    """The Numba kernel has no lines of its own."""
    global cuda, tl
    import torch
    import triton
    import triton.language as tl
    import numpy

    numpy.row_stack = numpy.vstack  # numba-cuda still needs it, and NumPy 2.5 has dropped it
    from numba import cuda

    @triton.jit
    def every_eighth(source, target):
        index = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(target + index, tl.load(source + 8 * index))  # triton kernel

    @cuda.jit
    def halve(image):
        row, column = cuda.grid(2)
        image[row, column] /= 2

    source = torch.arange(1 << 25, device="cuda", dtype=torch.float32)
    target = torch.empty(1 << 22, device="cuda")
    for _ in range(5):
        every_eighth[(1 << 12,)](source, target)  # triton launch
        halve[(128, 512), (32, 8)](source[: 1 << 24].view(4096, 4096))  # numba launch
    print("checksum", target[12345].item(), source[12345].item())


def threads():
    """It needs no framework. Half of the threads keep the GIL while they launch, and one only runs Python."""
    import ctypes

    kernel_text = b"""
        .version 7.0
        .target sm_75
        .address_size 64
        .entry count(.param .u64 counts, .param .u32 step) {
          .reg .u32 block, thread, bytes, value;
          .reg .u64 address;
          ld.param.u64 address, [counts];
          cvta.to.global.u64 address, address;
          ld.param.u32 bytes, [step];
          mov.u32 block, %ctaid.x;
          mov.u32 thread, %tid.x;
          mad.lo.u32 thread, block, 256, thread;
          mad.wide.u32 address, thread, bytes, address;
          ld.global.u32 value, [address];
          add.u32 value, value, 1;
          st.global.u32 [address], value;
        }"""
    driver, driver_with_gil = ctypes.CDLL("libcuda.so.1"), ctypes.PyDLL("libcuda.so.1")
    context, module, kernel = (ctypes.c_void_p() for _ in range(3))
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == driver.cuModuleLoadData(ctypes.byref(module), kernel_text) == 0
    assert driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"count") == 0
    totals = []

    def work(library):
        counts, total, words = ctypes.c_uint64(), ctypes.c_uint32(), ctypes.c_size_t(1 << 24)
        driver.cuCtxSetCurrent(context)
        driver.cuMemAlloc_v2(ctypes.byref(counts), ctypes.c_size_t(4 << 24))
        driver.cuMemsetD32_v2(counts, 0, words)
        steps = [ctypes.c_uint32(4), ctypes.c_uint32(32)]
        near, far = ((ctypes.c_void_p * 2)(ctypes.addressof(counts), ctypes.addressof(step)) for step in steps)
        for _ in range(200):
            library.cuLaunchKernel(kernel, 8192, 1, 1, 256, 1, 1, 0, None, near, None)  # near
            library.cuLaunchKernel(kernel, 8192, 1, 1, 256, 1, 1, 0, None, far, None)  # far
        driver.cuMemcpyDtoH_v2(ctypes.byref(total), counts, ctypes.c_size_t(4))
        totals.append(total.value)

    sys.setswitchinterval(1e-5)
    workers = [threading.Thread(target=work, args=(library,)) for library in (driver, driver_with_gil) * 3]
    for worker in workers:
        worker.start()
    while any(worker.is_alive() for worker in workers):
        pass
    print("checksum", totals)


if __name__ == "__main__":
    for job in sys.argv[1:]:
        globals()[job]()
