// Deformers, read back from the vertex buffer that GL would draw.
#include "demo/scene/scene.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

constexpr int grid_side = 200;
using Floats = std::vector<float>;

std::shared_ptr<const Mesh> grid() {
    static const auto mesh = std::make_shared<const Mesh>(scene::make_grid({grid_side, grid_side}));
    return mesh;
}

Floats vertices(Pipeline& pipeline, FrameTime time) {
    const Geometry geometry = pipeline.begin({4, 4}, time).geometry[0];
    Floats values = gl::read_floats(geometry.buffer, 0, 9 * geometry.points);
    pipeline.end();
    return values;
}

std::vector<double> rippled(double seconds) {
    std::vector<double> p = grid()->attributes.at("P").values;
    for (std::size_t i = 0; i < p.size(); i += 3)
        p[i + 1] = 0.1 * std::sin(4 * std::hypot(p[i], p[i + 2]) - 2 * seconds);
    return p;
}

std::vector<double> smoothed(const std::vector<double>& p) {
    std::vector<double> next(p.size());
    for (int i = 0; i < grid_side * grid_side * 3; ++i) {
        const int x = i / 3 % grid_side;
        const int z = i / 3 / grid_side;
        int count = 0;
        for (const auto& [exists, offset] : {std::pair{x > 0, -3},
                                             {x < grid_side - 1, 3},
                                             {z > 0, -3 * grid_side},
                                             {z < grid_side - 1, 3 * grid_side}}) {
            next[i] += exists ? p[i + offset] : 0;
            count += exists ? 1 : 0;
        }
        next[i] /= count;
    }
    return next;
}

double largest_error(const Floats& got, const std::vector<double>& wanted) {
    double most = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i)
        most = std::isnan(got[i]) ? INFINITY : std::max(most, std::abs(got[i] - wanted[i]));
    return most;
}

TEST(Geometry, RippleAndSmoothMatchDoublesOnEveryMode) {
    std::vector<double> smooth = rippled(0.5);
    for (int i = 0; i < 10; ++i) smooth = smoothed(smooth);
    for (const Mode& mode : working_modes()) {
        for (const int depth : {1, 3}) {
            Pipeline& pipeline = pipeline_with(
                {.deformers = {{"ripple"}}, .mesh = grid(), .mode = mode, .in_flight = depth});
            for (int n = 0; n < 5; ++n)
                EXPECT_LE(largest_error(vertices(pipeline, {0.25 * n, 0.25, n}), rippled(0.25 * n)),
                          1e-6)
                    << mode.name();
        }
        const Settings both{
            .deformers = {{"ripple"}, {"smooth"}}, .mesh = grid(), .iterations = 10, .mode = mode};
        const Floats first = vertices(pipeline_with(both), {.seconds = 0.5});
        EXPECT_LE(largest_error(first, smooth), 5e-6) << mode.name();
        EXPECT_TRUE(vertices(pipeline_with(both), {.seconds = 0.5}) == first) << mode.name();
    }
}

TEST(Geometry, ParticlesAreTheSameThroughSwitchesToEveryMode) {
    const std::vector<Mode> modes = working_modes();
    Settings settings{.deformers = parse_chain({"particles:points=500"}), .mode = modes[0]};
    const auto time = [](std::size_t n) {
        return FrameTime{0.02 * static_cast<double>(n), 0.02, static_cast<int>(n)};
    };
    std::vector<Floats> steady;
    steady.reserve(2 * modes.size());
    Pipeline& pipeline = pipeline_with(settings);
    for (std::size_t n = 0; n < 2 * modes.size(); ++n)
        steady.push_back(vertices(pipeline, time(n)));
    EXPECT_TRUE(steady[0] != steady[1]);
    pipeline.restart();
    for (std::size_t n = 0; n < steady.size(); ++n) {
        settings.mode = modes[n / 2];
        settings.in_flight = std::array{4, 4, 1, 2, 2, 3, 1}[n % 7];
        pipeline.configure(settings);
        EXPECT_LE(largest_error(vertices(pipeline, time(n)),
                                {steady[n].begin(), steady[n].begin() + 1500}),
                  2e-3)
            << n << settings.mode.name();
    }
}

TEST(Geometry, StateThatIsHeldGoesOnFromWhereItWas) {
    const std::string count = define(
        "#bind point &P float3\n#bind point &n float state val=0\n"
        "@KERNEL { @n.set(@n + 1); @P.set((float3)@n); }");
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.deformers = {{count}}, .mesh = grid(), .mode = mode});
        Floats seen;
        for (const bool holds : {false, false, true, true, true, false, false, false}) {
            pipeline.hold_state(holds);
            seen.push_back(vertices(pipeline, {}).at(3 * grid_side * grid_side - 1));
        }
        // Each frame's points were made in the frame before it.
        EXPECT_EQ(seen, (Floats{1, 2, 3, 4, 4, 4, 4, 5})) << mode.name();
    }
}

TEST(Geometry, NormalsFollowTheSurfaceAndDoublesAreKept) {
    for (const Mode& mode : backend_modes()) {
        const std::string tilt =
            define("#bind point &P float3\n@KERNEL { @P.set(@P + (float3)(0, @P.x, 0)); }");
        const Floats v =
            vertices(pipeline_with({.deformers = {{tilt}}, .mesh = grid(), .mode = mode}), {});
        EXPECT_NEAR(v[3 * (grid_side * grid_side + 777)], -M_SQRT1_2, 1e-4);
        EXPECT_NEAR(v[3 * (grid_side * grid_side + 777) + 1], M_SQRT1_2, 1e-4);

        Pipeline& pipeline = pipeline_with(
            {.deformers = {{"ripple"}}, .mesh = grid(), .precision = 64, .mode = mode});
        vertices(pipeline, {.seconds = 0.3});
        const std::vector<std::byte> bytes =
            executor_of(pipeline).producers()[0]->memory().read_attribute("P");
        EXPECT_NEAR(reinterpret_cast<const double*>(bytes.data())[3001], rippled(0.3)[3001], 1e-13);
    }
}

TEST(Geometry, AttributesAreCreatedOptionalOrRequired) {
    const std::string make = define(
        "#bind point !&height float\n#bind point ?amp float val=1\n@KERNEL { @height.set(@amp * "
        "@elemnum + @amp.bound); }");
    const std::string use = define(
        "#bind point &P fpreal3\n#bind point height float\n#bind point nb int[] "
        "name=topo:neighbours\n"
        "@KERNEL { @P.set((fpreal3)(@height.getAt(@elemnum + 1), @height.getAt(-1), "
        "@nb.comp(@nb.entries - 1))); }");
    for (const Mode& mode : backend_modes()) {
        const Floats v = vertices(
            pipeline_with(
                {.deformers = parse_chain({make + ":amp=2", use}), .mesh = grid(), .mode = mode}),
            {});
        EXPECT_EQ(Floats(v.begin() + 15, v.begin() + 18), (Floats{12, 0, grid_side + 5}));
    }
    EXPECT_THAT(error_of([&] { pipeline_with({.deformers = {{use}}, .mesh = grid()}); }),
                HasSubstr("needs the point attribute 'height'"));
}

}  // namespace
}  // namespace baton::test
