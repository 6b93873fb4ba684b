"""Times bloom, tone mapping and vignette on a 4K half tensor, in baton and under torch.compile. Needs a GPU."""

import statistics
import time

import torch
from torch.nn import functional

import baton

WIDTH, HEIGHT = 3840, 2160
INSET = (
    (0.842479062, 0.0784336, 0.0792237451),
    (0.0423282423, 0.878468636, 0.0791661275),
    (0.0423756549, 0.0784336, 0.879142974),
)
OUTSET = (
    (1.19687901, -0.0980208811, -0.0990297441),
    (-0.0528968518, 1.15190313, -0.0989611768),
    (-0.0529716355, -0.0980434501, 1.15107367),
)


def halved(finer):
    # baton counts rows from the bottom, so an odd height gains its row at the top.
    height, width = finer.shape[1:]
    p = functional.pad(finer, (1, 1 + width % 2, 1 + height % 2, 1), "replicate").float()
    p = p[:, :-3:2] + 3 * (p[:, 1:-2:2] + p[:, 2:-1:2]) + p[:, 3::2]
    return ((p[..., :-3:2] + 3 * (p[..., 1:-2:2] + p[..., 2:-1:2]) + p[..., 3::2]) / 64).half()


def halved_by_convolution(finer):
    height, width = finer.shape[1:]
    taps = torch.tensor([1, 3, 3, 1], dtype=finer.dtype, device=finer.device) / 8
    padded = functional.pad(finer, (1, 1 + width % 2, 1 + height % 2, 1), "replicate")
    return functional.conv2d(padded, torch.outer(taps, taps).expand(3, 1, 4, 4), stride=2, groups=3)


def doubled(coarser, like):
    larger = functional.interpolate(coarser[None], scale_factor=2, mode="bilinear")[0]
    return larger[:, -like.shape[1] :, : like.shape[2]]


def transform(matrix, c):
    return torch.stack([r * c[0] + g * c[1] + b * c[2] for r, g, b in matrix])


def transform_by_einsum(matrix, c):
    return torch.einsum("ij,jhw->ihw", torch.tensor(matrix, device=c.device), c)


def as_usual(frame):
    return in_torch(frame, halved_by_convolution, transform_by_einsum)


def for_fusion(frame):
    """With no convolution or matrix product, which the compiler cannot fuse."""
    return in_torch(frame, halved, transform)


def in_torch(frame, halved, transform):
    """cl/effects/bloom.cl, tonemap.cl and vignette.cl at their defaults, for 2160 rows."""
    levels = [halved(frame)]
    for _ in range(7):
        levels.append(halved(levels[-1]))
    glow = levels.pop()
    while levels:
        finer = levels.pop()
        glow = torch.lerp(finer, doubled(glow, finer), 0.65 if levels else 1.0)
    c = torch.lerp(frame.float(), doubled(glow, frame).float(), 0.05)
    u = ((transform(INSET, c.clamp(min=0)).log2() + 12.47393) / 16.5).clamp(0, 1) - 0.5
    s = (((((15.5 * u + 6.36) * u - 10.265) * u - 4.548) * u + 2.42405) * u + 1.7404) * u + 0.2914925
    c = transform(OUTSET, s).clamp(0, 1) ** 2.2
    x, y = ((2 * torch.arange(side, device=frame.device) + 1 - side) / WIDTH for side in (WIDTH, HEIGHT))
    return (c / (1 + 0.4 * (x * x + (y * y)[:, None])) ** 2).half()


def milliseconds(work):
    """Medians of batches: by the host's clock, so with Python's own time; and the GPU's, queued behind a wait."""
    on_host, on_device = [], []
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(11):
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(100):
            work()
        torch.cuda.synchronize()
        on_host.append(10 * (time.perf_counter() - began))
        torch.cuda._sleep(40_000_000)
        start.record()
        for _ in range(10):
            work()
        end.record()
        end.synchronize()
        on_device.append(start.elapsed_time(end) / 10)
    return f"{statistics.median(on_host):.3f} ms, or {statistics.median(on_device):.3f} on the GPU"


def main():
    torch.manual_seed(0)
    planes = (8 * torch.rand(3, HEIGHT, WIDTH, device="cuda") ** 8).half()
    pipeline = baton.Pipeline(["bloom", "tonemap", "vignette"], backend="cuda")
    ours = pipeline.process(planes).float()
    print(f"{pipeline.device}, PyTorch {torch.__version__}")
    for name, frame in (
        ("3 x H x W", planes),
        ("H x W x 3", planes.permute(1, 2, 0).contiguous()),
        ("H x W x 4", torch.cat([planes, planes[:1]]).permute(1, 2, 0).contiguous()),
        ("3 x 16 x 16", planes[:, :16, :16].contiguous()),
    ):
        print(f"baton, {name}: {milliseconds(lambda frame=frame: pipeline.process(frame))}", flush=True)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3, padding=1), torch.nn.ReLU(), torch.nn.Conv2d(8, 3, 1))
    for dtype in ("float16", "float32"):
        network, frame = network.to("cuda", getattr(torch, dtype)), planes.to(getattr(torch, dtype))
        stepped = baton.Pipeline(baton.Step(network, layout="NCHW", dtype=dtype))
        with torch.no_grad():
            print(f"a network in {dtype}, alone: {milliseconds(lambda f=frame, n=network: n(f[None]))}")
        print(f"the same as a step: {milliseconds(lambda f=frame, p=stepped: p.process(f))}", flush=True)
    for form in (as_usual, for_fusion):
        compiled = torch.compile(form)
        difference = (compiled(planes) - ours).abs().max().item()
        assert difference < 0.005, f"the pictures differ by {difference}"
        time_taken = milliseconds(lambda compiled=compiled: compiled(planes))
        print(f"torch.compile, {form.__name__}: {time_taken}; the pictures differ by {difference:.4f}", flush=True)


if __name__ == "__main__":
    main()
