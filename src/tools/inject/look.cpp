#include "tools/inject/look.hpp"

namespace baton::inject {

LookReloader follow_look(const Request& request) {
    const Preset given = parse_preset(request.overrides, "the command line");
    const auto open = [](const std::string& name) {
        return is_png_file(name)
                   ? parse_preset(module_table<PicturesModule>().embedded_preset(name), name)
                   : load_preset(name);
    };
    return LookReloader({.preset = request.preset,
                         .overrides = {.effects = given.effects, .layers = given.layers},
                         .edits = request.panel_file,
                         .open = open,
                         .read_layers = [](const Look& look) {
                             return module_table<PicturesModule>().read_layers(look);
                         }});
}

}  // namespace baton::inject
