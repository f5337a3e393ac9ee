"""Small jobs in PyTorch, Triton, Numba, JAX and CuPy: frameworks.py JOB. Each prints a checksum."""

import os
import sys


def layouts():
    """The wasteful copies use kernels that have already run on small, contiguous tensors."""
    import torch

    torch.manual_seed(0)
    small = torch.randn(8, 64, device="cuda")
    (small + small[0]).t().contiguous()
    images = torch.randn(32, 64, 128, 128, device="cuda")
    square = torch.randn(4096, 4096, device="cuda")
    print("checksum", images.permute(0, 2, 3, 1).contiguous()[1, 2, 3, 4].item(), (square + square.t())[5, 7].item())


def train():
    """A few steps of a small convolutional net, fed from pinned batches."""
    import torch

    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    layers = torch.nn
    model = layers.Sequential(layers.Conv2d(3, 32, 3), layers.ReLU(), layers.Flatten(), layers.Linear(32 * 30 * 30, 512))
    model.cuda()
    optimiser = torch.optim.SGD(model.parameters(), 1e-3)
    batches = torch.utils.data.DataLoader(torch.randn(1024, 3, 32, 32), 256, num_workers=1, pin_memory=True)
    for batch in batches:
        loss = model(batch.cuda(non_blocking=True)).square().mean()
        loss.backward()
        optimiser.step()
        print("checksum", batch.sum().item(), loss.item())


def compiled():
    """For products of so odd a width, cuBLAS takes kernels that reach shared memory through generic accesses."""
    import torch

    torch.manual_seed(0)
    features = torch.randn(256, 1024, device="cuda", dtype=torch.bfloat16, requires_grad=True)
    weights = torch.randn(10, 1024, device="cuda", dtype=torch.bfloat16, requires_grad=True)
    torch.compile(lambda: torch.nn.functional.gelu(features) @ weights.t())().sum().backward()
    print("checksum", weights.grad[3, 5].item(), features.grad[7, 9].item())
    # The counters may leave every kernel above unknown, so this plain one gives the test something to compare.
    print("checksum", torch.arange(1 << 20, device="cuda", dtype=torch.float32)[::2].neg()[5].item())


def nccl():
    import torch
    from torch import distributed

    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=1)
    ones = torch.ones(1000, device="cuda")
    distributed.all_reduce(ones, op=distributed.ReduceOp.AVG)
    print("checksum", ones.sum().item())
    distributed.destroy_process_group()


def profiler():
    import torch

    ones = torch.ones(1000, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        print("checksum", (ones + ones).sum().item())


def triton_stride():
    global tl
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def every_eighth(source, target):
        index = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(target + index, tl.load(source + 8 * index))

    @triton.jit
    def specialised(source, target, STEP: tl.constexpr):
        index = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(target + index, tl.load(source + STEP * index))

    source = torch.arange(1 << 25, device="cuda", dtype=torch.float32)
    target = torch.empty(1 << 22, device="cuda")
    for step in (1, 8, 1):
        specialised[(1 << 12,)](source, target, step)
    every_eighth[(1 << 12,)](source, target)
    print("checksum", target[12345].item())


def numba_rows():
    """The first coordinate picks the row, so neighbouring threads lie a row apart."""
    global cuda
    import numpy

    numpy.row_stack = numpy.vstack  # numba-cuda still needs it, and NumPy 2.5 has dropped it
    from numba import cuda

    @cuda.jit(lineinfo=True)
    def halve(image):
        row, column = cuda.grid(2)
        image[row, column] /= 2

    image = cuda.to_device(numpy.arange(1 << 24, dtype=numpy.float32).reshape(4096, 4096))
    halve[(128, 512), (32, 8)](image)
    print("checksum", image.copy_to_host()[3, 5])


def jax_steps():
    """XLA tunes its products behind a kernel that waits for the host."""
    os.environ["XLA_PYTHON_CLIENT_MEM_FRACTION"] = "0.1"
    import jax

    weights = jax.numpy.eye(512)
    step = jax.jit(lambda w: w @ w.T + w.T - w)
    for _ in range(20):
        weights = step(weights)
    print("checksum", float(weights.sum()))


def cupy_columns():
    import cupy

    table = cupy.arange(1 << 25, dtype=cupy.float32).reshape(-1, 8)
    print("checksum", float((table[:, 0] * table[:, 3])[12345]))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
