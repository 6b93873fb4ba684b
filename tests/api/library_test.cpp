// The public interface: callers' textures and state, host memory, native kernels and expressions.
#include <Eigen/Core>

#include "baton/expression.hpp"
#include "baton/native.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

TEST(Library, TakesAnyTextureAndLeavesGlStateAlone) {
    const std::vector<Mode> modes = working_modes();
    const std::array<float, 4> half{0.5F, 0.5F, 0.5F, 1};
    const gl::Buffer buffer = gl::make_buffer(16);
    // One that an earlier test has deleted while it was in use could not be put back.
    glUseProgram(0);
    for (const auto& [format, light] : {std::pair{GL_RGBA8, 0.215},
                                        {GL_SRGB8_ALPHA8, 0.215},
                                        {GL_R11F_G11F_B10F, 0.5},
                                        {GL_RGB32F, 0.5}}) {
        const gl::Texture texture = gl::make_texture_name();
        glTextureStorage2D(texture.get(), 1, format, 33, 9);
        glClearTexImage(texture.get(), 0, GL_RGBA, GL_FLOAT, half.data());
        glBindTexture(GL_TEXTURE_2D, texture.get());
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.get());
        glPixelStorei(GL_PACK_ROW_LENGTH, 77);
        glPixelStorei(GL_UNPACK_SKIP_ROWS, 3);
        glEnable(GL_SCISSOR_TEST);
        glGetError();
        const std::vector<GLint> before = gl_state();
        for (const Mode& mode : modes) {
            const Result result = pipeline_with({.effects = parse_chain({"exposure:stops=1"}),
                                                 .mode = mode,
                                                 .out_format = Format::rgba32f})
                                      .process(texture.get());
            EXPECT_EQ(gl_state(), before) << mode.name();
            EXPECT_NEAR(at(gl::read_image(result.texture, result.format, result.size), 32, 8)[0],
                        2 * light, 0.01)
                << mode.name() << format;
        }
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        glPixelStorei(GL_PACK_ROW_LENGTH, 0);
        glPixelStorei(GL_UNPACK_SKIP_ROWS, 0);
        glDisable(GL_SCISSOR_TEST);
    }
}

TEST(Library, MisuseAndBadSettingsChangeNothing) {
    Pipeline& pipeline = pipeline_with({.effects = {{"exposure"}}});
    const Settings before = pipeline.settings();
    EXPECT_THAT(error_of([&] { pipeline.end(); }), HasSubstr("needs a begin()"));
    EXPECT_THAT(error_of([&] { pipeline.process(987654); }), HasSubstr("not a texture"));
    EXPECT_THAT(error_of([&] { pipeline.begin({20000, 1}); }), HasSubstr("too large"));
    EXPECT_THAT(error_of([&] { pipeline.set("exposure", "stop", 1); }),
                HasSubstr("did you mean 'stops'"));
    EXPECT_THAT(
        error_of([&] { pipeline.configure({.mode = {.route = "copy", .sync = "semaphore"}}); }),
        HasSubstr("means nothing"));
    EXPECT_THAT(error_of([&] { pipeline.configure({.device = "no such device"}); }),
                HasSubstr("has no device"));
    for (const char* step : {"fog", "ripple"}) {
        EXPECT_THAT(error_of([&] { pipeline.configure({.effects = {{step}}}); }),
                    testing::AllOf(HasSubstr(step), testing::Not(HasSubstr(" -"))));
    }
    EXPECT_TRUE(pipeline.settings() == before);
    const Image in = random_image({5, 5}, Format::rgba16f, 1);
    EXPECT_LE(difference(run(pipeline, in), convert(in, Format::rgba8)), 1.001 / 255);
}

TEST(Library, RunsOnHostMemory) {
    const Image in = random_image({31, 7}, Format::rgba32f, 2);
    for (const Mode& mode : backend_modes()) {
        Pipeline host({.effects = parse_chain({"exposure:stops=1"}),
                       .mode = {mode.backend},
                       .format = in.format,
                       .out_format = in.format,
                       .use_gl = false});
        Image out = Image::zeroed(in.size, in.format);
        host.process(in.pixels.data(), out.pixels.data(), in.size);
        EXPECT_NEAR(at(out, 30, 6)[0], 2 * at(in, 30, 6)[0], 1e-6);
    }
}

Eigen::ArrayXf values(const Image& image) {
    return Eigen::Map<const Eigen::ArrayXf>(reinterpret_cast<const float*>(image.pixels.data()),
                                            static_cast<Eigen::Index>(4 * image.size.area()));
}

TEST(Expression, MatchesEigenInOneKernelWithoutRecompiling) {
    const Size size{37, 19};
    const std::array images{random_image(size, Format::rgba32f, 1),
                            random_image(size, Format::rgba32f, 2),
                            random_image(size, Format::rgba32f, 3)};
    const Eigen::ArrayXf x = values(images[0]);
    const Eigen::ArrayXf y = values(images[1]);
    const Eigen::ArrayXf z = values(images[2]);
    for (const Mode& mode : backend_modes()) {
        const Workspace workspace({.mode = {mode.backend}});
        const Array a(workspace, images[0]);
        const Array b(workspace, images[1]);
        const Array mask(workspace, images[2]);
        Array out(workspace, size);
        const auto error = [&](const Eigen::ArrayXf& wanted) {
            return (values(out.read()) - wanted).abs().maxCoeff();
        };
        for (const float gain : {0.5F, 2.0F}) {
            out = clamp(a * gain + b * mask, 0.F, 1.F);
            EXPECT_LT(error((x * gain + y * z).max(0).min(1)), 1e-6);
            EXPECT_EQ(workspace.builds(), 1);
            EXPECT_EQ(workspace.last_launches(), 1);
        }
        out = where(a > b, sqrt(a) / (b + 1), -exp(b)) + pow(a, 2.F) * sin(b) -
              abs(cos(a) - log(mask + 1)) + min(tanh(a), max(b, mask));
        EXPECT_LT(error((x > y).select(x.sqrt() / (y + 1), -y.exp()) + x.square() * y.sin() -
                        (x.cos() - (z + 1).log()).abs() + x.tanh().min(y.max(z))),
                  1e-5);
        out = a;
        out = mix(out, b, mask) + floor(out * 3) + ceil(b) + (a <= b) + equal(a, a);
        EXPECT_LT(error(x + (y - x) * z + (x * 3).floor() + y.ceil() + (x <= y).cast<float>() + 1),
                  1e-5);

        out = Expression::effect("exposure:stops=1", a + b) * Expression(1, 1, 1, 2) - a;
        EXPECT_LT(error(x + 2 * y), 1e-5);
        EXPECT_EQ(workspace.last_launches(), 1);
        EXPECT_THAT(error_of([&] { out = a + Array(workspace, Size{2, 2}); }),
                    HasSubstr("same size"));
    }
}

TEST(Expression, ForgetsOldFormulasOnceThereAreMany) {
    const Workspace workspace;
    const Image image = random_image({5, 3}, Format::rgba32f, 1);
    const Array a(workspace, image);
    const Array other_size(workspace, Size{2, 2});
    Array out(workspace, image.size);
    // These are remembered before they are refused, and so cost no compiling.
    const auto offer = [&](int first, int count) {
        for (int i = first; i < first + count; ++i) {
            const Expression formula = Expression::formula(fmt::format("$0 + {}", i), {other_size});
            EXPECT_THAT(error_of([&] { out = formula; }), HasSubstr("same size"));
        }
    };
    out = a * a;
    offer(0, 200);
    out = a * a;
    EXPECT_EQ(workspace.builds(), 1);
    offer(200, 100);
    out = Expression(0.F);
    out = a * a;
    EXPECT_EQ(workspace.builds(), 3);
    EXPECT_LT((values(out.read()) - values(image).square()).abs().maxCoeff(), 1e-6);
}

}  // namespace
}  // namespace baton::test
