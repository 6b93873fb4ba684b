// What the suites share: the timing loop, random pictures and comparison.
#pragma once

#include "baton/measure.hpp"
#include "device/backends.hpp"
#include "runtime/exec/device_image.hpp"
#include "runtime/exec/executor.hpp"
#include "tools/bench/bench.hpp"

namespace baton::bench {

/// Thrown where a kernel's result is not what it should be.
class WrongResult : public Error {
public:
    explicit WrongResult(const std::string& what) : Error(Kind::driver, "WRONG RESULT: " + what) {}
};

/// Sets the row's median and p99 from `timer`. Clocks and drivers take a while to settle, so it is
/// called three times, and the last counts; work that takes over 5 ms has settled after the first.
void settle(Row& row, const std::function<Timing()>& timer);
/// `settle` with `baton::measure`.
void measure(Row& row, const std::function<void(int)>& step, const std::function<void()>& finish);

/// Float formats get light from 1/64 to 16.
Image random_image(Size size, Format format, unsigned seed);
/// Throws unless the stored values differ by at most `tolerance`, relative to the larger of them
/// and 1.
void expect_close(const Image& got, const Image& wanted, double tolerance, std::string_view what);
/// Runs `work`, which fills the row, and reports the row; as skipped, with the reason, if it
/// throws.
void attempt(const Setup& setup, Row row, const std::function<void(Row&)>& work);
/// Runs `work`, which reports its own rows. If it throws, `row` is reported as skipped.
void or_skip(const Setup& setup, Row row, const std::function<void()>& work);
/// Starts to compile, so that configuring with these settings later is quick. What fails here fails
/// again when it is used.
void compile_ahead(const std::function<void()>& start);

/// A chain that runs on images which stay on the device, with no host around it. They are textures
/// under `Settings::use_gl`, which only the gl back end may have, and else buffers.
class DeviceChain {
public:
    explicit DeviceChain(const Settings& first) : tools(first, backends::all()) {
        configure(first);
    }
    void configure(const Settings& wanted);
    void run(const runtime::Ports& ports, Size size) {
        executor.resize(size);
        executor.run(ports, {});
    }
    void compile_ahead(const Settings& wanted) {
        bench::compile_ahead([&] { make_build(wanted, tools); });
    }

    [[nodiscard]] std::unique_ptr<compute::Buffer> allocate(Format format, Size size) const {
        return runtime::allocate_image(executor.device(), format, size,
                                       settings.use_gl ? Texture::fetched : Texture::none);
    }
    [[nodiscard]] std::unique_ptr<compute::Buffer> upload(const Image& image) const {
        auto room = allocate(image.format, image.size);
        runtime::upload_image(executor.device(), room->memory(), image);
        return room;
    }
    [[nodiscard]] Image download(const compute::Buffer& image, Format format, Size size) const {
        return runtime::download_image(executor.device(), image.memory(), format, size);
    }

    runtime::Tools tools;
    runtime::Executor executor{tools};
    Settings settings;
};

/// Gives each kernel's own time as a figure, if the chain has several.
void time_each_kernel(Row& row, DeviceChain& chain, const std::function<void(int)>& step);

/// The back ends that the setup allows, and those of them that have frames handed over.
std::vector<std::string> backends_of(const Setup& setup);
std::vector<std::string> interop_backends_of(const Setup& setup);

}  // namespace baton::bench
