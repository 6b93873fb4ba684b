// From Settings to compiled chains: finds the effects, chooses the mode, and starts the compilers.
#pragma once

#include "runtime/exec/job.hpp"
#include "runtime/exec/modes.hpp"
#include "runtime/graph/rewrites.hpp"
#include "runtime/graph/step_address.hpp"

namespace baton::runtime {

/// What a build is made with. Several pipelines may share one.
struct Tools {
    Tools(const Settings& settings, interop::Backends backends)
        : modes(std::move(backends),
                settings.use_gl ? std::optional(gl::attach(settings.gl_loader)) : std::nullopt,
                compiler, settings.hint_wording) {}

    effect::Library library;
    Compiler compiler;
    Modes modes;
};

/// One chain of a build.
struct ChainBuild {
    StepPlace::Chain chain = StepPlace::effects;
    Compilation compilation{};
    Steps steps{};
    LayerImages layers{};
    std::shared_ptr<const Mesh> mesh{};
    Size size{};  ///< Empty for the effects, which have the frame's.
};

/// Settings that have been read and planned. Their kernels may still be compiling.
struct Build {
    Settings settings{};
    Modes::Selection selection{};
    plan::PixelRequest request{};  ///< What the effects were planned from.
    /// The effects, and then the producers. A producer makes something for GL to draw with: the
    /// generator's texture, the deformed mesh, or a cloud of points.
    std::vector<ChainBuild> chains{};
    std::vector<std::string> warnings{};

    /// The fraction of its chains that are compiled.
    [[nodiscard]] double progress() const;
    [[nodiscard]] bool ready() const { return progress() == 1; }
};

/// True if the frames are in the caller's memory, and not in textures.
inline bool takes_memory(const Settings& settings) {
    return !settings.use_gl || settings.from_memory;
}

/// Throws for anything that is wrong before the drivers compile. `favourite` is tried first.
Build make_build(const Settings& settings, Tools& tools, const std::optional<Mode>& favourite = {});
/// Throws if a value is out of range, or if two contradict each other.
void check_settings(const Settings& settings);

/// The planner's view of the settings, for a device and a kind of route.
plan::PixelRequest pixel_request(const Settings& settings, EffectGraph graph,
                                 const plan::Target& target, bool images, std::string backend = {});
plan::PointRequest point_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, const Mesh* mesh);
/// A warning for each step and each of the settings' layers that nothing reads, and for each layer
/// that a shader lacks.
std::vector<std::string> loose_ends(const Settings& settings, const EffectGraph& graph);
/// Why the back end cannot run one of the steps; empty if it can run them all.
std::string reason_against(const Steps& steps, const std::string& backend);
/// The steps that deform the mesh, with `normals` after them if they move its points.
Steps mesh_steps(const Steps& deformers, const Mesh& mesh, effect::Library& library);

}  // namespace baton::runtime
