// Turns a chain into kernels. Pure: nothing here touches a device or a file.
#pragma once

#include <span>

#include "compiler/effect/library.hpp"
#include "core/limits.hpp"
#include "core/units.hpp"

namespace baton::plan {

/// The size of an image, which is known only when a frame arrives.
struct Extent {
    lang::Expr base{};  ///< A closed int2; null for the frame's size.
    int downscale = 1;  ///< The base is divided by this, rounded up.

    static Extent fixed(Size size);
    [[nodiscard]] Extent shrunk(int scale) const;
    [[nodiscard]] bool is_fixed() const { return base && base->op == lang::Op::constant; }
    [[nodiscard]] bool is_single_pixel() const { return *this == fixed({1, 1}); }
    bool operator==(const Extent& other) const;
};

/// The `mix` of a step. While it is 0, what only that step needs is not computed.
struct Gate {
    int step = -1;  ///< The node that mixes.
    int binding = -1;

    auto operator<=>(const Gate&) const = default;
};
using Gates = std::set<Gate>;

/// Memory that kernels read or write. A plan names it; whoever runs the plan supplies it.
struct Resource {
    enum class Role {
        frame,
        input,  ///< A layer that comes with each frame.
        result,
        picture,
        table,      ///< The ramp, LUT or buffer at `step` and `binding`.
        constants,  ///< A kernel's large arrays, which are in `contents`.
        temporary,
        state_before,
        state_after,
        carried,   ///< A layer with memory of its own: an iteration's, a cached one, or native
                   ///< code's.
        overrun,   ///< One uint; see compiler/passes/guard.hpp.
        rest,      ///< A mesh's attribute, never written.
        working,   ///< An attribute as deformers leave it.
        vertices,  ///< What GL draws: every P, then every N, then every Cd.
    };

    Role role = Role::temporary;
    std::string name{};
    ImageDescription format{};
    Extent extent{};
    int step = -1;
    int binding = -1;
    std::size_t element_bytes = 0;  ///< For one pixel, bin or point.
    Texture texture = Texture::none;
    Gates gates{};          ///< While any is shut, this state is not written.
    lang::Expr contents{};  ///< Of `Role::constants`: a constant, whose bytes are uploaded once.
};

/// A number that the host knows. Sizes and fields are expressions of these.
struct HostValue {
    enum class Kind {
        width,  ///< The frame's or `picture`'s width; in a deformer, the number of points.
        height,
        value,        ///< Component `component` of the value at `step` and `binding`.
        named,        ///< Component `component` of number `step` in `Plan::named`.
        length,       ///< The elements of the buffer at `step` and `binding`.
        frame_pitch,  ///< See `Pitches`.
        result_pitch,
        first_iteration,
        last_iteration,  ///< The last iteration of `step`.
        // The values below change from launch to launch.
        time,
        time_step,
        frame,
        iteration,
        repeat,
        restart,  ///< 1 if state begins afresh.
        camera,   ///< Number `component` of its values.
    };

    Kind kind = Kind::value;
    std::string picture{};
    int step = -1;
    int binding = -1;
    int component = 0;

    bool operator==(const HostValue&) const = default;
};

/// One member of the struct that a kernel takes by value.
struct Field {
    lang::Expr value;
    std::size_t offset = 0;
    /// The host values in it that may differ between launches with the same values and size.
    std::vector<int> moving{};
};

/// Pairs of resources that change places.
using Swaps = std::vector<std::pair<int, int>>;

struct Argument {
    int resource = 0;
    bool read = false;
    bool written = false;
    std::optional<int> taps{};  ///< The most pixels that are read for each of the grid's, if known.
};

/// One use of a compiled kernel. Those that differ only in fields and arguments share their entry.
struct Kernel {
    enum class Kind { generated, drawing, native };

    std::string name{};
    int entry = 0;  ///< By its kind, among the plan's entries, shaders or natives.
    Kind kind = Kind::generated;
    std::vector<std::string> stages{};
    std::vector<Field> fields{};
    std::size_t fields_bytes = 0;
    std::vector<Argument> arguments{};  ///< They follow the struct of fields.
    Extent grid{};
    Size block{};   ///< The pixels or points of one work-group.
    int items = 1;  ///< The work-items of one work-group, which is one-dimensional.
    std::size_t shared_bytes = 0;
    std::vector<int> cleared{};  ///< Resources to zero before the launch.
    bool idles = false;          ///< It returns at once if all its fields are 0.
    int lanes = 1;
    std::string not_widened{};  ///< Why it has one lane, on a target that has more.
    Gates gates{};              ///< While any is shut, it is not launched.
    /// The step whose cached layers it writes, or -1. A step's such kernels are launched together,
    /// and only when the fields of one have changed.
    int caches = -1;
    /// A block with `repeat(...)` is launched `count` times in a row, with the swaps before each.
    struct Repeats {
        lang::Expr count;
        int most = 0;  ///< What the step's iterations leave of the limit.
        lang::Location at{};
        Swaps swaps{};
    };
    std::optional<Repeats> repeats{};

    /// Lists the kernel's stages, for people.
    [[nodiscard]] std::string label() const;
};

struct Launch {
    int kernel = 0;
    int iteration = 0;
    Swaps swaps{};  ///< Made before it.
};

/// What the planner needs to know of a device. The defaults are those of any current GPU.
struct Target {
    bool cpu = false;
    /// A GPU's driver on the CPU. llvmpipe silently ends a work-item's loops after 65535
    /// iterations.
    bool emulated = false;
    int max_items = 256;
    int lanes = 1;  ///< On a CPU 4, 8 or 16 pixels are computed at once, where a kernel allows.
    std::size_t shared_bytes = std::size_t{48} << 10U;
    std::optional<GlLimits> gl{};
    /// Intermediates and state are textures. A GPU's GL driver tests the bounds of each read of a
    /// buffer, and its texture units also convert halves for nothing.
    bool prefers_textures = false;

    bool operator==(const Target&) const = default;
};

/// A user's shader, and the units of a kernel's arguments.
struct Drawing {
    std::shared_ptr<const effect::Shader> shader;
    std::vector<GlUnit> units;

    bool operator==(const Drawing&) const = default;
};

/// A `#launch` or a `#call`. Its kernel has an argument for each of its layers and buffers. The
/// fields are ints and floats: the size that the grid covers by default; the grid, the block and
/// the shared bytes, as far as they are given; and then, argument by argument, a layer's size or
/// the numbers.
struct Native {
    std::shared_ptr<const effect::Effect> effect;  ///< The one of its siblings that runs.
    int index = 0;                                 ///< Among the effect's calls.
    int step = 0;

    [[nodiscard]] const effect::Call& call() const { return effect->calls[index].call.value(); }
};

/// A step that is mixed with its input, and whose result may turn out to have another size.
struct MixedSizes {
    std::string effect;
    Extent input;
    Extent result;
};

/// Whether one of mpv's files has any pass that runs.
struct FileSwitch {
    std::string file;
    lang::Expr is_on;
    int step = 0;  ///< Its first three values are the keys `scale`, `width` and `height`.
};

struct Plan {
    std::vector<Resource> resources;
    std::vector<Kernel> kernels;
    std::vector<Launch> launches;
    std::vector<lang::Entry> entries;
    std::vector<Drawing> shaders;
    std::vector<Native> natives;
    std::vector<HostValue> host_values;  ///< By the tag of an input variable.
    lang::Exprs named;                   ///< Sizes and regions. Each may use those before it.
    std::vector<lang::Location> guarded_loops;
    std::vector<MixedSizes> mixed_sizes;
    std::vector<FileSwitch> switches;
    Extent result;
    /// The part of the frame that the result shows: a float4 of its left, bottom, width and height,
    /// as fractions of the frame's.
    lang::Expr region;
    bool animated = false;  ///< Some kernel reads the time or the frame's number.
    bool reads_camera = false;
    bool reads_jitter = false;  ///< An effect asks for it; the derived layers do not count.
    Target target;
    bool images = false;
    bool in_place = false;  ///< `Role::frame` is also the result.

    /// Programs are numbered through the entries, the shaders and then the natives.
    [[nodiscard]] std::size_t program_of(const Kernel& kernel) const {
        return kernel.entry + (kernel.kind > Kernel::Kind::generated ? entries.size() : 0) +
               (kernel.kind > Kernel::Kind::drawing ? shaders.size() : 0);
    }
    [[nodiscard]] bool uses(Resource::Role role) const;
    /// The resources of that role, in order.
    [[nodiscard]] std::vector<Resource> inputs() const;
};

struct Picture {
    ImageDescription format{};
    bool frame_sized = false;

    bool operator==(const Picture&) const = default;
};

/// The planner converts between sRGB and linear Rec.709 by itself. It takes the values of any other
/// colour space as linear, and YCbCr as RGB with repeated chroma; the graph must convert those.
struct PixelRequest {
    effect::EffectGraph graph{};
    Target target{};
    Schedule schedule{};
    std::optional<ImageDescription> format = Format::rgba16f;  ///< None: the frame is black.
    ImageDescription out_format = Format::rgba8;
    bool images = false;       ///< What is shared with GL is images, not linear buffers.
    bool from_memory = false;  ///< The frame and its inputs are buffers, as their descriptions say.
    bool to_memory = false;    ///< The result is such a buffer.
    bool padded = false;       ///< What is shared with GL may be larger than the frame in it.
    std::map<std::string, InputLayer> inputs{};
    Overscan overscan{};
    std::map<std::string, Picture> pictures{};  ///< They hide inputs of the same name.
    bool keep_unused = false;                   ///< Compile stages whose result nothing reads.
    int widest_radius = limits::radius;         ///< No parameter that is a radius will be larger.
    std::string backend{};  ///< It picks among kernel files; if empty, the first is taken.

    bool operator==(const PixelRequest&) const = default;
};

/// This and `plan_points` throw `Unsupported` for a block with more buffers than `Target::gl`
/// allows.
Plan plan_pixels(const PixelRequest& request);

/// The picture that every effect can bind by this name: one channel, uniform in 0..1.
constexpr std::string_view blue_noise_name = "blue_noise";
constexpr int blue_noise_side = 64;

/// The attributes that come from a mesh's faces, as `int[]`.
constexpr std::string_view neighbours_name = "topo:neighbours";
constexpr std::string_view corners_name = "topo:corners";

struct PointRequest {
    std::vector<effect::Instance> steps{};
    Target target{};
    bool fuse = true;
    int precision = 32;
    std::map<std::string, int> attributes{};  ///< The mesh's, with their components.
    bool has_faces = false;
    int most_entries = 1 << 18;  ///< No list of an `int[]` attribute is longer.

    bool operator==(const PointRequest&) const = default;
};
Plan plan_points(const PointRequest& request);

/// Under `PixelRequest::padded`, the pixels from one row to the next in buffers that GL shares.
struct Pitches {
    int frame = 0;  ///< Also of the inputs that have the frame's size.
    int result = 0;

    bool operator==(const Pitches&) const = default;
};

/// What the host values are for one launch.
struct Moment {
    std::span<const effect::Instance> steps{};
    Size frame{};
    const std::map<std::string, Size>* pictures = nullptr;
    double time = 0;
    double time_step = 0;
    int frame_number = 0;
    int iteration = 0;
    bool restart = false;
    const effect::CameraValues* camera = nullptr;
    int repeat = 0;
    Pitches pitches{};
};

/// Each side is at least 1. Throws if one is beyond the limit for pictures.
Size size_of(const Plan& plan, const Extent& extent, const Moment& moment);
/// Throws if a step that is mixed changes the picture's size.
void check_mixed_sizes(const Plan& plan, const Moment& moment);
/// How often the kernel is launched in a row. Throws if that is beyond the limit.
int repeats_of(const Plan& plan, const Kernel& kernel, const Moment& moment);
/// A warning for each file that does nothing at this size, with the scale at which it would.
std::vector<std::string> idle_files(const Plan& plan, const Moment& moment);
bool is_shut(const Gates& gates, const Moment& moment);
/// The value of `Plan::region`.
std::array<double, 4> region_of(const Plan& plan, const Moment& moment);

/// A kernel's struct, from launch to launch while the values and the size stay the same.
class FieldValues {
public:
    /// Evaluates the fields whose host values have changed; the first time, all. Returns true if
    /// there were any.
    bool update(const Plan& plan, const Kernel& kernel, const Moment& moment);
    [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

private:
    std::vector<std::byte> bytes_;
    std::vector<double> seen_;  ///< Each field's moving host values, one field after another.
};

/// Each argument counted whole, once for each direction.
std::size_t bytes_moved(const Plan& plan, const Kernel& kernel, const Moment& moment);

}  // namespace baton::plan
