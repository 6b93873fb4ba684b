// One suite for every mode that works here.
#include <malloc.h>
#include <cstring>

#include "baton/native.hpp"
#include "device/backends.hpp"
#include "support/internals.hpp"
#include "support/kernel_files.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

const std::array formats{Format::rgba8, Format::rgba16f, Format::rgba32f};

/// Draws frames whose every pixel carries their number, slowly, and checks every pixel that comes
/// back.
class NumberedFrames {
public:
    explicit NumberedFrames(Size size) : size_(size) {
        const char* vertex =
            "#version 450\nvoid main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / "
            "2 * 4 - 1, 0, 1); }";
        const char* fragment = R"(#version 450
            layout(location = 0) uniform ivec2 number_and_load;
            out vec4 colour;
            void main() {
                float busy = gl_FragCoord.x;
                for (int i = 0; i < number_and_load.y; ++i) busy = sin(busy);
                const int n = number_and_load.x + int(gl_FragCoord.y) + (busy > 2.0 ? 1 : 0);
                colour = vec4(n & 63, n >> 6 & 63, int(gl_FragCoord.x) & 63, 63) / 63.0;
            })";
        for (const auto& [stage, text] :
             {std::pair{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}) {
            const Handle<GLuint, gl::detail::delete_shader> shader(glCreateShader(stage));
            glShaderSource(shader.get(), 1, &text, nullptr);
            glCompileShader(shader.get());
            glAttachShader(program_.get(), shader.get());
        }
        glLinkProgram(program_.get());
    }

    /// The number of frames that were stale, torn, missing or out of order.
    int count_bad(Pipeline& pipeline, int frames) {
        int next = first_;
        int bad = 0;
        // Results are copied aside by GL and read later: reading at once would hide a missing wait.
        std::deque<std::pair<int, gl::Texture>> kept;
        const auto judge = [&](std::size_t keep) {
            for (; kept.size() > keep; kept.pop_front())
                bad += is_right(kept[0].second.get(), pipeline.settings().out_format, kept[0].first)
                           ? 0
                           : 1;
        };
        const auto take = [&](const Result& result) {
            if (!result.fresh) return;
            bad += result.time.index == next++ ? 0 : 1;
            const GLuint copy =
                kept.emplace_back(result.time.index, gl::make_texture(result.format, size_))
                    .second.get();
            glCopyImageSubData(result.texture, GL_TEXTURE_2D, 0, 0, 0, 0, copy, GL_TEXTURE_2D, 0, 0,
                               0, 0, size_.width, size_.height, 1);
            if (kept.size() == 16) judge(0);
        };
        for (int n = first_; n < first_ + frames; ++n) {
            glBindFramebuffer(GL_FRAMEBUFFER,
                              pipeline.begin(size_, FrameTime{.index = n}).framebuffer);
            glViewport(0, 0, size_.width, size_.height);
            glUseProgram(program_.get());
            glUniform2i(0, n, 100);
            glBindVertexArray(vertices_.get());
            glDrawArrays(GL_TRIANGLES, 0, 3);
            glBindFramebuffer(GL_FRAMEBUFFER, 0);
            take(pipeline.end());
        }
        while (const auto result = pipeline.drain()) take(*result);
        judge(0);
        first_ += frames;
        return bad + std::abs(next - first_);
    }

private:
    [[nodiscard]] bool is_right(GLuint texture, Format format, int number) const {
        const Image image = gl::read_image(texture, format, size_);
        for (int i = 0; i < size_.width * size_.height; ++i) {
            const Pixel p = stored_pixel(image, i);
            const int n = number + i / size_.width;
            const std::array<int, 4> wanted{n & 63, n >> 6 & 63, i % size_.width & 63, 63};
            for (int c = 0; c < 4; ++c) {
                if (!(std::abs(p[c] * 63 - static_cast<float>(wanted[c])) < 0.4F)) return false;
            }
        }
        return true;
    }

    Size size_;
    int first_ = 0;
    gl::Program program_{glCreateProgram()};
    gl::VertexArray vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

/// Changes nothing, slowly.
constexpr std::string_view slow_copy =
    "#bind layer src\n#bind layer !&dst\n#bind parm load int val=20\n"
    "@KERNEL { float b = @ix; for (int i = 0; i < @load; ++i) b = native_sin(b); @dst.set(b > 2 ? "
    "0 : @src); }";

TEST(Conformance, NoFrameIsStaleOrTorn) {
    // Twelve runs of 84 make a thousand frames for each mode.
    const int frames = on_gpu() ? 84 : 7;
    const std::string effect = define(std::string(slow_copy)) + (on_gpu() ? ":load=3000" : "");
    NumberedFrames numbered(on_gpu() ? Size{259, 131} : Size{131, 37});
    for (const Mode& mode : working_modes()) {
        for (const Format format : formats) {
            for (int depth = 1; depth <= 4; ++depth) {
                Pipeline& pipeline = pipeline_with({.effects = parse_chain({effect}),
                                                    .mode = mode,
                                                    .in_flight = depth,
                                                    .format = format,
                                                    .out_format = format});
                EXPECT_EQ(numbered.count_bad(pipeline, frames), 0)
                    << mode.name() << " " << name_of(format) << " depth " << depth;
            }
        }
        std::printf("%s: %d frames checked\n", mode.name().c_str(), 12 * frames);
    }
}

TEST(Conformance, ANativeStepKeepsFramesWholeAndInOrder) {
    const std::string slow = define(std::string(slow_copy)) + (on_gpu() ? ":load=3000" : "");
    // It turns the picture over, so that two of it change nothing and no work-group stands alone.
    std::map<std::string, std::string> sources =
        kernel_files("turn",
                     "#bind layer src format=rgba8\n#bind layer !&dst format=rgba8\n#launch "
                     "work(src, dst, width=src.xres, height=src.yres)",
                     {{"uint*", "src"}, {"uint*", "dst"}},
                     "dst[y * width + x] = src[(height - 1 - y) * width + width - 1 - x];");
    const auto on_host = std::make_shared<NativeStep>(
        NativeStep{.declaration = "#bind layer src format=rgba8\n#bind layer !&dst format=rgba8",
                   .backends = {"host"},
                   .set_up = [](const NativeDevice&) -> NativeWork {
                       return [](const NativeFrame& frame) {
                           std::memcpy(frame.layer("dst").memory, frame.layer("src").memory,
                                       4 * frame.layer("src").size.area());
                       };
                   }});
    const std::vector<std::vector<std::string>> chains{
        {"turn.cu", "turn.cu"},
        {slow, "turn.cu", "on_host", "turn.cu", slow},
        {"tiled_grayscale:amount=0"}};
    NumberedFrames numbered(on_gpu() ? Size{259, 131} : Size{131, 37});
    for (const Mode& mode : working_modes()) {
        for (const std::vector<std::string>& chain : chains) {
            for (const int depth : {1, 3}) {
                Pipeline& pipeline = pipeline_with({.effects = parse_chain(chain),
                                                    .mode = mode,
                                                    .in_flight = depth,
                                                    .format = Format::rgba8,
                                                    .out_format = Format::rgba8,
                                                    .sources = sources,
                                                    .callbacks = {{"on_host", on_host}}});
                EXPECT_EQ(numbered.count_bad(pipeline, on_gpu() ? 40 : 5), 0)
                    << mode.name() << " " << chain.size() << " steps, depth " << depth;
                EXPECT_EQ(pipeline.status().mode, mode);
            }
        }
    }
}

TEST(Conformance, NoKernelReadsWhatTheOneBeforeHasNotFinished) {
    // Each block turns the picture over, so that its first work-groups need the others' last.
    const std::string effect = define(R"(#bind layer src
        #bind layer !&dst
        #bind layer !&turned
        #bind parm load int val=20
        float4 opposite(layer from) {
            float busy = @ix;
            for (int i = 0; i < @load; ++i) busy = native_sin(busy);
            return busy > 2 ? 0 : from.bufferIndex(@res - 1 - @ixy);
        }
        @KERNEL over { @turned.set(opposite(@src)); }
        @KERNEL back { @dst.set(opposite(@turned)); })") +
                               (on_gpu() ? ":load=3000" : "");
    NumberedFrames numbered(on_gpu() ? Size{1027, 515} : Size{131, 37});
    for (const Mode& mode : backend_modes()) {
        for (const int depth : {1, 3}) {
            Pipeline& pipeline = pipeline_with({.effects = parse_chain({effect, effect}),
                                                .mode = mode,
                                                .in_flight = depth,
                                                .out_format = Format::rgba16f});
            EXPECT_EQ(executor_of(pipeline).effects().plan().launches.size(), 4U);
            EXPECT_EQ(numbered.count_bad(pipeline, on_gpu() ? 100 : 7), 0) << mode.name();
        }
    }
}

TEST(Conformance, StateSurvivesAChangeOfBackEnd) {
    Settings settings{
        .effects = {{define("#bind layer src\n#bind layer !&dst\n#bind layer &sum state\n"
                            "@KERNEL { @sum.set(@sum + @src); @dst.set(@sum); }")}},
        .out_format = Format::rgba32f};
    const Image in =
        make_image({9, 5}, Format::rgba16f, [](int x, int) { return Colour{x * 1.0}; });
    Pipeline& pipeline = pipeline_with(settings);
    int frames = 0;
    for (int round = 0; round < 2; ++round) {
        for (const Mode& mode : backend_modes()) {
            settings.mode = mode;
            pipeline.configure(settings);
            EXPECT_EQ(at(run(pipeline, in), 8, 4)[0], 8 * ++frames) << mode.name();
        }
    }
}

/// A back end whose routes are the real ones with the wait for the device taken out.
class Hasty : public interop::Backend {
public:
    explicit Hasty(std::shared_ptr<interop::Backend> real) : real_(std::move(real)) {
        // To the copy route, `implicit` means that nobody waits.
        routes_[0].create = [](const interop::RouteSetup& setup) {
            const bool probe = setup.shares[0].size.height < 8;
            return interop::copy_route().create({setup.device,
                                                 probe ? setup.sync : interop::Sync::implicit,
                                                 setup.shares, setup.slots});
        };
    }
    [[nodiscard]] std::string_view name() const override { return real_->name(); }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override { return routes_; }
    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo* gl) override {
        return real_->devices(gl);
    }
    std::unique_ptr<compute::Device> open(int index, const gl::ContextInfo* gl) override {
        return real_->open(index, gl);
    }
    void check(const compute::ProgramSource& source) override { real_->check(source); }
    void try_sharing(compute::Device& device, const interop::GlResource& resource) override {
        real_->try_sharing(device, resource);
    }

private:
    std::shared_ptr<interop::Backend> real_;
    std::vector<interop::RouteSpec> routes_{interop::copy_route()};
};

TEST(Conformance, TheCheckFailsWhenTheWaitIsRemoved) {
    const Folder folder;
    const Settings settings{.effects = parse_chain({folder.write("slow.cl", slow_copy) +
                                                    (on_gpu() ? ":load=3000" : ":load=200")}),
                            .format = Format::rgba8};
    Pipeline hasty(settings, toolchain_with(settings, interop::Backends{std::make_shared<Hasty>(
                                                          backends::make_opencl())}));
    EXPECT_GT(NumberedFrames({259, 131}).count_bad(hasty, 20), 0);
}

TEST(Conformance, CornersKeepTheirPlacesChannelsAndBits) {
    const std::string where = define(
        "#bind layer src\n#bind layer !&dst\n@KERNEL { @dst.set((float4)(@src.x, @src.z, @ix, "
        "@iy)); }");
    for (const Mode& mode : working_modes()) {
        for (const Format format : formats) {
            const Image noise = random_image({33, 17}, format, 4);
            EXPECT_EQ(run(mode, {}, noise, format).pixels, noise.pixels)
                << mode.name() << " " << name_of(format);
        }
        const std::array<Colour, 4> corners{
            {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 0}}};
        const Image out = run(mode, {where}, make_image({2, 2}, Format::rgba8, [&](int x, int y) {
                                  return corners[2 * y + x];
                              }));
        const Image wanted = make_image({2, 2}, Format::rgba32f, [&](int x, int y) {
            return Colour{corners[2 * y + x][0], corners[2 * y + x][2], 1.0 * x, 1.0 * y};
        });
        EXPECT_LE(difference(out, wanted), 1e-5) << mode.name();
    }
}

TEST(Conformance, FramesInMemoryReachATexture) {
    const std::array<std::uint8_t, 6> planes{1, 2, 30, 40, 250, 255};
    for (const Mode& mode : working_modes()) {
        ImageDescription format = Format::rgba8;
        format.packing = {3, true};
        format.top_row_first = true;
        Pipeline& pipeline = pipeline_with({.mode = mode, .format = format, .from_memory = true});
        const Result result = pipeline.process_memory({.in = {planes.data()}, .size = {1, 2}});
        const Image got = gl::read_image(result.texture, result.format, result.size);
        EXPECT_THAT(at(got, 0, 0), is_near({2 / 255.0, 40 / 255.0, 1, 1}, 1e-6)) << mode.name();
        EXPECT_THAT(at(got, 0, 1), is_near({1 / 255.0, 30 / 255.0, 250 / 255.0, 1}, 1e-6));
    }
}

TEST(Conformance, AllModesGiveTheSamePicture) {
    const Image in = random_image({203, 117}, Format::rgba16f, 5, 6);
    const std::vector<std::string> chain{"auto_exposure", "blur:radius=2", "noise", "tonemap",
                                         "dither"};
    const Image first = run(working_modes().at(0), chain, in, Format::rgba8);
    for (const Mode& mode : working_modes())
        EXPECT_LE(difference(run(mode, chain, in, Format::rgba8), first), 1.001 / 255)
            << mode.name();
}

TEST(Conformance, InPlaceGivesTheSamePictureAndDepthIsShared) {
    const Image in = random_image({70, 40}, Format::rgba16f, 6, 4);
    for (const Mode& mode : working_modes()) {
        const Image wanted = run(mode, {"tonemap"}, in, in.format);
        Pipeline& pipeline = pipeline_with({.effects = {{"tonemap"}},
                                            .mode = mode,
                                            .out_format = in.format,
                                            .schedule = {.in_place = true}});
        EXPECT_EQ(pipeline.status().in_place,
                  !pipeline.status().zero_copy ||
                      executor_of(pipeline).effects().device()->info().read_write_images);
        EXPECT_EQ(run(pipeline, in).pixels, wanted.pixels) << mode.name();

        pipeline.configure({.effects = parse_chain({"fog:density=0.5:colour=1"}),
                            .mode = mode,
                            .has_depth = true,
                            .out_format = Format::rgba32f});
        const gl::Texture depth = gl::make_texture(
            make_image(in.size, Format::r32f, [](int x, int) { return Colour{x * 1.0}; }));
        const Result result = pipeline.process(
            gl::make_texture(Image::zeroed(in.size, in.format)).get(), {}, depth.get());
        EXPECT_NEAR(at(gl::read_image(result.texture, result.format, in.size), 2, 9)[0],
                    1 - std::exp(-1), 1e-5)
            << mode.name();
    }
}

TEST(Conformance, SeveralLayersCrossTogetherAndTheResultMayHaveAnotherSize) {
    const std::string effect = define(R"(#bind layer src
        #bind layer depth float
        #bind layer normal
        #bind layer motion
        #bind layer mask
        #bind layer !&dst size={2 * src.xres, src.yres - 3}
        @KERNEL {
            const int2 at = (int2)(@ix / 2, @iy);
            @dst.set((float4)(@src.bufferIndex(at).x + @depth.bufferIndex(at), @normal.bufferIndex(at).y,
                              @motion.bufferIndex(at).z, @mask.bufferIndex(at % (int2)(5, 3)).x));
        })");
    constexpr Size size{37, 11};
    constexpr int frames = 6;
    const auto layer = [&](Format format, int frame, Size own = {37, 11}) {
        return random_image(own, format, 10 * frame + static_cast<int>(format));
    };
    for (const Mode& mode : working_modes()) {
        for (const int depth : {1, 3}) {
            Pipeline& pipeline = pipeline_with({.effects = {{effect}},
                                                .mode = mode,
                                                .in_flight = depth,
                                                .has_depth = true,
                                                .out_format = Format::rgba32f,
                                                .inputs = {{"mask", {Format::rgba8, {5, 3}}},
                                                           {"motion", {Format::rgba32f}},
                                                           {"normal", {}},
                                                           {"unused", {}}}});
            int checked = 0;
            const auto check = [&](const Result& result) {
                if (!result.fresh) return;
                const int n = result.time.index;
                const std::array given{layer(Format::rgba16f, n), layer(Format::r32f, n),
                                       layer(Format::rgba16f, -n - 1), layer(Format::rgba32f, n),
                                       layer(Format::rgba8, n, {6, 3})};
                const Image wanted = make_image({74, 8}, Format::rgba32f, [&](int x, int y) {
                    return Colour{at(given[0], x / 2, y)[0] + at(given[1], x / 2, y)[0],
                                  at(given[2], x / 2, y)[1], at(given[3], x / 2, y)[2],
                                  at(given[4], x / 2 % 5, y % 3)[0]};
                });
                EXPECT_LE(
                    difference(gl::read_image(result.texture, result.format, result.size), wanted),
                    1e-6)
                    << mode.name() << " frame " << n;
                ++checked;
            };
            // Two layers are lent, one is the caller's own texture, and one is host memory.
            const gl::Texture motion = gl::make_texture(Format::rgba32f, size);
            pipeline.set_input("motion", motion.get());
            for (int n = 0; n < frames; ++n) {
                const Canvas canvas = pipeline.begin(size, FrameTime{.index = n});
                EXPECT_EQ(canvas.inputs.size(), 4U);
                for (const auto& [texture, image] :
                     {std::pair{canvas.colour, layer(Format::rgba16f, n)},
                      {canvas.input("depth"), layer(Format::r32f, n)},
                      {canvas.input("normal"), layer(Format::rgba16f, -n - 1)},
                      {motion.get(), layer(Format::rgba32f, n)}})
                    gl::write_texture(texture, {image.format, size}, image.pixels.data());
                const Image mask = layer(Format::rgba8, n, {6, 3});
                pipeline.set_input("mask", {mask.pixels.data(), 24});
                check(pipeline.end());
            }
            while (const auto result = pipeline.drain()) check(*result);
            EXPECT_EQ(checked, frames);
            for (const char* name : {"motion", "mask"}) pipeline.set_input(name, 0);
        }
    }
}

struct Usage {
    std::int64_t handles = handle_census().live;
    std::ptrdiff_t descriptors =
        std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    double heap_mb = static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6;
    double free_gpu_mb = [] {
        GLint kibibytes = 0;
        // llvmpipe has the extension, and answers with the whole machine's memory.
        if (GLAD_GL_NVX_gpu_memory_info != 0 && !gl::attach().software)
            glGetIntegerv(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, &kibibytes);
        return kibibytes / 1024.0;
    }();
};

TEST(Conformance, SwitchesAndResizesLeaveHandlesAndMemoryFlat) {
    const std::vector<Mode> modes = working_modes();
    Settings settings{.effects = {{"tonemap"}}, .mode = modes[0]};
    Pipeline& pipeline = pipeline_with(settings);
    const auto frame = [&](Size size) {
        pipeline.begin(size);
        pipeline.end();
    };
    const auto churn = [&](int switches) {
        for (int i = 0; i < switches; ++i) {
            settings.mode = modes[i % modes.size()];
            settings.in_flight = 1 + i % 3;
            pipeline.configure(settings);
            frame({320, 200});
            if (i % 5 == 0)
                frame(std::array<Size, 4>{{{0, 0}, {1, 1}, {333, 77}, {64, 400}}}[i / 5 % 4]);
            if (i % 5 == 0) frame({100 + i, 150});
        }
        pipeline.configure({.effects = settings.effects, .mode = modes[0]});
        for (int i = 0; i < 10; ++i) frame({321, 200});
        glFinish();
        return Usage{};
    };
    // Enough for every mode to meet every depth with a resize.
    const Usage before = churn(15 * static_cast<int>(modes.size()));
    const Usage after = churn(500);
    EXPECT_EQ(after.handles, before.handles);
    EXPECT_EQ(after.descriptors, before.descriptors);
    // One leaked frame in each switch would be 250 MB.
    EXPECT_LT(after.heap_mb - before.heap_mb, 16);
    EXPECT_LT(before.free_gpu_mb - after.free_gpu_mb, 16);
}

TEST(Conformance, ASteadyFrameAllocatesAndRegistersNothing) {
    for (const Mode& mode : working_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"auto_exposure", "tonemap"}),
                                            .mode = mode,
                                            .in_flight = 2,
                                            .time_kernels = true});
        HandleCensus warm;
        for (int i = 0; i < 40; ++i) {
            if (i == 20) warm = handle_census();
            // With semaphores the host never waits, so on a busy GPU no timer might have ended yet.
            if (i == 39) glFinish();
            pipeline.begin({64, 64});
            pipeline.end();
        }
        EXPECT_EQ(handle_census().created, warm.created) << mode.name();
        EXPECT_EQ(handle_census().live, warm.live) << mode.name();
        EXPECT_EQ(pipeline.timings().kernels.size(), 3U) << mode.name();
    }
}

}  // namespace
}  // namespace baton::test
