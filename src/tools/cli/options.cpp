#include "tools/cli/options.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

using Text = const std::string&;

Size parse_size(std::string_view option, Text text) {
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    const std::int64_t width = to_integer(sides.front()).value_or(0);
    const std::int64_t height = to_integer(sides.back()).value_or(0);
    if (sides.size() != 2 || width < 1 || height < 1)
        bad_usage("{}: expected WIDTHxHEIGHT, as in 1920x1080, not '{}'", option, text);
    if (std::max(width, height) > limits::picture_side) {
        bad_usage("{}: {} is too large; the limit is {} a side", option, text,
                  limits::picture_side);
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

double parse_number(std::string_view option, Text text, double low, double high) {
    const std::optional<double> value = to_number(text);
    if (!value || *value < low || *value > high)
        bad_usage("{}: expected a number from {} to {}, not '{}'", option, low, high, text);
    return *value;
}

/// A number, or a fraction such as 24000/1001.
double parse_rate(Text text) {
    const std::vector<std::string_view> parts = split(text, '/');
    if (parts.size() != 2) return parse_number("--fps", text, 0.001, 1e6);
    const double under = parse_number("--fps", std::string(parts[1]), 1, 1e9);
    return parse_number("--fps", std::string(parts[0]), 0.001 * under, 1e6 * under) / under;
}

void parse_frames(Options& options, Text text) {
    const std::size_t dots = text.find("..");
    const bool range = dots != std::string::npos;
    const std::int64_t first = range ? to_integer(text.substr(0, dots)).value_or(-1) : 0;
    const std::int64_t last = range ? to_integer(text.substr(dots + 2)).value_or(-1)
                                    : std::max<std::int64_t>(to_integer(text).value_or(0), 0) - 1;
    if (first < 0 || last < first || last >= 1 << 30)
        bad_usage("--frames: expected a count or FIRST..LAST, not '{}'", text);
    options.frames.by_number = range;
    options.frames.first = static_cast<int>(first);
    options.frames.last = static_cast<int>(last);
}

/// Adds options to one command, under one heading of its help.
class Group {
public:
    Group(CLI::App& command, std::string heading)
        : command_(command), heading_(std::move(heading)) {}

    CLI::Option* value(Text name, Text type, Text help, const std::function<void(Text)>& set) {
        return command_.add_option_function<std::string>(name, set, help)
            ->option_text(type)
            ->group(heading_)
            ->take_last();
    }
    CLI::Option* text(Text name, Text type, Text help, std::string& to) {
        return value(name, type, help, [&to](Text given) { to = given; });
    }
    void list(Text name, Text type, Text help,
              const std::function<void(const std::vector<std::string>&)>& set) {
        command_.add_option_function<std::vector<std::string>>(name, set, help)
            ->option_text(type)
            ->group(heading_)
            ->allow_extra_args(false);
    }
    void flag(Text name, Text help, const std::function<void()>& set) {
        command_.add_flag_callback(name, set, help)->group(heading_);
    }

    template <class To>
    void whole(Text name, Text help, To& to, int low, int high) {
        value(name, "N", help, [=, &to](Text given) {
            const std::int64_t number = to_integer(given).value_or(low - 1);
            if (number < low || number > high)
                bad_usage("{}: expected a whole number from {} to {}, not '{}'", name, low, high,
                          given);
            to = static_cast<int>(number);
        });
    }

    template <class To>
    void format(Text name, Text help, To& to, const std::map<std::string, Format>& names) {
        std::vector<std::string> known;
        known.reserve(names.size());
        for (const auto& entry : names) known.push_back(entry.first);
        value(name, join(known, "|"), help, [=, &to](Text given) {
            if (!names.contains(given))
                bad_usage("{}: '{}' is not one of {}", name, given, join(known, ", "));
            to = names.at(given);
        });
    }

private:
    CLI::App& command_;
    std::string heading_;
};

std::vector<std::string> names_of(std::string Mode::* part) {
    std::vector<std::string> names;
    for (const ModeInfo& each : plain_toolchain().modes()) {
        if (std::ranges::count(names, each.mode.*part) == 0) names.push_back(each.mode.*part);
    }
    return names;
}

/// Completion reads the choices from the help, in this form.
std::string choices_of(std::string Mode::* part) {
    return "auto|" + join(names_of(part), "|");
}

void add_backend(CLI::App& command, Options& o) {
    Group(command, "Mode")
        .text("--backend", choices_of(&Mode::backend) + "|fastest", "What runs the effects",
              o.settings.mode.backend);
}

void add_device(CLI::App& command, Options& o) {
    Group g(command, "Mode");
    g.text("--device", "INDEX|NAME", "A device's index, or part of its name", o.settings.device);
    g.text("--context", "auto|egl|glx", "The kind of OpenGL context", o.context)
        ->check(CLI::IsMember({"auto", "egl", "glx"}));
}

void add_mode(CLI::App& command, Options& o) {
    add_backend(command, o);
    add_device(command, o);
    Group g(command, "Mode");
    g.text("--route", choices_of(&Mode::route), "How frames pass between OpenGL and the back end",
           o.settings.mode.route);
    g.text("--sync", choices_of(&Mode::sync), "How each side waits for the other",
           o.settings.mode.sync);
    g.whole("--in-flight", "Frames in flight, 1 to 4: more throughput, more latency",
            o.settings.in_flight, 1, limits::frames_in_flight);
}

std::string space_choices() {
    return fmt::format("{}", fmt::join(words(space_names), "|"));
}

void add_chain(CLI::App& command, Options& o) {
    Group g(command, "Look");
    g.list("-e,--effect", "NAME[:KEY=VALUE...]",
           "An effect, by name or file; repeat it for a chain, or give 'none'",
           [&o](const auto& steps) { o.look.effects = parse_chain(steps); });
    g.text("--preset", "NAME|FILE",
           "cinema, dusk, film, glare, ink, neon, noir, a preset file or a screenshot", o.preset);
    g.flag("--allow-native", "Let presets run the kernel files and plug-ins that they name",
           [&o] { o.native = NativeCode::allowed; });
    g.list("--layer", "NAME=FILE",
           "A picture or clip for effects that bind NAME; FILE:LAYER picks a layer of the file, "
           "and FILE:raw skips colour conversion",
           [&o](const auto& layers) {
               for (Text layer : layers) {
                   const std::size_t equals = layer.find('=');
                   if (equals == 0 || equals == std::string::npos)
                       bad_usage("--layer: expected NAME=FILE, not '{}'", layer);
                   o.look.layers[layer.substr(0, equals)] = layer.substr(equals + 1);
               }
           });
}

void add_look(CLI::App& command, Options& o) {
    const std::map<std::string, Format> formats{
        {"rgba8", Format::rgba8}, {"rgba16f", Format::rgba16f}, {"rgba32f", Format::rgba32f}};
    add_chain(command, o);
    Group g(command, "Look");
    g.text("--scene", "demo|grid", "What OpenGL draws", o.scene.scene)
        ->check(CLI::IsMember({"demo", "grid"}));
    g.text("--env", "FILE", "A panorama for the scene's sky and light", o.scene.environment);
    g.list("--deform", "NAME[:KEY=VALUE...]",
           "A deformer, by name or file; repeat it, or give 'none'",
           [&o](const auto& steps) { o.look.deformers = parse_chain(steps); });
    g.value("--grid", "NxM", "The grid's points (200x200)", [&o](Text size) {
        const Size points = *(o.scene.grid = parse_size("--grid", size));
        if (std::min(points.width, points.height) < 2 ||
            std::max(points.width, points.height) > 4096) {
            bad_usage("--grid: each side has 2 to 4096 points");
        }
    });
    g.whole("--iterations", "How many times each iterating step runs", o.look.iterations, 1,
            limits::iterations);
    g.value("--precision", "32|64", "Bits of fpreal in deformers", [&o](Text bits) {
        if (bits != "32" && bits != "64")
            bad_usage("--precision: expected 32 or 64, not '{}'", bits);
        o.look.precision = bits == "32" ? 32 : 64;
    });
    g.value("--size", "WxH", "The frame's size",
            [&o](Text size) { o.scene.size = parse_size("--size", size); });
    g.value("--time", "SECONDS", "The time of frame 0",
            [&o](Text t) { o.time = parse_number("--time", t, -1e9, 1e9); });
    g.format("--format", "The pixel format of the frame that effects read", o.scene.format,
             formats);
    g.format("--out-format", "The pixel format of the result", o.picture.format, formats);
    g.value("--alpha", "none|straight|premultiplied",
            "What the input's alpha is, whatever its file says", [&o](Text name) {
                o.scene.alpha = alpha_named(name);
                if (!o.scene.alpha)
                    bad_usage("--alpha: '{}' is not one of none, straight, premultiplied", name);
            });
    g.value("--in-space", space_choices() + "|raw",
            "The input's colour space, whatever its file says", [&o](Text name) {
                if (name != "raw") named_space(name, false);
                o.scene.in_space = name;
            });

    Group s(command, "Schedule");
    Schedule& schedule = o.settings.schedule;
    s.flag("--no-fuse", "One kernel for each stage", [&] { schedule.fuse = false; });
    s.flag("--tiles", "Use shared-memory tiles even where they do not pay",
           [&] { schedule.tiles = true; });
    s.flag("--no-tiles", "Read neighbours directly", [&] { schedule.tiles = false; });
    s.value("--block", "WxH", "Pixels for each work-group; the planner chooses by default",
            [&](Text size) { schedule.block = parse_size("--block", size); });
    s.flag("--in-place", "Write the result over the frame, where possible",
           [&] { schedule.in_place = true; });
}

void add_output(CLI::App& command, Options& o) {
    const std::map<std::string, Format> raw{
        {"rgba", Format::rgba8},        {"rgb24", Format::rgb8},
        {"rgba64le", Format::rgba16},   {"rgbaf16le", Format::rgba16f},
        {"rgbaf32le", Format::rgba32f}, {"gbrpf32le", Format::gbrp32f}};
    Group g(command, "Output");
    g.text(
         "-o,--output", "OUT",
         "A picture, a video, a pattern such as f_%04d.png, a folder, an .obj, or - for raw video",
         o.output)
        ->required();
    g.flag("--replace", "Let an output replace an input, a layer or a read-only file",
           [&o] { o.replace = true; });
    g.value("--frames", "N|A..B", "A count, or a range that includes both ends",
            [&o](Text text) { parse_frames(o, text); });
    g.value("--fps", "N", "Frames each second (60; for numbered pictures, 24)",
            [&o](Text text) { o.scene.fps = o.frames.fps = parse_rate(text); });
    g.whole("--warm-up", "Replay only this many frames before a range, to build up state",
            o.frames.warm_up, 0, 1 << 30);
    g.text("--codec", fmt::format("{}", fmt::join(words(video::codec_names), "|")),
           "A video's codec (h264; in WebM, vp9; with alpha, prores or ffv1)", o.codec);
    g.whole("--quality", "A video's constant rate factor: lower is better (18 for h264)", o.quality,
            0, 63);
    g.text("--ext", "EXT", "The kind of file to write into a folder (png)", o.extension);
    g.value("--bits", "8|10|12|16|32",
            "Bits for each channel of the output; by default the input's", [&o](Text bits) {
                if (!is_one_of(bits, "8 10 12 16 32"))
                    bad_usage("--bits: expected 8, 10, 12, 16 or 32, not '{}'", bits);
                o.picture.bits = std::stoi(bits);
            });
    g.value("--out-space", space_choices(),
            "The output's colours (the input's if they are wide; else srgb, or linear for floats)",
            [&o](Text name) {
                named_space(name, false);
                o.picture.space = name;
            });
    g.flag("--no-metadata", "Leave out the input's EXIF, XMP and tags, such as its date and place",
           [&o] { o.picture.metadata = false; });
    g.format("--pix-fmt", "Raw video on standard input (rgba)", o.pixel_format, raw);
    g.format("--out-pix-fmt", "Raw video on standard output, when the input is raw too (rgba)",
             o.out_pixel_format, raw);
}

void add_injection(CLI::App& command, Options& o) {
    add_chain(command, o);
    add_mode(command, o);
    command.remove_option(command.get_option("--context"));
    Group g(command, "Program");
    inject::Request& request = o.injection;
    g.flag("--panel", "Edit the effects in a window of their own", [&] { o.panel = true; });
    g.value("--near", "DISTANCE", "The program's near plane, for effects that read depth",
            [&](Text text) { request.near = parse_number("--near", text, 1e-9, 1e12); });
    g.value("--far", "DISTANCE", "Its far plane; for reversed depth, swap the two",
            [&](Text text) { request.far = parse_number("--far", text, 1e-9, 1e12); });
    g.value("--fov", "DEGREES", "Its vertical field of view (60)",
            [&](Text text) { request.fov = parse_number("--fov", text, 1, 179); });
    g.text("--toggle-key", "KEY", "Turns the effects off and on (F8)", request.toggle_key);
    g.text("--screenshot-key", "KEY", "Saves the frame in screenshots/ (F12)",
           request.screenshot_key);
}

/// Options before a command are parsed as the window's, and reach the command if it has them too.
void note_given(const CLI::App& app, Options& o) {
    const std::vector<CLI::App*> commands = app.get_subcommands();
    const auto note = [&](const CLI::App& from) {
        for (const CLI::Option* option : from.get_options()) {
            if (option->count() == 0 || option->get_lnames().empty()) continue;
            const std::string name = "--" + option->get_lnames()[0];
            if (commands.empty() || commands[0]->get_option_no_throw(name) != nullptr) {
                o.given.insert(name);
            } else {
                say(fmt::format("warning: {} has no effect on '{}'", name, o.command));
            }
        }
    };
    note(app);
    if (!commands.empty()) note(*commands[0]);
    if (o.given.contains("--tiles") && o.given.contains("--no-tiles")) {
        warn_unused(o, *o.settings.schedule.tiles ? "--no-tiles" : "--tiles",
                    "beside its opposite");
    }
}

}  // namespace

std::optional<Options> parse_options(int count, const char* const* arguments) {
    Options o;
    o.settings.hint_wording = word_as_flag;
    CLI::App app(
        "Real-time post-processing: OpenGL draws; OpenCL, CUDA or GLSL runs the effects.\n"
        "With no command it opens the live window.",
        "baton");
    app.set_version_flag("--version", fmt::format("baton {}.{}.{}", BATON_VERSION_MAJOR,
                                                  BATON_VERSION_MINOR, BATON_VERSION_PATCH));
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(36);
    const auto command = [&](Text name, Text help, Text operand = "", Text operand_help = "") {
        CLI::App* added =
            app.add_subcommand(name, help)->callback([&o, name] { o.command = name; });
        if (!operand.empty()) added->add_option(operand, o.files, operand_help);
        return added;
    };
    const std::string files = "Pictures, clips, models, presets, effects or look-up tables";
    app.add_option("FILE", o.files, files);
    add_look(app, o);
    add_mode(app, o);
    Group window(app, "Window");
    window.flag("--no-vsync", "Do not wait for the display", [&] { o.vsync = false; });
    window.flag("--tour", "Start with a few captioned stops that show the hand-over",
                [&] { o.tour = true; });
    window.value("--ui-scale", "FACTOR", "The panel's size; by default it follows the display",
                 [&](Text text) { o.ui_scale = parse_number("--ui-scale", text, 0.5, 4); });

    CLI::App* render = command("render", "Make frames with no window or display", "FILE",
                               files + "; or - for raw video");
    add_output(*render, o);
    add_look(*render, o);
    add_mode(*render, o);
    for (CLI::App* each : {&app, render})
        Group(*each, "Mode")
            .text("--trace", "FILE.json", "Record each frame's timeline, in Chrome's trace format",
                  o.trace);

    add_injection(
        *command("run", "Apply effects to another OpenGL program: baton run [OPTIONS] -- PROGRAM",
                 "PROGRAM", "After --, the program and its arguments"),
        o);

    CLI::App* doctor = command("doctor", "List the devices, and try every mode");
    add_mode(*doctor, o);
    Group(*doctor, "Options")
        .whole("--timeout", "Seconds before a query counts as hung (30)", o.timeout, 1, 3600);
    CLI::App* query = command("query", "The process that doctor runs")->group("");
    add_device(*query, o);
    query->add_option("--first", o.first_query);

    CLI::App* bench = command("bench", "Time the modes and the kernels, and recommend a mode");
    add_mode(*bench, o);
    Group b(*bench, "Options");
    b.value("--size", "WxH", "The frame (3840x2160; on a CPU 1280x720)",
            [&](Text size) { o.scene.size = parse_size("--size", size); });
    b.list("--only", "SUITE",
           "modes, handover, timeline, kernels, effects, shaders, host, geometry, expressions or "
           "costs",
           [&](const auto& names) { o.suites = names; });
    b.text("--svg", "FILE", "Also draw a chart", o.svg);

    CLI::App* effects = command("effects", "List the effects and deformers, or describe one",
                                "NAME", "An effect's name or file");
    add_backend(
        *command("check", "Compile effects without running them", "FILE", "Effect files or names"),
        o);
    CLI::App* plan = command("plan", "Show the kernels that a chain becomes", "FILE",
                             "A preset, or effect files");
    add_look(*plan, o);
    add_mode(*plan, o);
    Group(*plan, "Options")
        .text("--emit", join(names_of(&Mode::backend), "|"), "Print the generated source", o.emit)
        ->check(CLI::IsMember(names_of(&Mode::backend)));
    Group starter(*command("new", "Write a starter effect file", "NAME",
                           "The file's name without its extension; it may have a folder"),
                  "Options");
    starter.text("--from", "EFFECT", "Start from a copy of this effect", o.model);
    starter.flag("--cuda", "Write a CUDA kernel, NAME.cu", [&o] { o.starters.insert(".cu"); });
    starter.flag("--opencl", "Write an OpenCL kernel, NAME.cl", [&o] { o.starters.insert(".cl"); });
    starter.flag("--glsl", "Write a compute shader, NAME.comp",
                 [&o] { o.starters.insert(".comp"); });
    effects->add_flag("--source", o.source, "Print its file, or a header such as noise.h");
    for (CLI::App* each : {doctor, bench, effects, plan})
        each->add_flag("--json", o.json, "Print JSON");

    // The parser would read meaning into some of another program's arguments, such as [a,b].
    const std::vector<std::string> all(arguments, arguments + count);
    const auto dashes = std::ranges::find(all, "--");
    if (dashes != all.end() && std::count(all.begin(), dashes, "run") > 0) {
        o.program.assign(dashes + 1, all.end());
        count = static_cast<int>(dashes - all.begin());
    }
    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        bad_usage("{}; see baton --help", error.what());
    }
    if (o.command != "run") o.files.insert(o.files.end(), o.program.begin(), o.program.end());
    note_given(app, o);
    return o;
}

Toolchain plain_toolchain() {
    return Toolchain({.use_gl = false, .hint_wording = word_as_flag});
}

}  // namespace baton::cli
