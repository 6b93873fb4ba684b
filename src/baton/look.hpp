// A look is what a preset says apart from its scene and its moment: the chains and their layers.
#pragma once

#include <functional>

#include "baton/preset.hpp"
#include "baton/reflection.hpp"

namespace baton {

/// A member that is unset leaves alone what the look is merged over.
struct Look {
    std::optional<Chain> effects{};
    std::optional<Chain> deformers{};
    std::optional<int> iterations{};
    std::optional<int> precision{};
    std::map<std::string, std::string> layers{};  ///< The path of each picture.

    bool operator==(const Look&) const = default;
};

using LayerImages = std::map<std::string, std::shared_ptr<const Image>>;

BATON_API Look look_of(const Preset& preset);
/// The preset with all that the look sets. Layers are added to the preset's own, or replace them by
/// name.
BATON_API Preset merge(Preset preset, const Look& look);
/// The settings with the look's chains, and with `images`, which are its layers once they are read.
BATON_API Settings with_look(Settings settings, const Look& look, LayerImages images = {});

/// The look's layers that its effects read only as masks or as ints. Their files should be read
/// raw, with no colour profile. It is empty if an effect cannot be read.
BATON_API std::map<std::string, EffectInfo::Layer::Use> data_layers_of(const Look& look);

/// Follows preset files as they are saved, for a program that has a scene of its own.
class BATON_API LookReloader {
public:
    struct Files {
        std::string preset{};  ///< A name or a path; it may be empty.
        Look overrides{};      ///< It is merged over that preset.
        std::string edits{};   ///< A preset whose effects replace both, each time that it is saved.
        std::function<Preset(const std::string&)> open = [](const std::string& name) {
            return load_preset(name);
        };
        std::function<LayerImages(const Look&)> read_layers{};  ///< Called only if there are any.
    };
    explicit LookReloader(Files files) : files_(std::move(files)) {}

    /// Reads the files that have been saved since the last call. If it throws, the look stays as it
    /// was until a file is saved again.
    void refresh();

    Look look;  ///< It has no deformers, since those belong to a scene.
    LayerImages images;
    int version = 0;  ///< Counts the reads that have succeeded.

private:
    Files files_;
    std::array<std::int64_t, 4> preset_stamp_{-1};
    std::array<std::int64_t, 4> edits_stamp_{};
};

}  // namespace baton
