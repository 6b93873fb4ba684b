// Runs a chain of effects on each frame that OpenGL draws, with OpenCL, CUDA or GLSL.
//
//     baton::Pipeline pipeline({.effects = baton::parse_chain({"bloom", "tonemap", "dither"})});
//     const baton::Canvas canvas = pipeline.begin({width, height});
//     glBindFramebuffer(GL_FRAMEBUFFER, canvas.framebuffer);   // draw as usual
//     pipeline.end();
//     pipeline.present(0);
//
// A Pipeline belongs to the GL context that was current when it was made. Every call, and its
// destruction, needs that context current, and none changes the context's state. Calls must not
// overlap. Those that fail throw baton::Error, as does one that would use GL under another context.
// A pipeline that is destroyed under another context leaks its GL objects, and touches none there.
#pragma once

#include <functional>
#include <span>

#include "baton/camera.hpp"
#include "baton/toolchain.hpp"

namespace baton {

/// What effects see as `@Time`, `@TimeInc` and `@Frame`.
struct FrameTime {
    double seconds = 0;
    double step = 0;  ///< Seconds since the frame before, and the guess for the next one.
    int index = 0;
};

/// A GL buffer of floats that deformers wrote: every point's P, then every N, then every Cd.
struct Geometry {
    unsigned buffer = 0;
    std::size_t points = 0;
    bool cloud = false;  ///< Made by a deformer's `#points`; otherwise it is `Settings::mesh`.
};

/// The texture of one of `Settings::inputs`.
struct InputTexture {
    std::string_view name{};
    unsigned texture = 0;
    /// In the lent framebuffer: 1 for "depth", 2 for "normal", 3 for "motion", and 4 to 7 for the
    /// other inputs of the frame's size, in the order of their names. -1 if it is not attached.
    int attachment = -1;
};

inline unsigned texture_named(std::span<const InputTexture> inputs, std::string_view name) {
    for (const InputTexture& each : inputs) {
        if (each.name == name) return each.texture;
    }
    return 0;
}

/// Pixels from the bottom left.
struct PresentArea {
    int x = 0;
    int y = 0;
    Size size{};
};

/// Pixels in memory, as their `ImageDescription` says. YCbCr takes no stride.
template <class Bytes>
struct HostRows {
    Bytes* pixels = nullptr;
    std::size_t stride = 0;  ///< Bytes from one row to the next. Default: tightly packed.
};

/// A frame in the host's memory or in CUDA's.
struct MemoryFrame {
    HostRows<const void> in{};
    HostRows<void> out{};  ///< Null with `Settings::from_memory`.
    Size size{};
    /// These two and the inputs are device pointers, tightly packed and aligned to a pixel of four
    /// channels, or else to a channel. The work is queued in order on `stream`, and not waited for.
    bool cuda = false;
    void* stream = nullptr;  ///< A cudaStream_t.
};

/// GL objects that the pipeline lends from `begin` until `end`. Their contents start undefined.
struct Canvas {
    Size size{};
    unsigned framebuffer = 0;  ///< Has `colour` as attachment 0, and the inputs after it.
    unsigned colour = 0;       ///< A texture of `format`.
    ImageDescription format{};
    unsigned generated = 0;  ///< `Settings::generator`'s RGBA16F texture for this frame.
    std::span<const Geometry> geometry{};
    std::span<const InputTexture> inputs{};  ///< The bound layers, to be filled.
    std::array<float, 2> jitter{};           ///< For this frame; zero unless an effect reads it.
    Size texture_size{};  ///< Of `colour`. It is `size`, or else `Settings::max_size`.

    /// The texture of the input with this name; 0 unless an effect binds it.
    [[nodiscard]] unsigned input(std::string_view name) const {
        return texture_named(inputs, name);
    }
};

/// A finished frame. Its textures are good for GL commands until the next `begin` or `configure`.
struct Result {
    unsigned texture = 0;  ///< 0 if there has been no frame yet.
    ImageDescription format = Format::rgba8;
    unsigned input = 0;  ///< The frame as it was drawn, unless it was processed in place.
    Size size{};
    FrameTime time{};    ///< Which frame this is.
    bool fresh = false;  ///< False if it was returned before, while frames fill the pipe.
    std::span<const InputTexture> inputs{};  ///< What the effects read beside `input`.
    std::optional<FrameCamera> camera{};
    unsigned buffer = 0;  ///< A GL buffer in place of `texture`, if no texture can hold `format`.
    /// Of `texture`. Under `Settings::max_size` the result fills only its bottom left corner.
    Size texture_size{};
    Size input_size{};  ///< The frame's, which lies in `input` in the same way.

    /// The texture of the input with this name; 0 unless an effect binds it.
    [[nodiscard]] unsigned layer(std::string_view name) const {
        return texture_named(inputs, name);
    }
};

struct PipelineStatus {
    Mode mode{};  ///< Never "auto". On host memory the route is "host".
    std::string device{};
    std::string driver{};
    std::string gl_renderer{};
    std::string detail{};    ///< What the device made of the route, such as "fine-grained SVM".
    std::string fallback{};  ///< Why `auto` did not take a zero-copy route.
    bool zero_copy = false;
    bool in_place = false;
    bool cpu = false;
    bool building = false;  ///< A background build has not finished.
    std::vector<std::string> warnings{};
    double built = 1;  ///< While it is building, the fraction of the programs that are ready.
};

/// Milliseconds. The first three are the calling thread's, in the last frame.
struct Timings {
    double acquire = 0;
    double launch = 0;
    double release = 0;  ///< Includes any wait for the kernels.

    struct Kernel {
        std::string stages;
        double milliseconds = 0;
    };
    /// The device's times for a recent frame, if `Settings::time_kernels` is on. Never waited for.
    std::vector<Kernel> kernels{};
};

/// Which earlier frames a result depends on.
enum class History { none, last_frame, all_frames };

class BATON_API Pipeline {
public:
    /// Picks the mode and compiles the chain. Blocks.
    explicit Pipeline(const Settings& settings = {});
    /// Uses an existing toolchain, whose `use_gl` must match the settings'.
    Pipeline(const Settings& settings, Toolchain toolchain);
    Pipeline(Pipeline&& other) noexcept;
    Pipeline& operator=(Pipeline&& other) noexcept;
    ~Pipeline();

    /// Changes anything, between frames. If it throws, the pipeline goes on as it was. New values
    /// compile only if they are named choices, iterations or baked radii. With `background_build`
    /// it returns before compiling; a later `begin` makes the change, or leaves an error for
    /// `take_error`.
    void configure(const Settings& settings);
    /// The settings that the current frame uses.
    [[nodiscard]] const Settings& settings() const;
    /// Sets a value on every step that uses `effect`, which for a file may be its bare name, or on
    /// the one step with an address such as "blur#2". Text is written as in `Step::values`.
    void set(const std::string& effect, const std::string& key, const std::string& value);
    void set(const std::string& effect, const std::string& key, double value);

    /// These set a value on one step, at any time, also between `begin` and `end`. `step` is the
    /// effect's name, or "blur#2" for the second of several. One number fills a vector. They
    /// allocate nothing, and take effect in the next `end`; but a choice, a ramp, a baked radius or
    /// a value that sizes a layer goes through `configure`, when no frame is open. So does the
    /// first "mix" of a step that has none. A buffer takes any number of elements, and allocates to
    /// grow.
    void set_value(std::string_view step, std::string_view key, double value);
    void set_value(std::string_view step, std::string_view key, std::span<const double> values);
    void set_value(std::string_view step, std::string_view key, std::span<const float> values);
    /// In the form of `ParameterInfo::initial`.
    [[nodiscard]] std::vector<double> value(std::string_view step, std::string_view key) const;

    /// Forgets the files that have changed on disk, and says whether there were any. The next
    /// `configure` reads them again.
    bool forget_changed_files();
    /// Configures again if an effect, include or LUT has changed on disk, and says whether one had.
    /// With `background_build`, a mistake in the file is left for `take_error`.
    bool reload();
    /// The error of a background build that failed, once.
    std::optional<std::string> take_error();

    /// Gets the mode that is chosen, warnings, and errors of background builds, a line or a
    /// paragraph at a time, during calls on the pipeline. It starts with those that hold now.
    void set_log(std::function<void(const std::string&)> log);

    /// The camera of the frame that ends next, and of later ones until it is set again.
    void set_camera(const FrameCamera& camera);
    /// Each later frame reads the input from this texture or memory, as it is when the frame ends.
    /// 0 or null goes back to the lent texture. A depth buffer's texture is made linear.
    void set_input(std::string_view name, unsigned texture);
    void set_input(std::string_view name, HostRows<const void> rows);
    /// Each later result also goes into this texture, which has its size; under
    /// `Settings::max_size` it may have any, and the result is stretched to fill it. 0 ends that.
    void set_output(unsigned texture);

    /// Does now what the first frame of this size would wait for: it takes up a finished background
    /// build, measures the modes under "fastest", and allocates. An empty size does only the first.
    void prepare(Size size);
    /// Starts a frame, at any size; an empty size lends nothing. Without `time` it uses a clock.
    Canvas begin(Size size, std::optional<FrameTime> time = {});
    /// Hands the frame over, and returns the one from `in_flight - 1` frames ago. If a loop in an
    /// effect runs out of iterations, this or a call soon after it throws. With `background_build`,
    /// the next frame then goes back to the chain before.
    Result end();
    /// Gives up a frame that was begun, with no result.
    void cancel();
    /// `begin`, a copy of the caller's own 2D texture, and `end`. An 8-bit texture is taken to hold
    /// sRGB-encoded values. `depth` is as in `set_input`, for this frame only. Under gl, nothing is
    /// copied if the texture's values fit `Settings::format`.
    Result process(unsigned texture, std::optional<FrameTime> time = {}, unsigned depth = 0);
    /// The same for a frame that fills only the bottom left corner of its textures.
    Result process_part(unsigned texture, Size size, std::optional<FrameTime> time = {},
                        unsigned depth = 0);
    /// The oldest frame that is still in flight, or nothing.
    std::optional<Result> drain();
    /// Draws the last result into the framebuffer's first draw buffer: as linear light if that
    /// holds floats, and else encoded once, whether or not it is sRGB. The area's default is the
    /// result's size.
    void present(unsigned framebuffer, PresentArea area = {});

    /// Copies a result to the host. Blocks, and throws if a loop in an effect did not end.
    [[nodiscard]] Image read(const Result& result);
    /// "P" or "N" of `Settings::mesh` as the deformers left it for this canvas, packed xyz. With a
    /// precision of 64, only one frame may be in flight. Blocks.
    [[nodiscard]] std::vector<double> read_attribute(const Canvas& canvas, const std::string& name);

    /// Without `use_gl`: from `Settings::format` to `out_format`, both tightly packed. Blocks.
    /// `out` has `result_size(size)`. A CPU device works on the memory itself if it is aligned to
    /// 16 bytes.
    void process(const void* in, void* out, Size size, std::optional<FrameTime> time = {});
    void process(HostRows<const void> in, HostRows<void> out, Size size,
                 std::optional<FrameTime> time = {});
    /// As `process`, for any memory. With `from_memory` it gives the result, as `end` does.
    Result process_memory(const MemoryFrame& frame, std::optional<FrameTime> time = {});
    /// The frame's own, unless an effect resizes or crops.
    [[nodiscard]] Size result_size(Size frame) const;
    /// The part of such a frame that the result shows: its left, bottom, width and height, as
    /// fractions of the frame's.
    [[nodiscard]] std::array<double, 4> result_region(Size frame) const;

    /// Starts the state of effects and deformers afresh. Call it when time jumps.
    void restart();
    /// For a pause: while it holds, a frame leaves the state as it found it. An effect that reads
    /// the camera or the motion layer still moves its own.
    void hold_state(bool holds);
    /// The next frame, of this size, goes on from the state that the same effects have in `other`;
    /// where a layer's size differs, it is resampled. Blocks.
    void copy_state(const Pipeline& other, Size size);

    [[nodiscard]] PipelineStatus status() const;
    [[nodiscard]] const Timings& timings() const;
    /// True if the effects have keys or state, or read the time or the frame's number.
    [[nodiscard]] bool is_animated() const;
    /// True if they read the camera's jitter.
    [[nodiscard]] bool wants_jitter() const;

    [[nodiscard]] History history() const;
    /// As `describe_effect`, from the files as this pipeline has read them.
    [[nodiscard]] EffectInfo describe(const std::string& effect) const;
    /// The effects, the deformers, then the generator's steps.
    [[nodiscard]] std::vector<StepInfo> steps() const;
    /// The one step with this address. Throws if several share it.
    [[nodiscard]] StepInfo step(std::string_view address) const;
    /// Every mode, in the order that "auto" tries them. Without `probe`, only reasons that are
    /// known are given; with it, each mode is tried once, which blocks.
    [[nodiscard]] std::vector<ModeInfo> modes(const std::string& device = "",
                                              bool probe = false) const;
    /// The names of a back end's devices, by index.
    [[nodiscard]] std::vector<std::string> devices(const std::string& backend) const;
    /// The effects come first. `source` gives the text that was generated for one of them.
    [[nodiscard]] std::vector<ProgramInfo> programs() const;
    [[nodiscard]] std::string source(std::size_t program) const;

    [[nodiscard]] Toolchain toolchain() const;
    /// Blocks until no other thread is compiling for this pipeline.
    void wait_for_builds() const;
    /// Measures how many bytes the device reads and writes each millisecond in a plain copy.
    /// Blocks.
    double measure_copy_rate();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace baton
