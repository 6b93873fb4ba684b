// Kernels alone, on images that stay on the device: textures under gl, and else linear buffers.
#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "core/format.hpp"
#include "tools/bench/by_hand.hpp"
#include "tools/bench/measure.hpp"
#include "tools/bench/npp.hpp"

namespace baton::bench {
namespace {

using compute::Memory;

constexpr std::string_view five_name = "exposure grade tonemap vignette dither";

/// Every result is checked against this schedule.
const Schedule plainest{.fuse = false, .tiles = false};

/// A native step that does nothing, for each back end.
std::map<std::string, std::string> empty_step() {
    const std::string lines =
        "#bind layer &src format=rgba16f\n#launch nothing(src) grid=1 block=1\n";
    return {
        {"nothing.cu", lines + "__global__ void nothing(void*) {}"},
        {"nothing.cl", lines + "__kernel void nothing(__global void* frame) {}"},
        {"nothing.comp",
         lines + "layout(local_size_x = 1) in; buffer Frame { uint src[]; }; void nothing() {}"}};
}

struct Work {
    enum class Peers { none, copy, grayscale, textbook, blur };
    struct Variant {
        std::string name;
        Schedule schedule;
        bool moves = false;                ///< The first step's radius, as under a slider.
        std::vector<std::string> steps{};  ///< Others that give the same picture.
    };

    std::string name;
    Format in;
    Format out;
    std::vector<std::string> steps;
    Peers peers = Peers::none;
    std::vector<Variant> variants{{"", {}}};

    /// Such a step takes buffers under gl too.
    [[nodiscard]] bool has_native_step() const {
        return std::ranges::any_of(variants,
                                   [](const Variant& each) { return !each.steps.empty(); });
    }
};

std::vector<Work> works() {
    using enum Format;
    using enum Work::Peers;
    const std::vector<Work::Variant> radii{
        {"", {.bake_radius = true}}, {", radius moving", {}, true}, {", radius at rest", {}}};
    return {{"grayscale, rgba8",
             rgba8,
             rgba8,
             {"grayscale"},
             grayscale,
             {{", tiled", {.tiles = true}}, {", direct", {.tiles = false}}}},
            {"textbook grayscale, rgba8",
             rgba8,
             rgba8,
             {"grayscale"},
             textbook,
             {{", as a step", {}, false, {"tiled_grayscale"}}}},
            {"exposure tonemap, through memory",
             rgba16f,
             rgba8,
             {"exposure:stops=0.5", "tonemap"},
             none,
             {{", unfused", {.fuse = false}},
              {", with an empty native step",
               {},
               false,
               {"exposure:stops=0.5", "nothing.cu", "tonemap"}}}},
            {"15-tap blur, rgba8", rgba8, rgba8, {"blur:radius=7"}, blur, radii},
            {"15-tap blur, rgba32f", rgba32f, rgba32f, {"blur:radius=7"}, blur, radii},
            {std::string(five_name),
             rgba16f,
             rgba8,
             {"exposure:stops=0.5", "grade:contrast=1.1:saturation=1.2", "tonemap", "vignette",
              "dither"},
             copy,
             {{"", {}}, {", unfused", {.fuse = false}}}},
            {"auto_exposure bloom tonemap vignette grain dither",
             rgba16f,
             rgba8,
             {"auto_exposure", "bloom", "tonemap", "vignette", "grain", "dither"}}};
}

/// One back end, and enough sets of buffers that no cache holds the next one.
class Bench {
public:
    Bench(const Setup& setup, const std::string& backend, bool textures)
        : setup_(setup),
          backend_(backend),
          chain_({.mode = {backend},
                  .device = setup.device,
                  .use_gl = textures,
                  .sources = empty_step()}),
          device_(chain_.executor.device()) {}

    [[nodiscard]] bool takes(const Work& work) const {
        return backend_ != "gl" || chain_.settings.use_gl != work.has_native_step();
    }
    void compile_ahead(const Work& work) {
        for (const Work::Variant& variant : work.variants)
            chain_.compile_ahead(settings_for(work, variant));
        chain_.compile_ahead(settings_for(work, {"", plainest}));
    }
    void wait_for_builds() const { chain_.tools.compiler.wait(); }

    /// Times baton and the peers on this back end. Returns baton's picture.
    Image run(const Work& work) {
        use(work.in, work.out);
        if (work.peers == Work::Peers::copy || work.peers == Work::Peers::grayscale)
            copy(work.name);
        Image result;
        for (const Work::Variant& variant : work.variants) result = chain(work, variant);
        if (work.peers == Work::Peers::textbook) textbook(work.name, result);
        if (work.peers == Work::Peers::grayscale || work.peers == Work::Peers::blur)
            npp(work.name, work.peers == Work::Peers::blur);
        return result;
    }

    [[nodiscard]] const std::string& backend() const { return backend_; }

private:
    [[nodiscard]] Settings settings_for(const Work& work, const Work::Variant& variant) const {
        Settings settings = chain_.settings;
        settings.effects = parse_chain(variant.steps.empty() ? work.steps : variant.steps);
        settings.format = work.in;
        settings.out_format = work.out;
        settings.schedule = variant.schedule;
        return settings;
    }

    void use(Format in, Format out) {
        if (!sets_.empty() && formats_ == std::array{in, out}) return;
        formats_ = {in, out};
        sets_.clear();
        const Image picture = random_image(setup_.size, in, 1);
        for (int i = 0; i < (device_.info().cpu ? 2 : 6); ++i)
            sets_.push_back({chain_.upload(picture), chain_.allocate(out, setup_.size)});
    }

    /// Times `work(in, out)`, and returns what it wrote.
    Image time(Row& row, const std::function<void(Memory, Memory)>& work) {
        runtime::upload_image(device_, sets_[0][1]->memory(),
                              Image::zeroed(setup_.size, formats_[1]));
        measure(
            row,
            [&](int i) {
                work(sets_[i % sets_.size()][0]->memory(), sets_[i % sets_.size()][1]->memory());
            },
            [&] { device_.finish(); });
        return chain_.download(*sets_[0][1], formats_[1], setup_.size);
    }

    void peer(const std::string& work, const std::string& name,
              const std::function<void(Row&)>& run) {
        attempt(setup_, {"kernels", work, backend_ + ", " + name}, run);
    }

    /// A copy that reads and writes as many bytes as one pass from the input to the output.
    void copy(const std::string& work) {
        peer(work, "device copy", [&](Row& row) {
            const std::size_t bytes =
                setup_.size.area() * (bytes_per_pixel(formats_[0]) + bytes_per_pixel(formats_[1])) /
                2;
            std::array<std::unique_ptr<compute::Buffer>, 6> buffers;
            for (auto& buffer : buffers) buffer = device_.allocate(bytes);
            measure(
                row,
                [&](int i) {
                    device_.copy(buffers.at(i % 3)->memory(), buffers.at(3 + i % 3)->memory(),
                                 bytes);
                },
                [&] { device_.finish(); });
        });
    }

    /// Runs frames until the kernels for the radius have come. Returns the longest that one took.
    double rest(const std::function<void(Memory, Memory)>& step) {
        double longest = 0;
        step(sets_[0][0]->memory(), sets_[0][1]->memory());
        device_.finish();
        for (const Stopwatch total; !chain_.executor.specialiser().is_exact();) {
            if (total.elapsed() > 30000) driver_failure("no kernels came for the radius");
            const Stopwatch frame;
            step(sets_[0][0]->memory(), sets_[0][1]->memory());
            device_.finish();
            longest = std::max(longest, frame.elapsed());
        }
        return longest;
    }

    void move_radius(double radius) {
        runtime::Job& job = chain_.executor.effects();
        job.set_value(0, job.steps()[0].effect->find("radius"), {radius});
    }

    Image chain(const Work& work, const Work::Variant& variant) {
        Image result;
        attempt(setup_, {"kernels", work.name, backend_ + variant.name}, [&](Row& row) {
            chain_.configure(settings_for(work, variant));
            const auto step = [&](Memory in, Memory out) {
                chain_.run({.frame = in, .result = out}, setup_.size);
            };
            if (work.peers == Work::Peers::blur && !variant.schedule.bake_radius && !variant.moves)
                row.figures["longest_frame_ms"] = rest(step);
            if (variant.moves) {
                // A slider's first move starts the build of kernels for a bound on the radius.
                for (const double radius : {7, 8, 7}) {
                    move_radius(radius);
                    step(sets_[0][0]->memory(), sets_[0][1]->memory());
                    chain_.executor.specialiser().wait();
                }
            }
            Stopwatch moved;
            result = time(row, [&](Memory in, Memory out) {
                if (variant.moves && moved.elapsed() > 100) {
                    move_radius(8);
                    step(in, out);
                    move_radius(7);
                    moved.lap();
                }
                step(in, out);
            });
            row.figures["launches"] =
                static_cast<double>(chain_.executor.effects().running_plan().launches.size());
            if (work.peers != Work::Peers::blur)
                time_each_kernel(row, chain_, [&](int i) {
                    step(sets_[i % sets_.size()][0]->memory(),
                         sets_[i % sets_.size()][1]->memory());
                });

            chain_.configure(settings_for(work, {"", plainest}));
            chain_.run({.frame = sets_[0][0]->memory(), .result = sets_[1][1]->memory()},
                       setup_.size);
            const Image plain = chain_.download(*sets_[1][1], formats_[1], setup_.size);
            expect_close(result, plain, formats_[1] == Format::rgba8 ? 3.1 / 255 : 1e-4,
                         "the unfused chain");
        });
        return result;
    }

    /// The kernel of `tiled_grayscale`, launched with no chain around it.
    void textbook(const std::string& work, const Image& wanted) {
        peer(work, "textbook kernel", [&](Row& row) {
            const auto effect = chain_.tools.library.load("@tiled_grayscale");
            const auto program =
                device_.build(runtime::source_of({effect, &effect->under(backend_)}));
            const double width = setup_.size.width;
            const double height = setup_.size.height;
            compute::NativeLaunch launch{
                .program = program.get(),
                .arguments = {{}, {}, {{}, {width}}, {{}, {height}}, {{}, {1}}},
                .shape = {.covered = setup_.size, .block = {16, 16}}};
            if (device_.info().gl) launch.arguments = {{}, {}, {{}, {width, height}}, {{}, {1}}};
            const Image got = time(row, [&](Memory in, Memory out) {
                launch.arguments[0].memory = in;
                launch.arguments[1].memory = out;
                device_.launch_native(launch);
            });
            if (!wanted.pixels.empty()) expect_close(got, wanted, 1.1 / 255, "baton");
        });
    }

    /// NPP's weights and encoding are its own, so its result is checked only for its mean.
    void npp(const std::string& work, bool blur) {
        if (backend_ != "cuda") return;
        peer(work, "NPP", [&](Row& row) {
            const Npp library(device_);
            const Image got = time(row, [&](Memory in, Memory out) {
                blur ? library.gaussian(in.handle, out.handle, setup_.size, formats_[0])
                     : library.grayscale(in.handle, out.handle, setup_.size);
            });
            const Image source = random_image(setup_.size, formats_[0], 1);
            std::array<double, 2> sums{};
            for (std::size_t i = 0; i < got.size.area(); i += 13)
                sums = {sums[0] + stored_pixel(got, i)[1], sums[1] + stored_pixel(source, i)[1]};
            if (std::abs(sums[0] / sums[1] - 1) > 0.03)
                throw WrongResult(fmt::format("the mean changed"));
        });
    }

    const Setup& setup_;
    std::string backend_;
    DeviceChain chain_;
    compute::Device& device_;
    std::array<Format, 2> formats_{};
    std::vector<std::array<std::unique_ptr<compute::Buffer>, 2>> sets_;
};

void time_glsl(Row& row, Size size, const Image& wanted) {
    const ByHand chain(size);
    const Image picture = random_image(size, Format::rgba16f, 1);
    std::vector<std::array<gl::Texture, 2>> sets(4);
    for (auto& set : sets) set = {gl::make_texture(picture), gl::make_texture(Format::rgba8, size)};
    measure(
        row,
        [&](int i) { chain.grade(sets[i % sets.size()][0].get(), sets[i % sets.size()][1].get()); },
        glFinish);
    if (!wanted.pixels.empty())
        expect_close(gl::read_image(sets[0][1].get(), Format::rgba8, size), wanted, 3.1 / 255,
                     "baton");
}

}  // namespace

void time_kernels(const Setup& setup) {
    std::list<Bench> benches;
    for (const std::string& backend : backends_of(setup)) {
        or_skip(setup, {"kernels", "all", backend}, [&] {
            if (backend == "gl") benches.emplace_back(setup, backend, true);
            benches.emplace_back(setup, backend, false);
        });
    }
    for (Bench& bench : benches) {
        for (const Work& work : works())
            if (bench.takes(work)) bench.compile_ahead(work);
    }
    for (const Bench& bench : benches) bench.wait_for_builds();
    Image graded;
    for (; !benches.empty(); benches.pop_front()) {
        for (const Work& work : works()) {
            if (!benches.front().takes(work)) continue;
            or_skip(setup, {"kernels", work.name, benches.front().backend()}, [&] {
                Image result = benches.front().run(work);
                if (work.name == five_name) graded = std::move(result);
            });
        }
    }
    attempt(setup, {"kernels", std::string(five_name), "GLSL compute"},
            [&](Row& row) { time_glsl(row, setup.size, graded); });
}

}  // namespace baton::bench
