"""Tensors that stay on the GPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, slid
from test_textures import context, read  # noqa: F401

import baton

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16", "float32", "float64"])
def test_torch_in_every_layout(slide, dtype):
    pipeline = slide()
    for channels in (3, 4):
        picture = noise((7, 37, channels), "float32" if dtype == "float64" else dtype).astype(dtype)
        tensor = torch.from_numpy(picture).cuda()
        result = pipeline.process(tensor)
        assert (result.device, result.dtype) == (tensor.device, tensor.dtype)
        assert_array_equal(result.cpu(), slid(picture))
        for planes in (tensor.permute(2, 0, 1), tensor.permute(2, 0, 1).contiguous()):
            assert_array_equal(pipeline.process(planes).cpu(), slid(picture).transpose(2, 0, 1))
        assert_array_equal(pipeline.process(tensor[1:, ::2]).cpu(), slid(picture[1:, ::2]))
    assert pipeline.mode.backend == "cuda"


def test_torch_oddities(slide):
    pipeline, tensor = slide(), torch.rand(7, 9, 4, device="cuda", requires_grad=True)
    expected = slid(tensor.detach().cpu().numpy())
    shifted = torch.cat([tensor.new_zeros(1), tensor.flatten()])[1:].view(7, 9, 4)
    for each in (tensor, shifted, tensor.cpu(), tensor.bfloat16()):
        result = pipeline.process(each)
        assert (result.device, result.dtype) == (each.device, each.dtype)
        assert_allclose(result.float().cpu(), expected, atol=4e-3 if each.dtype == torch.bfloat16 else 0)
    with pytest.raises(baton.UsageError, match="cannot read a CUDA tensor"):
        slide(backend="opencl").process(tensor)


def test_layers_stay_on_the_device():
    picture, depth = noise((64, 96, 3)), 1 + 9 * noise((64, 96))
    pipeline, tensor = baton.Pipeline("dof:focus=2"), torch.from_numpy(picture).cuda()
    result = pipeline.process(tensor, {"depth": torch.from_numpy(depth).cuda()})
    assert_allclose(result.cpu(), baton.Pipeline("dof:focus=2", backend="cuda").process(picture, {"depth": depth}))
    with pytest.raises(baton.UsageError, match="frame's device"):
        pipeline.process(tensor, {"depth": depth})


def test_values_and_cameras_may_be_tensors(slide):
    pipeline, tensor, eye = slide(), torch.ones(5, 6, 3, device="cuda"), torch.eye(4, device="cuda")
    pipeline.set("slide", gain=3 * tensor[0, 0, 0])
    assert (pipeline.process(tensor, camera=baton.Camera(eye, eye)) == 3).all()


def test_work_is_in_order_on_the_stream_and_not_waited_for(slide):
    pipeline, stream = slide(), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        tensor = torch.zeros(2160, 3840, 4, device="cuda")
        # Loading a kernel for the first time waits for the device.
        pipeline.process(tensor.fill_(1)).min()
        torch.cuda._sleep(1)
        stream.synchronize()
        torch.cuda._sleep(1_000_000_000)
        least = pipeline.process(tensor.fill_(5)).min()
        tensor.fill_(0)
        assert not stream.query()
        assert least.item() == 5


def test_nothing_visits_the_host(slide):
    pipeline, tensor = slide(), torch.rand(3, 64, 64, device="cuda")
    pipeline.process(tensor)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        pipeline.process(tensor)
        torch.cuda.synchronize()
    names = [event.name for event in profile.events()]
    assert any("Launch" in name for name in names), names
    assert not any("Memcpy" in name for name in names), names


def test_cupy(slide):
    cupy, pipeline, picture = pytest.importorskip("cupy"), slide(), noise((7, 37, 3), "float16")
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.asarray(picture)
        assert_array_equal(pipeline.process(array).get(), slid(picture))
        assert_array_equal(pipeline.process(array[::-1]).get(), slid(picture[::-1]))
        assert_array_equal(pipeline.process(array, out=array).get(), slid(picture))


def test_jax(slide, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax, pipeline, picture = pytest.importorskip("jax"), slide(), noise((7, 37, 3))
    array = jax.numpy.asarray(picture)
    results = [pipeline.process(array * gain) for gain in (1, 2)]
    assert results[0].device == array.device
    assert_array_equal(np.asarray(results[0] + results[1]), slid(picture) + slid(picture) * 2)
    assert_array_equal(np.asarray(pipeline.process(array.transpose(2, 0, 1))), slid(picture).transpose(2, 0, 1))
    assert pipeline.mode.backend == "cuda"


def test_a_tensor_reaches_a_texture_with_no_copy_on_the_host(slide, context):  # noqa: F811
    picture = noise((70, 37, 3), "uint8")
    with slide() as pipeline:
        for each in (picture, picture[::-1].copy()):
            texture = pipeline.to_texture(torch.from_numpy(each).cuda().permute(2, 0, 1).contiguous())
            assert_array_equal(read(context, texture)[..., :3], slid(each))
        assert (pipeline.mode.backend, pipeline.mode.zero_copy) == ("cuda", True)


def test_a_module_runs_on_the_gpu_in_order():
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 12, 3, padding=1), torch.nn.PixelShuffle(2)).cuda()
    pipeline = baton.Pipeline(["exposure:stops=1", baton.Step(network, layout="NCHW", scale=2), "exposure:stops=-1"])
    with torch.cuda.stream(torch.cuda.Stream()), torch.no_grad():
        frames = [torch.rand(3, 270, 480, device="cuda") for _ in range(20)]
        results = [pipeline.process(frame) for frame in frames]
        for frame, result in zip(frames, results, strict=True):
            assert_allclose(result.cpu(), (network(2 * frame[None])[0] / 2).cpu(), atol=2e-3)


def test_a_function_gets_the_gpus_arrays_with_no_wait():
    def slowly(frame):
        assert frame.is_cuda
        torch.cuda._sleep(400_000_000)
        return frame.flip(0)

    pipeline, frame = baton.Pipeline([slowly]), torch.rand(64, 64, 4, device="cuda")
    pipeline.process(frame)
    torch.cuda.synchronize()
    result = pipeline.process(frame)
    assert not torch.cuda.current_stream().query()
    assert_array_equal(result.cpu(), frame.flip(0).cpu())


def test_a_cupy_function_gets_cupys_arrays():
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    picture = noise((7, 37, 3))
    assert_allclose(baton.Pipeline([cupy.sqrt]).process(cupy.asarray(picture)).get(), np.sqrt(picture), rtol=1e-6)


def test_a_texture_goes_through_torch_with_no_host_copy(context):  # noqa: F811
    def flipped(frame):
        assert frame.is_cuda
        return frame.flip(1)

    with baton.Pipeline([baton.Step(flipped, library="torch")]) as pipeline:
        for scale in range(1, 9):
            picture = scale * noise((70, 370, 4))
            texture = context.texture((370, 70), 4, picture[::-1].tobytes(), dtype="f4")
            result = pipeline.to_texture(texture, dtype="float32")
            assert_array_equal(read(context, result, "f4", "float32"), picture[:, ::-1])
        assert pipeline.mode.zero_copy
