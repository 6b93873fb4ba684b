// A scene with a look: all that is needed to make the same frames again.
#pragma once

#include "demo/scene/scene.hpp"

namespace baton::scene {

/// The pictures that a preset gives to effects.
struct Layers {
    LayerImages images;
    std::vector<std::string> notes;
    std::map<std::string, EffectInfo::Layer::Use>
        data{};  ///< Those that were read raw for their use.
    struct Moving {
        std::shared_ptr<video::Clip> clip;
        InputLayer input;
    };
    std::map<std::string, Moving> clips;

    /// `base` with the preset's look, and with these as its layers.
    [[nodiscard]] Settings settings(Settings base, const Preset& preset) const;
};
/// A layer that is as large as the picture that `scene` shows is given its overscan too.
Layers load_layers(const Preset& preset, const Scene* scene = nullptr);

struct LoadedPreset {
    Preset preset;  ///< Always has a format and chains, and a camera if the scene is 3D.
    std::shared_ptr<Scene> scene;
    Layers layers;

    /// `base` with the preset's chains, mesh, layers and format.
    [[nodiscard]] Settings settings(Settings base) const;
    /// What was guessed or left out in reading its files.
    [[nodiscard]] std::vector<std::string> notes() const;
    /// Gives the camera for the pipeline, if the scene has one.
    [[nodiscard]] std::optional<FrameCamera> draw(const Canvas& canvas, const FrameTime& time,
                                                  Detail detail = Detail::full) const;
    /// Puts the camera where its keys have it.
    void move_camera(double seconds);
};

/// Loads the preset's files, and takes what it leaves unset from the scene. `old`'s scene is kept
/// if it is the same one. `reading` is as in `make_scene`.
LoadedPreset load(Preset preset, const LoadedPreset* old = nullptr,
                  const media::Reading& reading = {});

/// Adds an effect, deformer or look-up table to its chain, as `add_step` does.
void add_file(Preset& preset, const Path& file);

}  // namespace baton::scene
