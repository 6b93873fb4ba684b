// What libbaton and the injected library get of the picture formats.
#include "core/error.hpp"
#include "core/file_modules.hpp"
#include "media/pictures/screenshot.hpp"

namespace baton {
namespace {

Image read_picture(const std::string& path) {
    return media::read_picture(path).image;
}

LayerImages read_layers(const Look& look) {
    LayerImages images;
    for (const auto& [name, path] : look.layers) {
        if (media::sniff(path) == media::FileKind::clip)
            bad_input("the layer '{}' is a clip; 'baton run' takes still pictures", name);
        images[name] = std::make_shared<const Image>(media::read_layer(name, path).image);
    }
    return images;
}

Path save_screenshot(Image image, const std::string& preset, const Path& parent) {
    return media::save_screenshot(std::move(image), {.preset = preset}, false, parent);
}

}  // namespace

BATON_MODULE(PicturesModule){read_picture, read_layers, media::embedded_preset, save_screenshot};

}  // namespace baton
