// A scene with a look: all that is needed to make the same frames again.
#pragma once

#include "demo/scene/scene.hpp"

namespace baton::scene {

/// The pictures that a preset gives to effects.
struct Layers {
    std::map<std::string, std::shared_ptr<const Image>> images;
    std::map<std::string, Alpha> alphas;
    std::set<std::string> raw;
    std::vector<std::string> notes;
    struct Moving {
        std::shared_ptr<video::Clip> clip;
        InputLayer input;
    };
    std::map<std::string, Moving> clips;

    void give_to(Settings& settings) const {
        settings.layers = images;
        settings.layer_alphas = alphas;
        settings.data_layers = raw;
        settings.picture_loader = [](const std::string& path) {
            return io::read_picture(path).image;
        };
    }
};
/// Those that are as large as what `scene` shows are given its overscan too.
Layers load_layers(const Preset& preset, const Scene* scene = nullptr);

struct Show {
    Preset preset;  ///< Its format and chains are always set; so is its camera, in space.
    std::shared_ptr<Scene> scene;
    Layers layers;

    /// `base` with this show's chains, mesh, layers and format.
    [[nodiscard]] Settings settings(Settings base) const;
    /// What was guessed or left out in reading its files.
    [[nodiscard]] std::vector<std::string> notes() const;
    /// Gives the camera for the pipeline, if the scene has one.
    [[nodiscard]] std::optional<FrameCamera> draw(const Canvas& canvas,
                                                  const FrameTime& time) const;
    /// Puts the camera where its keys have it.
    void move_camera(double seconds);
    /// True if it is a movie in PQ or HLG, or is to be taken for one.
    [[nodiscard]] bool is_hdr_movie() const;
};

/// Loads the preset's files, and takes what it leaves unset from the scene. `old`'s scene is kept
/// if it is the same one.
Show make_show(Preset preset, const Show* old = nullptr, bool overscan = false);

/// A preset by name, from its file, or from inside a screenshot.
Preset open_preset(const std::string& reference);
/// Adds an effect, deformer or .cube file to its chain, as `add_step` does.
void add_file(Preset& preset, const Path& file);

}  // namespace baton::scene
