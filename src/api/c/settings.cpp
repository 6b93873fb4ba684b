// Making and changing a pipeline, its values and presets.
#include <utility>

#include "api/c/boundary.hpp"
#include "baton/look.hpp"
#include "core/format.hpp"
#include "core/native_step.hpp"
#include "core/text.hpp"

using namespace baton;
using namespace baton::c;

namespace {

std::vector<std::string> strings_of(const char* const* list) {
    std::vector<std::string> strings;
    while (list != nullptr && *list != nullptr) strings.emplace_back(*list++);
    return strings;
}

std::string text_or(const char* text, const char* otherwise) {
    return text != nullptr && *text != '\0' ? text : otherwise;
}

/// It is read as an int, since C lets an enum hold any.
Format format_or(const baton_format& given_format, Format otherwise) {
    int format = 0;
    std::memcpy(&format, &given_format, sizeof format);
    if (format < 0 || format > BATON_RGBA32I) bad_usage("{} is not a baton_format", format);
    return format == BATON_DEFAULT_FORMAT ? otherwise : static_cast<Format>(format - 1);
}

Alpha alpha_of(int alpha) {
    if (alpha < 0 || alpha > BATON_ALPHA_PREMULTIPLIED) bad_usage("{} is no kind of alpha", alpha);
    return static_cast<Alpha>(alpha);
}

/// From `whole` if that is set, and else from `plain`, which has what the other members say.
ImageDescription description_of(const baton_image* whole, const baton_image& plain, Format usual) {
    const baton_image from = whole != nullptr ? grown(whole, "an image") : plain;
    ImageDescription image(format_or(from.format, usual), {}, alpha_of(from.alpha));
    const std::string space = text_or(from.space, "");
    if (!space.empty()) image.space = space == "data" ? data_space : named_space(space);
    image.packing = {from.packing.channels == 0 ? 4 : from.packing.channels,
                     from.packing.planar != 0};
    image.top_row_first = from.top_row_first != 0;
    image.bits = from.bits;
    const baton_ycbcr& planes = from.ycbcr;
    if (planes.matrix == 0) return image;
    if (!is_one_of(std::to_string(planes.matrix), "1 4 6 7 9"))
        bad_usage("{} is no matrix that baton knows", planes.matrix);
    const auto side = [&](int axis) {
        return planes.subsampling[axis] == 0 ? 2 : planes.subsampling[axis];
    };
    image.ycbcr = {
        static_cast<YCbCr::Matrix>(planes.matrix), planes.full_range != 0, {side(0), side(1)},
        {planes.siting[0], planes.siting[1]},      planes.interlaced != 0, planes.has_alpha != 0};
    return image;
}

/// The format is copied as bytes, since C lets an enum hold any int.
baton_image plain_image(const baton_format& format, int alpha, baton_packing packing,
                        bool top_row_first) {
    baton_image image{};
    std::memcpy(&image.format, &format, sizeof format);
    image.alpha = alpha;
    image.packing = packing;
    image.top_row_first = top_row_first ? 1 : 0;
    return image;
}

void set_log(baton_pipeline& handle, const baton_settings& from) {
    if (std::exchange(handle.log, {from.log, from.log_data}) == std::pair{from.log, from.log_data})
        return;
    if (from.log == nullptr) return handle.pipeline.set_log(nullptr);
    handle.pipeline.set_log([log = from.log, data = from.log_data](const std::string& message) {
        log(message.c_str(), data);
    });
}

template <class Make>
baton_status make_preset(baton_preset** preset, const Make& make) {
    return guarded([&] {
        *given(preset, "the place for the preset") = nullptr;
        *preset = std::make_unique<baton_preset>(baton_preset{make()}).release();
    });
}

}  // namespace

Settings baton::c::settings_of(const baton_settings& from) {
    if (from.flags >= 2 * BATON_TIME_KERNELS)
        bad_usage("the settings have a flag that this release of baton lacks");
    const auto has = [&](unsigned flag) { return (from.flags & flag) != 0; };
    const bool top_first = has(BATON_TOP_ROW_FIRST);
    Settings settings{
        .mode = {text_or(from.backend, "auto"), text_or(from.route, "auto"),
                 text_or(from.sync, "auto")},
        .device = text_or(from.device, ""),
        .in_flight = from.in_flight == 0 ? 1 : from.in_flight,
        .format = description_of(from.frame,
                                 plain_image(from.format, from.alpha, from.packing, top_first),
                                 Format::rgba16f),
        .out_format = description_of(
            from.result, plain_image(from.out_format, from.out_alpha, from.out_packing, top_first),
            Format::rgba8),
        .schedule = {.fuse = !has(BATON_NO_FUSION), .bake_radius = has(BATON_BAKE_RADIUS)},
        .use_gl = !has(BATON_HOST_MEMORY),
        .z_buffer = !has(BATON_NO_Z_BUFFER),
        .background_build = has(BATON_BACKGROUND_BUILD),
        .time_kernels = has(BATON_TIME_KERNELS),
        .has_camera = has(BATON_HAS_CAMERA),
        .search_folders = strings_of(from.search_folders),
        .cache_folder = has(BATON_NO_DISK_CACHE) ? no_cache : text_or(from.cache_folder, ""),
        .gl_loader = from.gl_loader,
        .from_memory = has(BATON_FROM_MEMORY),
        .max_size = {from.max_width, from.max_height}};
    if (from.preset != nullptr)
        settings = with_look(std::move(settings), {.effects = from.preset->preset.effects,
                                                   .iterations = from.preset->preset.iterations});
    for (Step& step : parse_chain(strings_of(from.effects)))
        settings.effects.push_back(std::move(step));
    for (const auto* each = from.inputs; each != nullptr && *each != nullptr; ++each) {
        const baton_input input = grown(*each, "an input", offsetof(baton_input, image));
        const std::string name = given(input.name, "an input's name");
        ImageDescription format =
            description_of(input.image, plain_image(input.format, 0, input.packing, top_first),
                           name == "depth" ? Format::r32f : Format::rgba16f);
        if (input.image == nullptr && input.colour != 0) format.space = space_of(format);
        settings.inputs[name] = {format, {input.width, input.height}};
    }
    for (const auto* each = from.sources; each != nullptr && *each != nullptr; ++each) {
        const baton_source source = grown(*each, "a source");
        settings.sources[given(source.name, "a source's name")] =
            given(source.text, "a source's text");
    }
    for (const auto* each = from.callbacks; each != nullptr && *each != nullptr; ++each) {
        const baton_step step = grown(*each, "a callback");
        settings.callbacks[given(step.name, "a callback's name")] = native_step_of(step);
    }
    return settings;
}

baton_status baton_create(const baton_settings* settings, baton_pipeline** pipeline) {
    return guarded([&] {
        *given(pipeline, "the place for the pipeline") = nullptr;
        const baton_settings from = grown(settings);
        auto made = std::make_unique<baton_pipeline>(baton_pipeline{Pipeline(settings_of(from))});
        set_log(*made, from);
        *pipeline = made.release();
    });
}

void baton_destroy(baton_pipeline* pipeline) {
    delete pipeline;
}

baton_status baton_configure(baton_pipeline* pipeline, const baton_settings* settings) {
    return guarded([&] {
        const baton_settings from = grown(settings);
        pipeline_of(pipeline).configure(settings_of(from));
        set_log(*pipeline, from);
    });
}

baton_status baton_reload(baton_pipeline* pipeline, int* changed) {
    return guarded([&] {
        const bool any = pipeline_of(pipeline).reload();
        if (changed != nullptr) *changed = any ? 1 : 0;
    });
}

baton_status baton_take_error(baton_pipeline* pipeline) {
    return guarded([&] {
        if (const std::optional<std::string> error = pipeline_of(pipeline).take_error())
            bad_input("{}", *error);
    });
}

baton_status baton_restart(baton_pipeline* pipeline) {
    return guarded([&] { pipeline_of(pipeline).restart(); });
}

baton_status baton_hold_state(baton_pipeline* pipeline, int holds) {
    return guarded([&] { pipeline_of(pipeline).hold_state(holds != 0); });
}

baton_status baton_set_float(baton_pipeline* pipeline, const char* step, const char* name,
                             double value) {
    return guarded([&] {
        pipeline_of(pipeline).set_value(given(step, "the step"), given(name, "the name"), value);
    });
}

baton_status baton_set_int(baton_pipeline* pipeline, const char* step, const char* name,
                           int value) {
    return baton_set_float(pipeline, step, name, value);
}

baton_status baton_set_floats(baton_pipeline* pipeline, const char* step, const char* name,
                              const float* values, size_t count) {
    return guarded([&] {
        pipeline_of(pipeline).set_value(
            given(step, "the step"), given(name, "the name"),
            std::span(count == 0 ? values : given(values, "the values"), count));
    });
}

baton_status baton_set_doubles(baton_pipeline* pipeline, const char* step, const char* name,
                               const double* values, size_t count) {
    return guarded([&] {
        pipeline_of(pipeline).set_value(
            given(step, "the step"), given(name, "the name"),
            std::span(count == 0 ? values : given(values, "the values"), count));
    });
}

baton_status baton_set_text(baton_pipeline* pipeline, const char* step, const char* name,
                            const char* text) {
    return guarded([&] {
        Pipeline& own = pipeline_of(pipeline);
        own.set(own.step(given(step, "the step")).address, given(name, "the name"),
                given(text, "the text"));
    });
}

baton_status baton_preset_load(const char* name_or_path, baton_preset** preset) {
    return make_preset(preset,
                       [&] { return load_preset(given(name_or_path, "the preset's name")); });
}

baton_status baton_preset_load_trusted(const char* name_or_path, baton_preset** preset) {
    return make_preset(preset, [&] {
        return load_preset(given(name_or_path, "the preset's name"), NativeCode::allowed);
    });
}

baton_status baton_preset_parse(const char* text, const char* origin, baton_preset** preset) {
    return make_preset(
        preset, [&] { return parse_preset(given(text, "the text"), text_or(origin, "preset")); });
}

baton_status baton_preset_of(baton_pipeline* pipeline, baton_preset** preset) {
    return make_preset(preset, [&] {
        const Settings& settings = pipeline_of(pipeline).settings();
        return Preset{.effects = settings.effects, .iterations = settings.iterations};
    });
}

baton_status baton_preset_text(baton_preset* preset, const char* destination, const char** text) {
    return guarded([&] {
        given(preset, "the preset");
        preset->text = spell_preset(preset->preset, text_or(destination, ""));
        *given(text, "the place for the text") = preset->text.c_str();
    });
}

void baton_preset_destroy(baton_preset* preset) {
    delete preset;
}
