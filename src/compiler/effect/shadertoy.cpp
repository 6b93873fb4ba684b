// Shadertoy's passes as an effect.
#include "compiler/effect/shadertoy.hpp"

#include "compiler/effect/glsl.hpp"
#include "compiler/effect/glsl_text.hpp"
#include "compiler/effect/shader_graph.hpp"
#include "compiler/effect/shader_inputs.hpp"
#include "compiler/lang/build.hpp"
#include "compiler/lang/runtime.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

class ToyBuilder {
public:
    ToyBuilder(std::string name, const std::shared_ptr<const Source>& source, const Toy& toy)
        : toy_(toy), made_(std::move(name), source, false) {}

    Effect build() {
        made_.effect.description = toy_.description;
        for (const Toy::Page& page : toy_.passes) add_pass(page);
        for (const auto& [buffer, history] : histories_) made_.keep(history, drawn_[buffer]);
        return made_.finish(drawn_.back(), ShaderGraph::opaque);
    }

private:
    using TextureId = ShaderGraph::TextureId;
    inline static const ShaderGraph::Form buffer_form{{}, Format::rgba32f};

    /// The common code stands before the page's own.
    ShaderText read_code(const Toy::Page& page, Shader& shader) const {
        if (toy_.common) shader.files.push_back(toy_.common);
        shader.files.push_back(page.code);
        const auto own_place = [&](int line, int column) {
            Location at = shader.place_of(line).value_or(Location{page.code, 1, 1});
            at.column = column;
            return at;
        };
        try {
            const auto whole = std::make_shared<const Source>(Source{
                page.code->path, (toy_.common ? toy_.common->text + "\n" : "") + page.code->text});
            ShaderText text = modernised(whole, Dialect::webgl2, shader.loops);
            for (Location& loop : shader.loops) loop = own_place(loop.line, loop.column);
            return text;
        } catch (const Error& error) {
            const std::optional<SourceLocation>& at = error.location();
            if (!toy_.common || !at) throw;
            error_at(own_place(at->line, at->column), "{}", error.cause());
        }
    }

    TextureId texture_for(const Toy::Channel& channel) {
        using enum Toy::Channel::Kind;
        if (channel.kind == none || channel.kind == keyboard)
            return made_.add_flat("nothing", 0, channel.kind == none ? Size{1, 1} : Size{256, 3});
        if (channel.kind == buffer) {
            if (channel.buffer < std::ssize(drawn_)) return drawn_[channel.buffer];
            if (!histories_.contains(channel.buffer))
                histories_[channel.buffer] = made_.add_history("buffer", buffer_form);
            return histories_[channel.buffer];
        }
        const auto [known, is_new] =
            layers_.try_emplace({channel.layer.name, channel.layer.top_row_first, channel.decodes});
        if (!is_new) return known->second;
        // A second use of a picture, in another way, takes no key of its own.
        Binding picture = channel.layer;
        if (made_.effect.find(picture.name) >= 0) {
            picture.name += fmt::format(".{}", layers_.size());
            picture.ui = "hidden";
        }
        return known->second = made_.add_input(picture, {}, [&](const lang::Expr& pixel) {
            return channel.decodes ? lang::runtime("decode", {pixel}) : pixel;
        });
    }

    /// Buffers set themselves up when `iFrame` is 0, so it counts from when they were empty.
    void add_frame_count(ShaderInputs& inputs) {
        if (toy_.passes.size() == 1)
            return inputs.add_uniform("int", "iFrame",
                                      {ShaderGraph::built_in("Frame", lang::ints())});
        if (!frames_) {
            frames_ = made_.add_history("frames", {number(lang::ints(2), 1), Format::rgba32f});
            made_.keep(*frames_, *frames_, [](const lang::Expr& count) { return count + 1; });
        }
        inputs.add_sampler("bt_frames", *frames_, {.linear = false});
        inputs.declarations += "int iFrame = int(texelFetch(bt_frames, ivec2(0), 0).x);\n";
    }

    void add_uniforms(ShaderInputs& inputs, const ShaderText& code) {
        using namespace lang;
        const Expr time = ShaderGraph::built_in("Time", floats());
        const Expr step = ShaderGraph::built_in("TimeInc", floats());
        const auto add = [&](std::string_view type, std::string_view name, const Exprs& parts) {
            if (code.words.contains(name)) inputs.add_uniform(type, name, parts);
        };
        add("float", "iTime", {time});
        add("float", "iGlobalTime", {time});
        add("float", "iTimeDelta", {step});
        add("float", "iFrameRate",
            {number(floats(), 1) / builtin("fmax", {step, number(floats(), 1e-3)})});
        add("float[4]", "iChannelTime", Exprs(4, time));
        if (code.words.contains("iFrame")) add_frame_count(inputs);
        if (code.words.contains("iDate") && !date_) date_ = made_.add_date("iDate", 0);
        add("vec4", "iDate", {date_});
        if (code.words.contains("iMouse") && !mouse_)
            mouse_ = made_.add_parameter(
                {.name = "iMouse",
                 .tooltip = "In pixels: where the mouse was last held, and where it was pressed. "
                            "Drag in the picture to set it.",
                 .type = {.components = 4},
                 .initial = {0, 0, 0, 0},
                 .ui = "mouse"});
        add("vec4", "iMouse", {mouse_});
    }

    void add_pass(const Toy::Page& page) {
        Shader shader;
        const ShaderText code = read_code(page, shader);
        if (!code.warning.empty()) made_.effect.warnings.push_back(code.warning);
        ShaderInputs inputs(page.code->path);
        add_uniforms(inputs, code);
        std::vector<std::string> sizes;
        for (const Toy::Channel& channel : page.channels) {
            const std::string name = fmt::format("iChannel{}", sizes.size());
            const bool is_read =
                code.words.contains(name) ||
                (channel.layer.source == "src" && code.words.contains("iChannelResolution"));
            if (is_read) inputs.add_sampler(name, texture_for(channel), channel.sampling);
            sizes.push_back(is_read ? fmt::format("vec3(textureSize({}, 0), 1.0)", name)
                                    : "vec3(0.0)");
        }
        inputs.declarations +=
            fmt::format("vec3 iChannelResolution[4] = vec3[4]({});\n", join(sizes, ", "));
        shader.text = filled(fmt::format("{}{}", embedded("shaders/foreign.glsl"),
                                         embedded("shaders/shadertoy.glsl")),
                             {{"BT_PREAMBLE", inputs.preamble(shader.loops.size())},
                              {"BT_INPUTS", inputs.declarations},
                              {"BT_FRAGMENT_CODE", at_own_lines(code.text)}});
        const bool is_image = &page == &toy_.passes.back();
        drawn_.push_back(made_.add_texture("pass", is_image ? ShaderGraph::Form{} : buffer_form));
        made_.add_pass(
            page.name,
            inputs.pass(std::make_shared<const Shader>(std::move(shader)), drawn_.back()),
            is_image);
    }

    const Toy& toy_;
    ShaderGraph made_;
    std::vector<TextureId> drawn_;  ///< By the passes so far.
    std::map<int, TextureId> histories_;
    std::map<std::tuple<std::string, bool, bool>, TextureId> layers_;
    std::optional<TextureId> frames_;
    lang::Expr date_;
    lang::Expr mouse_;
};

}  // namespace

Effect effect_of(std::string name, const std::shared_ptr<const Source>& source, const Toy& toy) {
    return ToyBuilder(std::move(name), source, toy).build();
}

Effect parse_shadertoy(std::string name, const std::shared_ptr<const Source>& source) {
    Toy::Page image{"image", source};
    for (int index = 0; Toy::Channel & channel : image.channels) {
        const std::string own = fmt::format("iChannel{}", index);
        channel = {.kind = Toy::Channel::Kind::layer,
                   .layer = {.name = own, .source = index++ == 0 ? "src" : own},
                   .sampling = {.mipmapped = true, .wrap = Sampling::Wrap::repeat}};
    }
    return effect_of(std::move(name), source,
                     {.description = "A Shadertoy shader.", .passes = {image}});
}

}  // namespace baton::effect
