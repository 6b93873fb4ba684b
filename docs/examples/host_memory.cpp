// Arithmetic on images, and an effect, as one kernel. It needs no GL context.
#include <baton/expression.hpp>
#include <cstdio>
#include <cstring>
#include <vector>

namespace {

baton::Image filled(baton::Size size, float value) {
    baton::Image image = baton::Image::zeroed(size, baton::Format::rgba32f);
    const std::vector<float> values(4 * size.area(), value);
    std::memcpy(image.pixels.data(), values.data(), image.pixels.size());
    return image;
}

}  // namespace

int main() try {
    const baton::Size size{320, 200};
    const baton::Workspace workspace;
    const baton::Array a(workspace, filled(size, 0.25F));
    const baton::Array b(workspace, filled(size, 2));
    const baton::Array mask(workspace, filled(size, 0.25F));
    baton::Array out(workspace, size, baton::Format::rgba8);

    for (const float gain : {1.0F, 2.0F}) {
        out = baton::Expression::effect("tonemap:curve=reinhard",
                                        clamp(a * gain + b * mask, 0.F, 1.F));
    }
    // 1 maps to 0.5, which sRGB encodes as 188.
    const int red = std::to_integer<int>(out.read().pixels[0]);
    std::printf("red %d, from %d kernel and %d build\n", red, workspace.last_launches(),
                workspace.builds());
    return red == 188 && workspace.builds() == 1 ? 0 : 1;
} catch (const baton::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
