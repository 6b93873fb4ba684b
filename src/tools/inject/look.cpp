#include "tools/inject/look.hpp"

#include "core/error.hpp"

namespace baton::inject {

LookReloader follow_look(const Request& request) {
    const Preset given = parse_preset(request.overrides, "the command line", NativeCode::allowed);
    const auto open = [request](const std::string& name) {
        // The panel's file holds only what the user has chosen, or allowed.
        const NativeCode native = request.allows_native != 0 || name == request.panel_file
                                      ? NativeCode::allowed
                                      : NativeCode::refused;
        try {
            return is_png_file(name)
                       ? parse_preset(module_table<PicturesModule>().embedded_preset(name), name,
                                      native)
                       : load_preset(name, native);
        } catch (const Error& error) {
            if (error.hint().kind != Hint::Kind::allow_native) throw;
            bad_input("{}", error.message([](const Hint&) -> std::string {
                return "if you trust that code, give baton run --allow-native";
            }));
        }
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
