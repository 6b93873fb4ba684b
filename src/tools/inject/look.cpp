#include "tools/inject/look.hpp"

#include "core/error.hpp"

namespace baton::inject {

void Look::read_preset() {
    const Preset saved = request_.preset.empty() ? Preset{} : scene::open_preset(request_.preset);
    const Preset over = parse_preset(request_.overrides, "the command line");
    Preset next{.effects = over.effects.value_or(saved.effects.value_or(Chain{})),
                .iterations = saved.iterations,
                .layers = saved.layers};
    for (const auto& [name, path] : over.layers) next.layers[name] = path;
    scene::Layers pictures = scene::load_layers(next);
    if (!pictures.clips.empty())
        bad_input("the layer '{}' is a clip; 'baton run' takes still pictures",
                  pictures.clips.begin()->first);
    preset = std::move(next);
    layers = std::move(pictures);
    ++version;
}

void Look::refresh() {
    // Some editors move a file away before they write it, and some empty it.
    const auto is_being_saved = [](const FileStamp& stamp) { return stamp.bytes == 0; };
    if (const FileStamp now = stamp_of(request_.preset).value_or(FileStamp{});
        !preset_stamp_ || (now != preset_stamp_ && !is_being_saved(now))) {
        preset_stamp_ = now;
        read_preset();
    }
    if (const FileStamp now = stamp_of(request_.panel_file).value_or(FileStamp{});
        now != panel_stamp_ && !is_being_saved(now)) {
        panel_stamp_ = now;
        preset.effects = load_preset(request_.panel_file).effects.value_or(Chain{});
        ++version;
    }
}

}  // namespace baton::inject
