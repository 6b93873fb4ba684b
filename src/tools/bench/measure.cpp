#include "tools/bench/measure.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/timing.hpp"
#include "device/backends.hpp"

namespace baton::bench {

void settle(Row& row, const std::function<Timing()>& timer) {
    row.median = 0;
    for (int round = 0; round < 3 && row.median < 5; ++round) {
        row.spread = timer();
        row.median = row.spread.median;
        row.p99 = row.spread.high;
    }
}

void measure(Row& row, const std::function<void(int)>& step, const std::function<void()>& finish) {
    settle(row, [&] { return baton::measure(step, finish); });
}

Image random_image(Size size, Format format, unsigned seed) {
    Image image = Image::zeroed(size, format);
    std::uint64_t state = seed;
    for (std::size_t at = 0; at < image.pixels.size(); at += 4) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        auto word = static_cast<std::uint32_t>(state >> 32U);
        // Random mantissas, with exponents spread evenly.
        if (format == Format::rgba16f)
            word = (0x2400 + (word & 0xffffU) % 0x2800) | (0x2400 + (word >> 16U) % 0x2800) << 16U;
        if (format == Format::rgba32f) word = 0x3c800000 + word % 0x5000000;
        std::memcpy(&image.pixels[at], &word, sizeof word);
    }
    return image;
}

void expect_close(const Image& got, const Image& wanted, double tolerance, std::string_view what) {
    // A stride that shares no factor with usual widths reaches every row and column.
    for (std::size_t i = 0; i < got.size.area(); i += 13) {
        const Pixel a = stored_pixel(got, i);
        const Pixel b = stored_pixel(wanted, i);
        for (std::size_t c = 0; c < 4; ++c) {
            if (std::abs(a[c] - b[c]) <=
                tolerance * std::max({1.0F, std::abs(a[c]), std::abs(b[c])}))
                continue;
            throw WrongResult(fmt::format("pixel {} is {}, and {} gives {}", i, a[c], what, b[c]));
        }
    }
}

void or_skip(const Setup& setup, Row row, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        row.skipped = error.message(setup.hint_wording);
        row.wrong = dynamic_cast<const WrongResult*>(&error) != nullptr;
        setup.report(row);
    }
}

void attempt(const Setup& setup, Row row, const std::function<void(Row&)>& work) {
    or_skip(setup, row, [&] {
        work(row);
        setup.report(row);
    });
}

void compile_ahead(const std::function<void()>& start) {
    try {
        start();
    } catch (const Error&) {
        return;
    }
}

void DeviceChain::configure(const Settings& wanted) {
    const runtime::Build build = make_build(wanted, tools);
    executor.adopt(executor.jobs_for(build), build);
    settings = wanted;
}

void time_each_kernel(Row& row, DeviceChain& chain, const std::function<void(int)>& step) {
    if (chain.executor.effects().plan().launches.size() < 2) return;
    Settings settings = chain.settings;
    settings.time_kernels = true;
    chain.configure(settings);
    for (int i = 0; i < 8; ++i) step(i);
    chain.executor.device().finish();
    Timings timings;
    chain.executor.collect(timings);
    for (const Timings::Kernel& kernel : timings.kernels)
        row.figures[kernel.stages] = kernel.milliseconds;
    settings.time_kernels = false;
    chain.configure(settings);
}

std::vector<std::string> backends_of(const Setup& setup) {
    std::vector<std::string> names;
    for (const auto& backend : backends::all()) {
        if (runtime::is_open_choice(setup.mode.backend) || setup.mode.backend == backend->name())
            names.emplace_back(backend->name());
    }
    return names;
}

std::vector<std::string> interop_backends_of(const Setup& setup) {
    std::vector<std::string> names = backends_of(setup);
    for (const auto& backend : backends::all()) {
        if (std::ranges::any_of(backend->routes(), &interop::RouteSpec::in_gl))
            std::erase(names, backend->name());
    }
    return names;
}

}  // namespace baton::bench
