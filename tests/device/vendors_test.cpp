// Every built-in and look on a driver that may draw no pixel, as tests/scripts/radeonsi.sh has it.
// A Pipeline would refuse such a driver, so the jobs are run directly.
#include "compiler/effect/resolve.hpp"
#include "core/embedded.hpp"
#include "core/format.hpp"
#include "demo/scene/loaded_preset.hpp"
#include "device/backends.hpp"
#include "runtime/exec/build.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Vendors : public testing::Test {
protected:
    using Kind = effect::Library::Kind;
    static constexpr Size size{1920, 1080};

    void SetUp() override {
        if (std::getenv("BATON_TEST_VENDOR") == nullptr)
            GTEST_SKIP() << "tests/scripts/radeonsi.sh runs it";
        context = gl::make_egl_context();
        device = runtime::Modes(backends::all(), gl::attach(), compiler)
                     .open({"gl", "none", "barrier"}, "")
                     .device;
        ASSERT_THAT(device->info().name, HasSubstr(std::getenv("BATON_TEST_VENDOR")));
    }

    void run_effects(const Settings& settings, int widest_radius = limits::radius) {
        const runtime::Steps steps = effect::resolve(library, settings.effects, Kind::effects);
        if (!runtime::reason_against(steps, "gl").empty()) return;
        plan::PixelRequest request = runtime::pixel_request(settings, steps, target(), true, "gl");
        request.widest_radius = widest_radius;
        runtime::Job job(compiler.compile(device, request).get(), steps, settings.layers, nullptr);
        std::vector<std::unique_ptr<compute::Buffer>> images;
        const auto image = [&](Format format, Size of) {
            return images.emplace_back(device->allocate_texture(format, of, Texture::plain))
                ->memory();
        };
        std::vector<compute::Memory> inputs;
        for (const plan::Resource& input : job.plan().inputs())
            inputs.push_back(image(input.format, size));
        job.resize(size);
        launch(job, {.frame = image(settings.format, size),
                     .inputs = inputs,
                     .result = image(settings.out_format, job.result_size(size))});
    }

    void run_deformers(const Settings& settings) {
        for (const Step& step : settings.deformers) {
            const runtime::Steps own = effect::resolve(library, {step}, Kind::deformers);
            const auto mesh = own[0].effect->points_on_gpu > 0 ? nullptr : settings.mesh;
            const runtime::Steps steps = mesh ? runtime::mesh_steps(own, *mesh, library) : own;
            const auto request = runtime::point_request(settings, steps, target(), mesh.get());
            runtime::Job job(compiler.compile(device, request).get(), steps, {}, mesh);
            const int points = mesh ? static_cast<int>(mesh->point_count()) : 1000;
            const auto vertices = device->allocate(std::size_t{36} * points);
            job.resize({points, 1});
            launch(job, {.result = vertices->memory()});
        }
    }

    void launch(runtime::Job& job, const runtime::Ports& ports) {
        job.run(ports, {}, nullptr);
        device->settle();
        EXPECT_EQ(glGetError(), GL_NO_ERROR);
    }

    [[nodiscard]] plan::Target target() const { return runtime::target_of(device->info()); }
    /// Among the driver's reports, it says what the next ones are about.
    static void announce(std::string_view name) { fmt::print(stderr, "compiling {}\n", name); }

    std::unique_ptr<gl::Context> context;
    runtime::Compiler compiler;
    runtime::DevicePtr device;
    effect::Library library;
};

TEST_F(Vendors, EveryBuiltInAndLookCompilesAndLaunchesWithNoGlError) {
    for (const std::string& name : library.names(Kind::effects)) {
        announce(name);
        run_effects({.effects = parse_chain({name}), .inputs = renderer_inputs()});
    }
    // The kernels of a radius at rest, and of one that moves.
    for (const Format format : {Format::rgba8, Format::rgba32f}) {
        for (const bool rests : {true, false}) {
            announce(fmt::format("blur,{},{}", name_of(format), rests ? "resting" : "moving"));
            run_effects({.effects = parse_chain({rests ? "blur:radius=12" : "blur"}),
                         .format = format,
                         .out_format = format,
                         .schedule = {.bake_radius = rests}},
                        8);
        }
    }
    const auto grid = scene::load({.scene = "grid"}).settings({}).mesh;
    for (const std::string& name : library.names(Kind::deformers)) {
        announce(name);
        run_deformers({.deformers = parse_chain({name}), .mesh = grid});
    }
    for (const std::string& name : embedded_names("media")) {
        if (name == "glare") continue;  // Its plug-in has no code for GL.
        announce(name);
        const Settings settings = scene::load(load_preset(name)).settings({});
        run_effects(settings);
        run_deformers(settings);
    }
}

}  // namespace
}  // namespace baton::test
