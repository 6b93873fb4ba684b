// Turns a chain into kernels. Pure: nothing here touches a device or a file.
#pragma once

#include <span>

#include "effect/library.hpp"

namespace baton::plan {

/// The size of an image, which is known only when a frame arrives.
struct Extent {
    int downscale = 1;      ///< The frame's size divided by this, rounded up,
    Size fixed{};           ///< or this size,
    std::string picture{};  ///< or this picture's.

    [[nodiscard]] bool is_single_pixel() const { return fixed == Size{1, 1}; }
    bool operator==(const Extent&) const = default;
};

/// Memory that kernels read or write. A plan names it; whoever runs the plan supplies it.
struct Resource {
    enum class Role {
        frame,
        depth,
        result,
        picture,
        table,  ///< The ramp or LUT at `step` and `binding`.
        temporary,
        state_before,
        state_after,
        rest,      ///< A mesh's attribute, never written.
        working,   ///< An attribute as deformers leave it.
        vertices,  ///< What GL draws: every P, then every N, then every Cd.
    };

    Role role = Role::temporary;
    std::string name{};
    Format format = Format::rgba16f;
    Extent extent{};
    int step = -1;
    int binding = -1;
    std::size_t element_bytes = 0;  ///< For one pixel, bin or point.
};

/// One member of the struct that a kernel takes by value.
struct Field {
    enum class Kind {
        width,  ///< Of the frame or of `picture`; the number of points in a deformer.
        height,
        time,
        time_step,
        frame,
        iteration,
        restart,  ///< 1 if state begins afresh.
        value,    ///< Component `component` of the value at `step` and `binding`.
    };
    enum class Type { int32, float32, float64 };

    Kind kind = Kind::value;
    Type type = Type::int32;
    std::string name{};
    std::string picture{};
    int step = -1;
    int binding = -1;
    int component = 0;
    std::size_t offset = 0;
};

struct Argument {
    int resource = 0;
    bool read = false;
    bool written = false;
};

struct Kernel {
    std::string name{};
    std::vector<std::string> stages{};
    std::vector<Field> fields{};
    std::size_t fields_bytes = 0;
    std::vector<Argument> arguments{};  ///< They follow the struct of fields.
    Extent grid{};
    Size block{};   ///< The pixels or points of one work-group.
    int items = 1;  ///< The work-items of one work-group, which is one-dimensional.
    std::size_t shared_bytes = 0;
    /// How many work-groups should fit on a multiprocessor, so that some compute while others wait.
    /// It limits the registers of each.
    int resident = 3;
    int cleared = -1;  ///< A resource to zero before the launch.

    /// Its stages, for people.
    [[nodiscard]] std::string label() const;
};

struct Launch {
    int kernel = 0;
    int iteration = 0;
};

struct Plan {
    std::vector<Resource> resources;
    std::vector<Kernel> kernels;
    std::vector<Launch> launches;
    effect::Tokens code;  ///< OpenCL C; see plan/dialect.hpp.
    bool for_cpu = false;
    bool images = false;
    bool in_place = false;  ///< `Role::frame` is also the result.

    [[nodiscard]] bool uses(Resource::Role role) const;
};

/// What the planner needs to know of a device. The defaults are those of any current GPU.
struct Target {
    bool cpu = false;
    int max_items = 256;
    std::size_t shared_bytes = std::size_t{48} << 10U;
};

struct Picture {
    Format format = Format::rgba16f;
    bool frame_sized = false;
};

struct PixelRequest {
    std::span<const effect::Instance> steps{};
    Target target{};
    Schedule schedule{};
    std::optional<Format> format = Format::rgba16f;  ///< None: the chain starts on black.
    Format out_format = Format::rgba8;
    bool images = false;  ///< Frame, depth and result are images, not linear buffers.
    bool top_row_first = false;
    bool has_depth = false;
    std::map<std::string, Picture> pictures{};
    bool keep_unused = false;  ///< Compile stages whose result nothing reads.
};
Plan plan_pixels(const PixelRequest& request);

/// The picture that every effect can bind by this name: one channel, uniform in 0..1.
constexpr std::string_view blue_noise_name = "blue_noise";
constexpr int blue_noise_side = 64;

/// The attributes that come from a mesh's faces, as `int[]`.
constexpr std::string_view neighbours_name = "topo:neighbours";
constexpr std::string_view corners_name = "topo:corners";

struct PointRequest {
    std::span<const effect::Instance> steps{};
    Target target{};
    bool fuse = true;
    int precision = 32;
    std::map<std::string, int> attributes{};  ///< The mesh's, with their components.
    bool has_faces = false;
};
Plan plan_points(const PointRequest& request);

/// Of an extent that names no picture.
Size size_of(const Extent& extent, Size frame);
/// Each argument counted once for each direction: what must cross the memory bus at the least.
/// A picture counts as having the frame's size.
std::size_t bytes_moved(const Plan& plan, const Kernel& kernel, Size frame);

}  // namespace baton::plan
