// From Settings to jobs: finds the effects, starts the builds, and keeps what can be kept.
#pragma once

#include "runtime/exec/job.hpp"
#include "runtime/exec/modes.hpp"
#include "runtime/graph/helpers.hpp"

namespace baton::runtime {

/// A chain that is being compiled.
struct Order {
    Compilation compilation{};
    Steps steps{};
    Layers layers{};
    std::shared_ptr<const Mesh> mesh{};
    Size size{};  ///< Of a feed.
};

/// Settings that have been read and planned, but are not yet in effect.
struct Recipe {
    Settings settings{};
    Modes::Selection selection{};
    Order effects{};
    /// What the device makes for GL to draw with: the generator's texture, the mesh, then clouds.
    std::vector<Order> feeds{};
    std::vector<std::string> warnings{};

    /// The share of its programs that are compiled.
    [[nodiscard]] double progress() const;
    [[nodiscard]] bool ready() const { return progress() == 1; }
};

/// What narrows the choice of a mode, besides the settings.
struct Needs {
    bool native_queue = false;
    std::optional<Mode> favourite{};  ///< It is tried first.
};

/// The frames are in the caller's memory, not in textures.
inline bool takes_memory(const Settings& settings) {
    return !settings.use_gl || settings.from_memory;
}

/// Throws for anything that is wrong before the compilers have their say.
Recipe make_recipe(const Settings& settings, effect::Library& library, Modes& modes,
                   Compiler& compiler, const Needs& needs = {});

using Jobs = std::vector<std::shared_ptr<Job>>;
std::shared_ptr<Job> job_for(const Order& order, Size size);
/// `old` itself if only values have changed; else a new job, which goes on from its state.
std::shared_ptr<Job> job_after(const std::shared_ptr<Job>& old, const Order& order, Size size,
                               const Resampler& resampler);
LinkShape link_shape(const Settings& settings, const Choice& choice, const Job& effects,
                     const Jobs& feeds, Size size);

/// The planner's view of the settings, for a device and a kind of route.
plan::PixelRequest pixel_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, bool images);
plan::PointRequest point_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, const Mesh* mesh);

/// A warning for each of the settings' layers that no step binds, and each that a shader lacks.
std::vector<std::string> unbound_layers(const Settings& settings, const Steps& steps);

/// Null if no step is GLSL.
const effect::Effect* first_shader(const Steps& steps);

/// The steps that deform the mesh, with `normals` after them if they move its points.
Steps mesh_steps(const Steps& deformers, const Mesh& mesh, effect::Library& library);

}  // namespace baton::runtime
