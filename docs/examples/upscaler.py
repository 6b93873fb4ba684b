"""Draws a scene with moderngl at half size, and enlarges it with a small network between two baton effects.

With PyTorch and CUDA the frame never leaves the GPU. Otherwise ONNX Runtime runs the same network on the CPU.

pip install moderngl glfw, and torch or else onnx and onnxruntime; then: python upscaler.py [FRAMES]
"""

import importlib.util
import itertools
import sys

import glfw
import moderngl
import numpy as np

import baton

WIDTH, HEIGHT = 640, 360
FEATURES = 48

VERTEX = """#version 330
out vec2 uv;
void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1); gl_Position = vec4(2 * uv - 1, 0, 1); }"""
RINGS = """#version 330
uniform float seconds;
in vec2 uv;
out vec4 colour;
void main() {
    vec2 p = (uv - 0.5) * vec2(16.0 / 9.0, 1);
    colour = vec4(0.02, 0.03, 0.05, 1);
    for (int i = 0; i < 14; ++i) {
        vec2 centre = vec2(0.6, 0.3) * sin(seconds * vec2(0.31, 0.43) + i * vec2(2.4, 1.7));
        float edge = abs(length(p - centre) - 0.05 - 0.012 * i) - 0.008;
        vec3 paint = 0.7 + 0.65 * cos(0.9 * i + vec3(0, 2, 4));
        colour.rgb = mix(colour.rgb, paint, clamp(0.5 - edge / fwidth(p.y), 0, 1));
    }
}"""


def train(picture):
    """Two layers: random 3x3 filters with a ReLU, and then the mix of them that best restores this picture.

    Least squares finds that mix in a moment. Each pixel gives 2x2 new ones, in the order of a pixel shuffle.
    """
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    blocks = picture.reshape(height, 2, width, 2, 3).transpose(0, 2, 4, 1, 3).reshape(height, width, 3, 4)
    small = np.pad(blocks.mean(3), ((1, 1), (1, 1), (0, 0)))
    patches = np.lib.stride_tricks.sliding_window_view(small, (3, 3), (0, 1)).reshape(-1, 27)
    filters = np.random.default_rng(1).normal(size=(FEATURES, 27)) / 5
    filters[:27] = np.eye(27)
    features, wanted = np.maximum(patches @ filters.T, 0), blocks.reshape(-1, 12)
    mix = np.linalg.lstsq(features, wanted, rcond=1e-4)[0]

    def decibels(guess):
        return -10 * np.log10(np.mean((guess - wanted) ** 2))

    plain = blocks.mean(3, keepdims=True).repeat(4, 3).reshape(-1, 12)
    print(f"on its training picture: {decibels(features @ mix):.1f} dB, and repeated pixels {decibels(plain):.1f} dB")
    return np.float32(filters.reshape(-1, 3, 3, 3)), np.float32(mix.T.reshape(12, -1, 1, 1))


def in_torch(filters, mix):
    import torch

    first, second = torch.nn.Conv2d(3, FEATURES, 3, padding=1, bias=False), torch.nn.Conv2d(FEATURES, 12, 1, bias=False)
    first.weight.data, second.weight.data = torch.tensor(filters), torch.tensor(mix)
    network = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.PixelShuffle(2))
    return network.cuda() if torch.cuda.is_available() else network


def in_onnx(filters, mix):
    import onnx
    import onnx.parser
    import onnxruntime

    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        upscaler (float[1, 3, H, W] small) => (float[1, 3, ?, ?] large) {
            filtered = Conv<pads = [1, 1, 1, 1]>(small, filters)
            features = Relu(filtered)
            blocks = Conv(features, mix)
            large = DepthToSpace<blocksize = 2, mode = "CRD">(blocks)
        }""")
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, (filters, mix), ("filters", "mix")))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return lambda small: session.run(None, {"small": small})[0]


def main():
    if not glfw.init():
        sys.exit("GLFW cannot start; is there a display?")
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 4)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 5)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    window = glfw.create_window(2 * WIDTH, 2 * HEIGHT, "baton upscaler", None, None)
    glfw.make_context_current(window)
    context = moderngl.create_context()
    program = context.program(vertex_shader=VERTEX, fragment_shader=RINGS)
    quad = context.vertex_array(program, [])
    frame = context.texture((WIDTH, HEIGHT), 4, dtype="f2")
    canvas = context.framebuffer(frame)

    def draw(seconds):
        canvas.use()
        program["seconds"] = seconds
        quad.render(moderngl.TRIANGLE_STRIP, vertices=4)

    draw(0)
    weights = train(np.frombuffer(canvas.read(dtype="f4"), np.float32).reshape(HEIGHT, WIDTH, 3)[::-1])
    network = (in_torch if importlib.util.find_spec("torch") else in_onnx)(*weights)
    with baton.Pipeline(["bloom", baton.Step(network, layout="NCHW", channels=3, scale=2), "tonemap"]) as pipeline:
        for number in range(int(sys.argv[1])) if len(sys.argv) > 1 else itertools.count():
            draw(glfw.get_time())
            pipeline.to_texture(frame)
            pipeline.present(0, (0, 0, *glfw.get_framebuffer_size(window)))
            glfw.swap_buffers(window)
            glfw.poll_events()
            if number == 0:
                print(f"by {pipeline.mode.backend}/{pipeline.mode.route}", flush=True)
            if glfw.window_should_close(window):
                break
    glfw.terminate()


if __name__ == "__main__":
    main()
