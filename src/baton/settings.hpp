// Everything that decides what a Pipeline does. These are plain values: copy, edit and compare.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baton/image.hpp"
#include "baton/keys.hpp"

namespace baton {

/// One use of an effect or deformer.
struct Step {
    std::string effect{};                         ///< A name, or the path of an effect file.
    std::map<std::string, std::string> values{};  ///< Written as after `-e`: "0.5", "1,0,0", "agx".
    bool enabled = true;
    Keys keys{};  ///< At each frame's time, these take the place of `values`.

    bool operator==(const Step&) const = default;
};
using Chain = std::vector<Step>;

/// Reads steps such as "tonemap:curve=aces". The word "none" adds no step.
BATON_API Chain parse_chain(const std::vector<std::string>& steps);

/// A way to share frames. "auto" takes the best that works; a name is never replaced. The back end
/// "fastest" times the chain at its first frame, and says what it found in
/// `PipelineStatus::warnings`.
struct Mode {
    std::string backend = "auto";  ///< opencl, cuda, gl, fastest
    std::string route = "auto";    ///< texture, pbo, map, copy, svm, external; for gl, none
    std::string sync = "auto";     ///< finish, fence, implicit, semaphore; for gl, barrier

    [[nodiscard]] std::string name() const { return backend + "/" + route + "/" + sync; }
    bool operator==(const Mode&) const = default;
};

/// How a chain is cut into kernels. It changes speed, and the picture only within rounding.
struct Schedule {
    bool fuse = true;
    std::optional<bool> tiles{};  ///< Shared-memory tiles. Default: where they pay.
    bool bake_radius = false;     ///< Faster filters, but a change of radius recompiles.
    bool in_place = false;        ///< Write the result over the frame, where that is possible.
    Size block{};                 ///< Pixels for each work-group. Default: the planner chooses.

    bool operator==(const Schedule&) const = default;
};

/// A texture that the compute device fills for GL to sample, from a chain that starts on black.
struct Generator {
    Chain chain{};
    Size size{};

    bool operator==(const Generator&) const = default;
};

/// A layer that comes with each frame, such as "normal" or "motion".
struct InputLayer {
    ImageDescription format{};  ///< The layer is data, unless this names a colour space.
    Size size{};                ///< Default: the frame's.

    bool operator==(const InputLayer&) const = default;
};

/// Pixels at each edge of a frame that lie outside the picture which is shown.
struct Overscan {
    int left = 0;
    int bottom = 0;
    int right = 0;
    int top = 0;

    bool operator==(const Overscan&) const = default;
};

/// One of a step's layers, to look at in place of the result.
struct ShownLayer {
    std::string step{};   ///< An address, as in `Pipeline::set_value`. Empty shows the result.
    std::string layer{};  ///< One of `EffectInfo::all_layers`.
    double gain = 1;

    bool operator==(const ShownLayer&) const = default;
};

/// As `Settings::cache_folder`, this keeps compiled kernels off the disk.
constexpr const char* no_cache = "/dev/null";

struct NativeStep;

struct Settings {
    Chain effects{};
    std::map<std::string, std::shared_ptr<const Image>> layers{};  ///< Pictures that effects bind.

    Chain deformers{};
    std::shared_ptr<const Mesh> mesh{};
    int iterations = 1;  ///< For the steps that iterate; a step's own `iterations` value wins.
    int precision = 32;  ///< Bits of `fpreal` in deformers: 32 or 64.
    Generator generator{};

    Mode mode{};
    std::string device{};    ///< An index or part of a name. Default: the GPU that GL runs on.
    int in_flight = 1;       ///< 1 to 4. A result arrives `in_flight - 1` frames after its input.
    bool has_depth = false;  ///< The caller draws linear depth too, if an effect binds it.
    /// The frame. Unless its alpha is `none`, it is converted for the effects that declare
    /// `#alpha`.
    ImageDescription format = Format::rgba16f;
    /// The result. An alpha of `none` is the frame's. With `use_gl`, a result that no texture can
    /// hold comes as a buffer.
    ImageDescription out_format = Format::rgba8;
    Schedule schedule{};

    bool use_gl = true;             ///< False: work on host memory, with no GL context.
    bool z_buffer = true;           ///< Give the lent framebuffer a depth and stencil buffer.
    bool background_build = false;  ///< Compile on another thread while the old kernels run.
    bool time_kernels = false;      ///< Fill `Timings::kernels`, at a few microseconds a kernel.

    /// Each costs nothing unless an effect binds it. `has_depth` is short for an R32F "depth".
    std::map<std::string, InputLayer> inputs{};
    /// The caller gives a `FrameCamera` for each frame. Effects can then read it, and the depth
    /// buffer, and a "motion" that is not given is derived from those. Without it, effects see a
    /// still camera of 40 degrees.
    bool has_camera = false;

    std::map<std::string, std::string> sources{};  ///< The text of effects that have no file.
    /// Where NAME.cl and included files are looked for, before the user's folder and the built-ins.
    std::vector<std::string> search_folders{};
    std::string cache_folder{};  ///< Default: baton's under XDG_CACHE_HOME. See `no_cache`.
    /// Finds GL's functions, as `SDL_GL_GetProcAddress` does. Default: EGL's or GLX's own.
    void* (*gl_loader)(const char* name) = nullptr;

    Overscan overscan{};  ///< `@P` spans what is left of the frame.
    ShownLayer shown{};
    /// Reads a picture that an effect's file or a step names. The default is baton's own reader.
    /// The path of a HaldCLUT is followed by ":raw", since its numbers are no colours.
    Image (*picture_loader)(const std::string& path) = nullptr;

    /// With `use_gl`: frames and inputs come through `process_memory`, and results are textures.
    bool from_memory = false;
    /// Words the hints in warnings and in the reasons against modes. See `Error::message`.
    HintWording hint_wording = word_hint;

    /// For dynamic resolution. Frames may then have any size up to this one, and a change of size
    /// allocates nothing, compiles nothing and loses no frame. Each lent texture has room for the
    /// largest frame, and the frame lies in its bottom left corner.
    Size max_size{};
    /// Functions that steps can name as their effect; see baton/native.hpp.
    std::map<std::string, std::shared_ptr<const NativeStep>> callbacks{};

    bool operator==(const Settings&) const = default;
};

}  // namespace baton
