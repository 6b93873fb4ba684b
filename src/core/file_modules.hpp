// The modules that read files for libbaton and the injected library, which link no file formats.
#pragma once

#include "baton/look.hpp"
#include "core/files.hpp"
#include "core/module.hpp"

namespace baton {

struct PicturesModule {
    static constexpr std::string_view module_name = "pictures";

    /// Takes a reference, as `media::read_picture` does.
    Image (*read_picture)(const std::string& reference);
    LayerImages (*read_layers)(const Look& look);
    std::string (*embedded_preset)(const Path& png);
    /// Saves a PNG in the folder "screenshots" of `parent`, and gives its path.
    Path (*save_screenshot)(Image image, const std::string& preset, const Path& parent);
};

/// A colour look-up table: a curve for each channel, and then a cube. Either may be empty.
struct LookUpTable {
    std::array<float, 3> low{0, 0, 0};   ///< The input that takes the first entry.
    std::array<float, 3> high{1, 1, 1};  ///< The input that takes the last.
    std::vector<float> curve{};          ///< RGB triples.
    int side = 0;
    std::vector<float> cube{};  ///< RGB triples, with red changing fastest.
};

/// The formats that OpenColorIO reads.
struct TablesModule {
    static constexpr std::string_view module_name = "tables";
    static constexpr std::string_view extensions = ".3dl .csp .spi3d .spi1d";

    /// `text` is normalised. The extension of `name` gives the format.
    LookUpTable (*parse)(const std::string& text, const Path& name);
};

}  // namespace baton
