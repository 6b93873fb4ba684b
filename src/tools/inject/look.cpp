#include "tools/inject/look.hpp"

#include "core/module.hpp"

namespace baton::inject {

const PicturesModule& pictures() {
    static const auto* const table = static_cast<const PicturesModule*>(load_module("pictures"));
    return *table;
}

LookReloader follow_look(const Request& request) {
    const Preset given = parse_preset(request.overrides, "the command line");
    const auto open = [](const std::string& name) {
        return is_png_file(name) ? parse_preset(pictures().embedded_preset(name), name)
                                 : load_preset(name);
    };
    return LookReloader(
        {.preset = request.preset,
         .overrides = {.effects = given.effects, .layers = given.layers},
         .edits = request.panel_file,
         .open = open,
         .read_layers = [](const Look& look) { return pictures().read_layers(look); }});
}

}  // namespace baton::inject
