// What a renderer gives with each frame, and how it gets the result back.
#include "demo/scene/loaded_preset.hpp"
#include "support/camera_support.hpp"

namespace baton::test {
namespace {

constexpr Size size{24, 10};

Pipeline& showing_layer(const Mode& mode, std::string_view layer,
                        Settings settings = {.has_camera = true}) {
    settings.effects = {{define(showing(layer))}};
    settings.mode = mode;
    settings.out_format = Format::rgba32f;
    return pipeline_with(settings);
}

/// What the depth buffer holds for a point that far ahead.
float buffer_value(const FrameCamera& camera, float depth) {
    const glm::mat4 projection = glm::make_mat4(camera.projection.data());
    const glm::vec4 clip = projection * glm::vec4(0, 0, projection[2][3] > 0 ? depth : -depth, 1);
    return camera.zero_to_one.value_or(false) ? clip.z / clip.w : 0.5F * clip.z / clip.w + 0.5F;
}

FrameCamera usual_camera() {
    return {.projection = numbers_of(glm::perspective(1.0F, 2.4F, 0.5F, 100.0F))};
}

TEST(Inputs, ADepthBufferIsMadeLinearForEveryKindOfProjection) {
    const Mode mode = backend_modes().at(0);
    glm::mat4 reversed_infinite = glm::infinitePerspective(1.0F, 2.4F, 0.5F);
    reversed_infinite[2][2] = 0;
    reversed_infinite[3][2] = 0.5F;
    const gl::Texture colour = texture_of(GL_RGBA16F, size);
    for (const auto& [projection, zero_to_one] :
         {std::pair{glm::perspective(1.0F, 2.4F, 0.5F, 100.0F), false},
          {glm::infinitePerspective(1.0F, 2.4F, 0.5F), false},
          {glm::perspectiveRH_ZO(1.0F, 2.4F, 100.0F, 0.5F), true},
          {reversed_infinite, true},
          {glm::perspectiveLH_ZO(1.0F, 2.4F, 0.5F, 100.0F), true},
          {glm::ortho(-2.0F, 3.0F, -1.0F, 1.0F, -5.0F, 60.0F), false}}) {
        const FrameCamera camera{.projection = numbers_of(projection), .zero_to_one = zero_to_one};
        for (const GLenum format : {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32F}) {
            const gl::Texture depth = texture_of(format, size, {buffer_value(camera, 40)});
            Pipeline& pipeline = showing_layer(mode, "depth");
            pipeline.set_camera(camera);
            EXPECT_NEAR(at(image_of(pipeline.process(colour.get(), {}, depth.get())), 3, 7)[0], 40,
                        0.01);
        }
    }
    // The clip range comes from GL, and what is infinitely far is still a number.
    Pipeline& pipeline = showing_layer(mode, "depth");
    pipeline.set_camera({.projection = numbers_of(reversed_infinite)});
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    for (const auto& [value, wanted] : {std::pair{0.25F, 2.0}, {0.0F, 1e9}}) {
        const gl::Texture depth = texture_of(GL_DEPTH_COMPONENT32F, size, {value});
        EXPECT_NEAR(at(image_of(pipeline.process(colour.get(), {}, depth.get())), 0, 0)[0], wanted,
                    1e-5 * wanted);
    }
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

TEST(Inputs, TheLentZBufferAndAMultisampledOneReachEffects) {
    const FrameCamera camera = usual_camera();
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = showing_layer(mode, "depth");
        const Canvas canvas = pipeline.begin(size);
        EXPECT_EQ(canvas.input("depth"), 0U);
        glClearNamedFramebufferfi(canvas.framebuffer, GL_DEPTH_STENCIL, 0, buffer_value(camera, 7),
                                  0);
        pipeline.set_camera(camera);
        EXPECT_NEAR(at(image_of(pipeline.end()), 5, 5)[0], 7, 1e-3) << mode.name();

        auto depth = gl::create<gl::Texture>([](int count, GLuint* name) {
            glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, count, name);
        });
        glTextureStorage2DMultisample(depth.get(), 4, GL_DEPTH24_STENCIL8, size.width, size.height,
                                      GL_TRUE);
        const gl::Framebuffer framebuffer = gl::make_framebuffer(std::array{0U}, depth.get());
        glClearNamedFramebufferfi(framebuffer.get(), GL_DEPTH_STENCIL, 0, buffer_value(camera, 21),
                                  0);
        EXPECT_NEAR(
            at(image_of(pipeline.process(texture_of(GL_RGBA8, size).get(), {}, depth.get())), 5,
               5)[0],
            21, 1e-2)
            << mode.name();
    }
}

TEST(Inputs, NormalsAndMotionAreDerivedWhereTheyAreNotGiven) {
    // A plane through (0, 0, -10), seen from an off-centre camera with jitter.
    const glm::vec3 normal = glm::normalize(glm::vec3(0.3, -0.5, 1));
    const glm::mat4 projection = glm::frustum(-0.2F, 0.4F, -0.1F, 0.15F, 0.5F, 100.0F);
    FrameCamera camera{.projection = numbers_of(projection), .jitter = {0.25F, -0.4F}};
    const glm::vec4 viewport(0, 0, size.width, size.height);
    const auto point_at = [&](int x, int y) {
        const glm::vec3 ray =
            glm::unProject(glm::vec3(x + 0.25, y + 0.9, 0), glm::mat4(1), projection, viewport);
        return ray * (-10 * normal.z / glm::dot(ray, normal));
    };
    const Image depth =
        make_image(size, Format::r32f, [&](int x, int y) { return Colour{-point_at(x, y).z}; });
    const glm::mat4 last_view =
        glm::rotate(glm::translate(glm::mat4(1), {0.3, 0.1, 0}), 0.02F, {0, 1, 0});
    for (const Mode& mode : backend_modes()) {
        const auto derived = [&](std::string_view layer) {
            Pipeline& pipeline = showing_layer(mode, layer);
            pipeline.set_input("depth", {depth.pixels.data()});
            pipeline.set_camera({numbers_of(last_view), camera.projection});
            run(pipeline, Image::zeroed(size, Format::rgba16f));
            pipeline.set_camera(camera);
            const Image result = run(pipeline, Image::zeroed(size, Format::rgba16f));
            pipeline.set_input("depth", 0);
            EXPECT_FALSE(pipeline.wants_jitter());
            return result;
        };
        const Image normals = derived("normal");
        const Image motion = derived("motion");
        for (const auto& [x, y] : {std::pair{0, 0}, {11, 4}, {23, 9}}) {
            const glm::vec3 was = glm::project(point_at(x, y), last_view, projection, viewport);
            for (int c = 0; c < 3; ++c)
                EXPECT_NEAR(at(normals, x, y)[c], normal[c], 2e-3) << mode.name();
            EXPECT_NEAR(at(motion, x, y)[0], was.x - (x + 0.25), 2e-3) << mode.name();
            EXPECT_NEAR(at(motion, x, y)[1], was.y - (y + 0.9), 2e-3) << mode.name();
        }
    }
}

TEST(Inputs, AnyLayerOfAStepCanBeShownInPlaceOfTheResult) {
    const std::string effect = define(R"(#bind layer &src
        #bind layer !&own downscale=2 levels=2
        @KERNEL levels(0, 1) { @own.set((float4)(1 + @Level)); }
        @KERNEL { @src.set((float4)(9)); })");
    Settings settings{.effects = {{"exposure"}, {effect}},
                      .out_format = Format::rgba32f,
                      .shown = {effect, "own.1", 0.25}};
    EXPECT_THAT(shared_pipeline().describe(effect).all_layers,
                testing::ElementsAre("src", "own", "own.1"));
    EXPECT_EQ(at(run(pipeline_with(settings), Image::zeroed({9, 9}, Format::rgba16f)), 8, 8),
              (Colour{0.5, 0.5, 0.5, 1}));
    settings.shown.layer = "other";
    EXPECT_THAT(error_of([&] { pipeline_with(settings); }), HasSubstr("has no layer 'other'"));
}

TEST(Inputs, EffectsReadTheCameraAndGetJitterOnlyIfTheyAsk) {
    const std::string effect = define(R"(#bind layer !&dst
        #bind parm near float name=camera:near
        #bind parm far float name=camera:far
        #bind parm last mat4 name=camera:last_view
        #bind parm shift float2 name=camera:jitter
        @KERNEL { @dst.set((float4)(@near, @far, @last.sc, @shift.y)); })");
    EXPECT_THAT(pipeline_with({.effects = {{effect}}}).status().warnings,
                testing::Contains(HasSubstr("no camera")));
    EXPECT_FALSE(shared_pipeline().wants_jitter());
    EXPECT_THAT(error_of([&] { define("#bind layer !&dst\n#bind parm v float name=camera:view"); }),
                HasSubstr("is a mat4"));
    EXPECT_EQ(pipeline_with({.has_camera = true}).begin(size).jitter, (std::array<float, 2>{}));
    EXPECT_EQ(error_of([] { pipeline_with({}); }), "this cannot be done between begin() and end()");
    shared_pipeline().cancel();
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = {{effect}},
                                            .mode = mode,
                                            .out_format = Format::rgba32f,
                                            .has_camera = true});
        EXPECT_TRUE(pipeline.describe(effect).parameters.empty());
        for (int frame = 0; frame < 3; ++frame) {
            FrameCamera camera = usual_camera();
            camera.view[12] = 5.0F + static_cast<float>(frame);
            camera.jitter = pipeline.begin(size, FrameTime{.index = frame}).jitter;
            pipeline.set_camera(camera);
            const Colour got = at(image_of(pipeline.end()), 1, 1);
            EXPECT_THAT(
                got, testing::Pointwise(testing::DoubleNear(2e-3),
                                        Colour{0.5, 100, 5.0 + std::max(frame - 1, 0),
                                               std::array{-1 / 6.0, 1 / 6.0, -7 / 18.0}[frame]}));
        }
    }
    const FrameCamera camera{.projection = usual_camera().projection, .jitter = {0.25F, -0.5F}};
    const glm::vec3 centre = glm::project({0, 0, -3}, glm::mat4(1),
                                          glm::make_mat4(jittered_projection(camera, size).data()),
                                          glm::vec4(0, 0, 24, 10));
    EXPECT_NEAR(centre.x, 12.25, 1e-5);
    EXPECT_NEAR(centre.y, 4.5, 1e-5);
}

TEST(Inputs, OnlyLayersThatAreBoundAreLentAndEachHasItsAttachment) {
    Pipeline& pipeline = showing_layer(
        {}, "mask", {.inputs = {{"albedo", {}}, {"mask", {Format::rgba8}}, {"normal", {}}}});
    const Canvas canvas = pipeline.begin(size);
    ASSERT_EQ(canvas.inputs.size(), 1U);
    EXPECT_EQ(canvas.inputs[0].attachment, 5);
    glClearNamedFramebufferfv(canvas.framebuffer, GL_COLOR, 5,
                              std::array{0.2F, 0.4F, 0.6F, 1.0F}.data());
    // Data is not decoded.
    EXPECT_NEAR(at(image_of(pipeline.end()), 2, 2)[1], 0.4, 1e-6);
}

TEST(Inputs, UnderGlTheCallersOwnTexturesAreReadWhereTheyAre) {
    Pipeline& pipeline = showing_layer({"gl"}, "mask", {.inputs = {{"mask", {}}}});
    const gl::Texture frame = texture_of(GL_R11F_G11F_B10F, size);
    for (const auto& [format, copied] : {std::pair{GL_RG16F, false}, {GL_RGBA32F, true}}) {
        const gl::Texture mask = texture_of(format, size, {1e6F, -2});
        pipeline.set_input("mask", mask.get());
        const Result result = pipeline.process(frame.get());
        EXPECT_EQ(result.input, frame.get());
        EXPECT_EQ(result.inputs[0].texture != mask.get(), copied);
        EXPECT_EQ(at(image_of(result), 23, 9), (Colour{65504, -2, 0, copied ? 0.0 : 1.0}));
    }
    pipeline.set_input("mask", 0);
}

TEST(Inputs, HostMemoryMayHaveAnyStride) {
    const Image wide = random_image({size.width + 3, size.height}, Format::rgba32f, 1);
    const Image mask = random_image({size.width + 1, size.height}, Format::r32f, 2);
    for (const Mode& mode : backend_modes()) {
        const auto top_first = [](ImageDescription format) {
            format.top_row_first = true;
            return format;
        };
        Pipeline host({.effects = {{"masked"}},
                       .mode = {mode.backend},
                       .format = top_first(wide.format),
                       .out_format = top_first(wide.format),
                       .use_gl = false,
                       .inputs = {{"mask", {top_first(mask.format)}}},
                       .sources = {{"masked",
                                    "#bind layer src\n#bind layer mask float\n#bind layer "
                                    "!&dst\n@KERNEL { @dst.set(@src * @mask + @iy); }"}}});
        Image out = make_image({size.width + 2, size.height}, wide.format,
                               [](int, int) { return Colour{-1}; });
        const auto process = [&](std::size_t stride) {
            host.process(HostRows<const void>{wide.pixels.data(), stride},
                         HostRows<void>{out.pixels.data(), 16 * 26}, size);
        };
        EXPECT_THAT(error_of([&] { process(16 * 27); }), HasSubstr("binds mask"));
        host.set_input("mask", {mask.pixels.data(), 4 * 25});
        EXPECT_THAT(error_of([&] { process(16 * 23); }), HasSubstr("the stride is 368 bytes"));
        process(16 * 27);
        EXPECT_NEAR(at(out, 23, 2)[0], at(wide, 23, 2)[0] * at(mask, 23, 2)[0] + 7, 1e-5)
            << mode.name();
        EXPECT_EQ(at(out, 24, 2)[0], -1);
    }
}

TEST(Inputs, AResultIsEncodedOnceInAnyFramebufferOrTexture) {
    const Image grey = make_image(size, Format::rgba16f,
                                  [](int x, int) { return Colour{x < 12 ? 0.12 : 1, 0, 0, 0.5}; });
    for (const Format out : {Format::rgba8, Format::rgba16f}) {
        Pipeline& pipeline = pipeline_with({.out_format = out});
        for (const auto& [format, wanted] : {std::pair{GL_RGBA8, 97 / 255.0},
                                             {GL_SRGB8_ALPHA8, 97 / 255.0},
                                             {GL_RGB10_A2, 97 / 255.0},
                                             {GL_RGBA32F, 0.12}}) {
            const gl::Texture copy = texture_of(format, size);
            const gl::Texture screen = texture_of(format, {60, 30});
            const gl::Framebuffer framebuffer = gl::make_framebuffer(std::array{screen.get()});
            const std::array<GLenum, 6> hostile{GL_FRAMEBUFFER_SRGB, GL_BLEND,
                                                GL_SCISSOR_TEST,     GL_CULL_FACE,
                                                GL_DEPTH_TEST,       GL_RASTERIZER_DISCARD};
            for (const GLenum name : hostile) glEnable(name);
            glBlendFunc(GL_ZERO, GL_ZERO);
            glScissor(0, 0, 0, 0);
            glCullFace(GL_FRONT_AND_BACK);
            glColorMask(GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
            const std::vector<GLint> before = gl_state();
            pipeline.set_output(copy.get());
            run(pipeline, grey);
            pipeline.set_output(0);
            pipeline.present(framebuffer.get(), {4, 2, {48, 20}});
            EXPECT_EQ(gl_state(), before);
            for (const GLenum name : hostile) glDisable(name);
            glCullFace(GL_BACK);
            glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

            EXPECT_NEAR(at(gl::read_image(copy.get(), Format::rgba32f, size), 11, 9)[0], wanted,
                        2e-3)
                << format;
            const Image shown = gl::read_image(screen.get(), Format::rgba32f, {60, 30});
            EXPECT_NEAR(at(shown, 4, 2)[0], wanted, 2e-3) << format;
            EXPECT_NEAR(at(shown, 51, 21)[0], 1, 1e-3);
            EXPECT_EQ(at(shown, 52, 21)[0] + at(shown, 4, 1)[0], 0);
        }
    }
}

TEST(Inputs, WrongUseIsAnErrorAndThePipelineGoesOn) {
    for (const Mode& mode : backend_modes()) {
        Pipeline pipeline({.effects = {{"depth"}},
                           .mode = mode,
                           .has_depth = true,
                           .out_format = Format::rgba32f,
                           .sources = {{"depth", showing("depth")}}});
        const auto refuses = [&](std::string_view cause, const std::function<void()>& work) {
            EXPECT_THAT(error_of(work), HasSubstr(cause));
        };
        const gl::Texture frame = texture_of(GL_RGBA8, size);
        const gl::Texture hardware = texture_of(GL_DEPTH_COMPONENT24, size);
        refuses("no result to present", [&] { pipeline.present(0); });
        refuses("only with the camera", [&] { pipeline.process(frame.get(), {}, hardware.get()); });
        refuses("pass a depth texture", [&] { pipeline.process(frame.get()); });
        refuses("did you mean 'depth'", [&] { pipeline.set_input("dept", frame.get()); });
        refuses("has no inverse", [&] { pipeline.set_camera({.projection = {}}); });
        refuses("transposed", [&] {
            pipeline.set_camera({.projection = numbers_of(
                                     glm::transpose(glm::perspective(1.0F, 1.0F, 0.1F, 9.0F)))});
        });
        gl::Texture small = texture_of(GL_R32F, {5, 5});
        pipeline.set_input("depth", small.get());
        refuses("is 5x5, and must be 24x10",
                [&] { run(pipeline, Image::zeroed(size, Format::rgba16f)); });
        const gl::Texture linear = texture_of(GL_R32F, size, {3});
        pipeline.set_output(small.get());
        refuses("the output: texture", [&] { pipeline.process(frame.get(), {}, linear.get()); });
        pipeline.set_output(0);
        small = {};
        refuses("is not a texture", [&] { pipeline.process(frame.get()); });
        EXPECT_EQ(at(image_of(pipeline.process(frame.get(), {}, linear.get())), 0, 0)[0], 3);
        refuses("not a framebuffer", [&] { pipeline.present(4321); });
        EXPECT_EQ(glGetError(), GL_NO_ERROR);
    }
}

TEST(Inputs, TheScenesOwnLayersAgreeWithItsCameraAndShowItsDeformers) {
    working_modes();
    const auto layer_of = [](std::string_view layer, bool derived, const Chain& deformers) {
        const scene::LoadedPreset loaded =
            scene::load({.scene = "grid",
                         .camera = Camera{.pitch = 40, .distance = 6, .orbit = 30},
                         .grid = Size{40, 40},
                         .deformers = deformers});
        Settings settings = loaded.settings({.out_format = Format::rgba32f});
        settings.effects = {{define("#bind parm jitter float2 name=camera:jitter\n" +
                                    fmt::format("#bind layer {0}\n#bind layer !&dst\n@KERNEL {{ "
                                                "@dst.set((float4)(@{0}.xyz, @jitter.x)); }}",
                                                layer))}};
        if (derived) settings.inputs = {};
        Pipeline& pipeline = pipeline_with(settings);
        Result result;
        for (int frame = 0; frame < 2; ++frame) {
            const FrameTime time{0.1 * frame, 0.1, frame};
            const Canvas canvas = pipeline.begin({160, 90}, time);
            EXPECT_NE(canvas.jitter[1], 0);
            pipeline.set_camera(loaded.draw(canvas, time).value());
            result = pipeline.end();
        }
        return image_of(result);
    };
    const auto gap = [&](std::string_view layer, const Chain& deformers) {
        const std::array both{layer_of(layer, false, deformers), layer_of(layer, true, deformers)};
        EXPECT_GT(std::abs(at(both[0], 60, 10)[0]) + std::abs(at(both[0], 60, 10)[1]), 0.3);
        double most = 0;
        for (int i = 0; i < 80 * 40 * 2; ++i) {
            const auto [x, y, c] = std::array{40 + i % 80, 5 + i / 80 % 40, i / 3200};
            most = std::max(most, std::abs(at(both[0], x, y)[c] - at(both[1], x, y)[c]));
        }
        return most;
    };
    EXPECT_LT(gap("normal", {}), 0.02);
    EXPECT_LT(gap("motion", {}), 0.02);
    EXPECT_GT(gap("motion", {{"ripple"}}), 0.2);
}

TEST(Inputs, ARehearsalIsNotTheFrameBeforeTheFirst) {
    working_modes();
    const auto first_motion = [](bool rehearsed) {
        const scene::LoadedPreset loaded = scene::load(
            {.scene = "grid",
             .camera = Camera{.pitch = 40, .distance = 6, .orbit = 30},
             .grid = Size{8, 8},
             .effects = Chain{{define(
                 "#bind layer motion\n#bind layer !&dst\n@KERNEL { @dst.set(@motion); }")}}});
        if (rehearsed) loaded.scene->rehearse(Format::rgba16f);
        Pipeline& pipeline = pipeline_with(loaded.settings({.out_format = Format::rgba32f}));
        const FrameTime time{0.1, 0.1, 1};
        pipeline.set_camera(loaded.draw(pipeline.begin({64, 36}, time), time).value());
        return image_of(pipeline.end());
    };
    const Image plain = first_motion(false);
    EXPECT_GT(std::abs(at(plain, 32, 6)[0]), 0.1);
    EXPECT_EQ(first_motion(true).pixels, plain.pixels);
}

}  // namespace
}  // namespace baton::test
