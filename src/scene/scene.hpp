// What GL draws: the demo, the grid, a model or a picture.
#pragma once

#include "baton/pipeline.hpp"
#include "baton/preset.hpp"
#include "core/handle.hpp"
#include "io/model.hpp"
#include "io/picture.hpp"

namespace baton::scene {

constexpr Size default_size{1280, 720};
constexpr Size default_grid{200, 200};

/// What a picture gets if no effects are named.
inline Chain default_effects(bool is_float) {
    return is_float ? parse_chain({"tonemap", "dither"}) : Chain{};
}

/// Needs a current GL context for its whole life.
class Scene : public Pinned {
public:
    /// Fills every pixel of the canvas. Changes GL's state freely, but leaves the default
    /// framebuffer bound, and blending and depth tests off. Gives its camera, if it is in space.
    virtual std::optional<FrameCamera> draw(const Canvas& canvas, const Camera& camera,
                                            const FrameTime& time) = 0;

    /// What a preset that says nothing gets. It has a camera and depth if the scene is in space,
    /// and a size if it is a picture.
    Preset defaults;
    std::shared_ptr<const Mesh> mesh;
    Generator generator;
    std::vector<std::string> warnings;
};

/// From the preset's `scene`, `environment` and `grid`.
std::unique_ptr<Scene> make_scene(const Preset& preset);
std::unique_ptr<Scene> make_picture_scene(io::Picture picture);
/// A lit model. `court` adds the demo's surroundings; an empty panorama gives the built-in sky.
std::unique_ptr<Scene> make_stage(io::Model model, bool court, Image panorama);

/// 10 by 10 units in the XZ plane, centred, in quads; x changes fastest.
Mesh make_grid(Size points);

}  // namespace baton::scene
