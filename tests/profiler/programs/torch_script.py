"""A transposed copy, an FFT and a matrix product."""

import torch

torch.manual_seed(0)
a = torch.randn(2048, 2048, device="cuda")
transposed = a.t().contiguous()
spectrum = torch.fft.fft(a)
product = a @ a
print("checksum", transposed[5, 7].item(), spectrum[5, 7].item(), product[5, 7].item())
