// The player's own pipeline, in which the hooks have their places.
#include "compiler/effect/mpv.hpp"

#include <fmt/ranges.h>

#include "compiler/effect/glsl.hpp"
#include "compiler/effect/mpv_hooks.hpp"
#include "compiler/effect/mpv_pass.hpp"
#include "compiler/lang/build.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// `scale`, `width`, `height`, and the two layers behind them come first, and then a file's
/// parameters.
constexpr int size_keys = 3;
constexpr int first_parameter = size_keys + 2;

/// A file with the values that its step has.
struct MpvUse {
    std::shared_ptr<const MpvFile> file;
    Numbers values;
};

std::string hidden_name(std::size_t step, const Binding& parameter) {
    return fmt::format("file{}.{}", step, parameter.name);
}

class Player {
public:
    using Plane = MpvHooks::Plane;

    Player(std::string name, const std::vector<MpvUse>& uses)
        : graph_(std::move(name), uses.back().file->source, true) {
        const MpvFile& last = *uses.back().file;
        std::set<std::string> names;
        for (const MpvFile::Parameter& parameter : last.parameters)
            names.insert(parameter.binding.name);
        target_ = graph_.add_target_size(names);
        std::vector<MpvHooks::File> files(uses.size());
        for (std::size_t i = uses.size(); i-- > 0;)
            files[i] = add_file(uses[i], i + 1 < uses.size() ? std::optional(i) : std::nullopt);
        graph_.effect.hooks = uses.back().file;
        graph_.effect.description =
            (last.description.empty() ? "" : last.description + ". ") + "A user shader for mpv.";
        input_ = graph_.add_input({.name = "src.picture", .source = "src"});
        hooks_.emplace(graph_, std::move(files), ShaderGraph::size_of(input_), target_);
    }

    Effect play() {
        Plane picture = hooks_->mention("LUMA CHROMA CHROMA_SCALED NATIVE")
                            ? from_planes()
                            : hooks_->run("NATIVE", {input_});
        for (const char* point : {"RGB", "MAINPRESUB", "MAIN"})
            picture = prescaled(hooks_->run(point, picture));
        const bool is_sigmoid = hooks_->mention("SIGMOID");
        const bool is_linear = is_sigmoid || hooks_->mention("LINEAR");
        if (is_linear) picture = hooks_->run("LINEAR", converted(picture, "srgb_decode"));
        if (is_sigmoid) picture = hooks_->run("SIGMOID", converted(picture, "to_sigmoid"));
        picture = hooks_->run("POSTKERNEL", scaled(hooks_->run("PREKERNEL", picture)));
        if (is_sigmoid) picture = converted(picture, "from_sigmoid");
        if (is_linear) picture = converted(picture, "srgb_encode");
        for (const char* point : {"SCALED", "PREOUTPUT", "OUTPUT"})
            picture = hooks_->run(point, picture);
        graph_.effect.switches = hooks_->switches();
        const auto clamped = [](const lang::Expr& c) {
            return lang::builtin("clamp", {c, zero(c->type), number(c->type, 1)});
        };
        return graph_.finish(picture.texture, clamped, input_);
    }

private:
    /// The parameters of an `earlier` step are hidden, since that step shows them.
    MpvHooks::File add_file(const MpvUse& use, std::optional<std::size_t> earlier) {
        MpvHooks::File file{use.file, {}};
        if (earlier) graph_.effect.includes[{"", std::to_string(*earlier)}] = use.file->source;
        for (const MpvFile::Parameter& parameter : use.file->parameters) {
            Binding binding = parameter.binding;
            if (earlier) {
                binding.name = hidden_name(*earlier, binding);
                binding.ui = "hidden";
            }
            const lang::Expr value = graph_.add_parameter(binding);
            file.values.push_back(
                parameter.is_baked ? number(value->type, use.values[file.values.size()]) : value);
        }
        return file;
    }

    /// A pass of shaders/mpv_player.glsl. `prepare` gives it what the formula needs.
    Plane own_pass(const std::string& name, const lang::Expr& size, int components,
                   const std::string& formula, const std::function<void(MpvPass&)>& prepare) {
        const auto source = std::make_shared<const Source>(Source{
            "shaders/mpv_player.glsl",
            fmt::format("#define BT_FORMULA {}\n{}{}", formula, embedded("shaders/srgb.glsl"),
                        embedded("shaders/mpv_player.glsl"))});
        const MpvFile::Hook hook{.at = {source, 1, 1}, .code = *source};
        MpvPass pass(hook);
        prepare(pass);
        const Plane made{graph_.add_texture(name, {size, format_for_components(components)}),
                         components};
        graph_.add_pass(name, pass.finish(made.texture, components), false);
        return made;
    }

    Plane converted(const Plane& from, const std::string& function) {
        Plane made =
            own_pass(function, from.size, 3, fmt::format("{}(FROM_texOff(0).rgb), 1.0", function),
                     [&](MpvPass& pass) { pass.bind({"FROM"}, from.texture, {}); });
        made.offset = from.offset;
        return made;
    }

    Plane resampled(const Plane& from, const lang::Expr& size) {
        return own_pass("scale", size, from.components, "resampled(FROM_raw, FROM_off)",
                        [&](MpvPass& pass) { pass.bind({"FROM"}, from.texture, from.offset); });
    }

    /// As in mpv, a picture that has the target's size already is moved only by whole pixels, which
    /// keeps it sharp.
    Plane scaled(Plane plane) {
        using namespace lang;
        const auto fits = [&](int axis) {
            return binary(Op::equal, part(plane.size, axis), part(target_, axis));
        };
        if (plane.offset)
            plane.offset = choose(binary(Op::logical_and, fits(0), fits(1)),
                                  builtin("round", {plane.offset}), plane.offset);
        return resampled(plane, target_);
    }

    Plane prescaled(const Plane& plane) {
        hooks_->prescaled_size = plane.size;
        hooks_->prescaled_offset = plane.offset;
        return plane;
    }

    /// Three rows, each of which takes a colour and a 1.
    lang::Exprs add_matrix(std::string_view name, const Numbers& rows) {
        lang::Exprs made;
        for (auto row = rows.begin(); row != rows.end(); row += 4)
            made.push_back(graph_.add_parameter({.name = fmt::format("{}{}", name, made.size()),
                                                 .type = {.components = 4},
                                                 .initial = {row, row + 4},
                                                 .ui = "hidden"}));
        return made;
    }

    /// Unless baton says otherwise, the input is RGB, and becomes BT.709's YCbCr of full range and
    /// size.
    Plane from_planes() {
        using namespace lang;
        const Exprs from =
            add_matrix(plane_parameters[0], {0.2126, 0.7152, 0.0722, 0, -0.114572, -0.385428, 0.5,
                                             0.5, 0.5, -0.454153, -0.045847, 0.5});
        const Exprs to = add_matrix(
            plane_parameters[1],
            {1, 0, 1.5748, -0.7874, 1, -0.187324, -0.468124, 0.327724, 1, 1.8556, 0, -0.9278});
        const Expr chroma = graph_.add_parameter({.name = std::string(plane_parameters[2]),
                                                  .type = {.components = 4},
                                                  .initial = {1, 1, 0.5, 0.5},
                                                  .ui = "hidden",
                                                  .is_size = true});
        const Expr block = convert(ints(2), select(chroma, {0, 1}));
        const Expr size = ShaderGraph::size_of(input_);
        const auto split = [&](MpvPass& pass) {
            pass.bind({"FROM"}, input_, {});
            pass.inputs.add_uniform("mat3x4", "rows", from);
            pass.inputs.add_uniform("ivec2", "block", {block});
        };
        Plane colour = own_pass(
            "chroma", (size + block - 1) / block, 2,
            "(vec4(texelFetch(FROM_raw, BT_PIXEL * block, 0).rgb, 1.0) * rows).yzxx", split);
        colour.offset = (number(floats(2), 0.5) - select(chroma, {2, 3})) *
                        (number(floats(2), 1) - number(floats(2), 1) / select(chroma, {0, 1}));
        const Plane luma = hooks_->run(
            "LUMA",
            own_pass("luma", size, 1,
                     "vec4(texelFetch(FROM_raw, BT_PIXEL, 0).rgb, 1.0) * rows, 1.0", split));
        colour = hooks_->run("CHROMA", colour);
        // The chroma is moved as far as the luma lies out of place, and the last scaler moves both
        // back.
        if (luma.offset)
            colour.offset = colour.offset - luma.offset * convert(floats(2), colour.size) /
                                                convert(floats(2), luma.size);
        colour = hooks_->run("CHROMA_SCALED", resampled(colour, luma.size));
        Plane picture = own_pass("merge", luma.size, 3, "Y_texOff(0).r, C_texOff(0).rg, 1.0",
                                 [&](MpvPass& pass) {
                                     pass.bind({"Y"}, luma.texture, {});
                                     pass.bind({"C"}, colour.texture, {});
                                 });
        picture.offset = luma.offset;
        const Plane native = hooks_->run("NATIVE", prescaled(picture));
        picture = own_pass("rgb", native.size, 3, "vec4(FROM_texOff(0).rgb, 1.0) * rows, 1.0",
                           [&](MpvPass& pass) {
                               pass.bind({"FROM"}, native.texture, {});
                               pass.inputs.add_uniform("mat3x4", "rows", to);
                           });
        picture.offset = native.offset;
        return prescaled(picture);
    }

    ShaderGraph graph_;
    lang::Expr target_;
    ShaderGraph::TextureId input_ = -1;
    std::optional<MpvHooks> hooks_;
};

std::vector<MpvUse> uses_of(std::span<const Instance> steps) {
    std::vector<MpvUse> uses;
    for (const Instance& step : steps) {
        MpvUse& use = uses.emplace_back(MpvUse{step.effect->hooks, {}});
        for (const MpvFile::Parameter& parameter : use.file->parameters)
            use.values.push_back(
                parameter.is_baked ? step.values[first_parameter + use.values.size()][0] : 0);
    }
    return uses;
}

}  // namespace

Effect parse_mpv(std::string name, const std::shared_ptr<const Source>& source) {
    MpvUse use{std::make_shared<const MpvFile>(read_mpv_file(source)), {}};
    for (const MpvFile::Parameter& parameter : use.file->parameters)
        use.values.push_back(parameter.binding.initial[0]);
    return Player(std::move(name), {use}).play();
}

Effect effect_of_run(std::span<const Instance> steps) {
    return Player(steps.back().effect->name, uses_of(steps)).play();
}

std::string key_of_run(std::span<const Instance> steps) {
    std::string key;
    for (const MpvUse& use : uses_of(steps))
        key += fmt::format("\n{} {:x} {}", use.file->source->path,
                           hash_bytes(use.file->source->text), use.values);
    return key;
}

Effect idle_twin(const Effect& effect) {
    Effect idle = effect;
    idle.bindings.resize(first_parameter + effect.hooks->parameters.size());
    std::erase_if(idle.bindings,
                  [](const Binding& binding) { return binding.kind == Binding::Kind::layer; });
    idle.code = std::make_shared<const Code>();
    idle.switches.clear();
    return idle;
}

void join_run(std::span<Instance> steps, std::shared_ptr<const Effect> joined,
              const std::vector<std::shared_ptr<const Effect>>& idle) {
    Instance whole = instantiate(std::move(joined));
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const Instance& step = steps[i];
        const auto is_set = [&](int key) {
            return step.values[key] != step.effect->bindings[key].initial;
        };
        if (is_set(0) || is_set(1) || is_set(2))
            std::copy_n(step.values.begin(), size_keys, whole.values.begin());
        for (int index = first_parameter;
             const MpvFile::Parameter& parameter : step.effect->hooks->parameters)
            whole.values[whole.effect->find(i + 1 < steps.size() ? hidden_name(i, parameter.binding)
                                                                 : parameter.binding.name)] =
                step.values[index++];
    }
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
        Instance& step = steps[i];
        step.values.erase(step.values.begin() + size_keys, step.values.begin() + first_parameter);
        step.values.resize(idle[i]->bindings.size());
        step.effect = idle[i];
    }
    steps.back().effect = whole.effect;
    steps.back().values = whole.values;
}

}  // namespace baton::effect
