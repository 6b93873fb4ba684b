// What GL draws: the demo, the grid, a model, a picture or a clip.
#pragma once

#include "baton/media.hpp"
#include "baton/pipeline.hpp"
#include "baton/preset.hpp"
#include "core/handle.hpp"
#include "demo/scene/chains.hpp"
#include "media/models/model.hpp"

namespace baton::scene {

constexpr Size default_size{1280, 720};
constexpr Size default_grid{200, 200};

inline Format pass_format(std::string_view name) {
    return name == "depth" ? Format::r32f : Format::rgba32f;
}

/// How much of a scene in space is drawn. The last two are for a window without a GPU.
enum class Detail {
    full,
    /// What stands still in the court is kept while the view stays, and what moves reflects only
    /// the sky and is not reflected.
    quick,
    /// Only the sky, since the rest takes seconds to compile.
    sky
};

/// Needs a current GL context for its whole life.
class Scene : public Pinned {
public:
    /// Fills every pixel of the canvas. Changes GL's state freely, but leaves the default
    /// framebuffer bound, and blending and depth tests off. Gives its camera, if it is in space.
    virtual std::optional<FrameCamera> draw(const Canvas& canvas, const Camera& camera,
                                            const FrameTime& time, Detail detail) = 0;
    /// Has the driver compile what `draw` needs for a frame of this format. No later frame changes.
    virtual void rehearse(Format /*format*/) {}

    /// One of `passes`, as the file has it.
    [[nodiscard]] virtual Image read_pass(const std::string& /*name*/) const { return {}; }

    /// What a preset that says nothing gets. It has a camera and depth if the scene is in space,
    /// and a size if it is a picture.
    Preset defaults;
    bool sets_size = false;    ///< The frames have the size of `defaults`, which nobody chose.
    bool sets_format = false;  ///< The frames have the format of `defaults`.
    std::shared_ptr<const Mesh> mesh;
    std::function<media::Pose(double seconds)> movement;  ///< As in `media::Model`.
    Generator generator;
    std::shared_ptr<video::Clip> clip;
    media::Origin origin;  ///< For a clip, it describes the frame that was drawn last.
    Alpha alpha = Alpha::none;
    /// A still picture's own description, if a pipeline can take that as its frame.
    std::optional<ImageDescription> stored;
    Overscan overscan;
    std::vector<std::string> passes;  ///< The layers that it can fill, with a picture's frames.
    std::vector<std::string> warnings;

    /// The image with another description.
    Image converted(Image image, const ImageDescription& to);

private:
    std::optional<media::Converter> converter_;
};

/// From the preset's `scene`, `environment`, `grid`, `alpha`, `in_space` and `fps`. `reading` says
/// what else to take from a picture's file.
std::unique_ptr<Scene> make_scene(const Preset& preset, media::Reading reading = {});
std::unique_ptr<Scene> make_picture_scene(media::Picture picture);
/// It shows the frame that belongs to the time.
std::unique_ptr<Scene> make_clip_scene(std::shared_ptr<video::Clip> clip);
/// The court is the demo's, under the sunset.
enum class Surroundings { court, sunset, studio };
struct StageContents {
    media::Model model;
    Surroundings around = Surroundings::studio;
    Image panorama{};  ///< Unless it is empty, it takes the place of the sky or the studio.
    /// Makes the same points with fewer faces, when `Detail::quick` is first drawn. Without it,
    /// that detail shows the full scene.
    std::function<media::Model()> make_coarse{};
};
/// A lit model.
std::unique_ptr<Scene> make_stage(StageContents contents);

/// 10 by 10 units in the XZ plane, centred, in quads; x changes fastest.
Mesh make_grid(Size points);

}  // namespace baton::scene
