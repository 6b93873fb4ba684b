// An ISF file, of version 1 or 2, as an effect.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/effect/extents.hpp"
#include "compiler/effect/glsl.hpp"
#include "compiler/effect/glsl_text.hpp"
#include "compiler/effect/shader_graph.hpp"
#include "compiler/effect/shader_inputs.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Json = nlohmann::ordered_json;

/// Hosts take a comma before a closing bracket, and line ends inside strings.
std::string strict(std::string text) {
    bool quoted = false;
    std::size_t comma = std::string::npos;
    for (std::size_t i = 0; i < text.size(); ++i) {
        char& c = text[i];
        if (quoted && c == '\\') {
            ++i;
        } else if (static_cast<unsigned char>(c) <= ' ') {
            if (quoted) c = ' ';
        } else {
            if (!quoted && (c == ']' || c == '}') && comma != std::string::npos) text[comma] = ' ';
            quoted ^= c == '"';
            comma = !quoted && c == ',' ? i : std::string::npos;
        }
    }
    return text;
}

Location place_of(const std::shared_ptr<const Source>& source, std::size_t offset) {
    const std::string_view before = std::string_view(source->text).substr(0, offset);
    return {source, static_cast<int>(std::ranges::count(before, '\n')) + 1,
            static_cast<int>(before.size() - before.rfind('\n'))};
}

Json read_header(const std::shared_ptr<const Source>& source) {
    const std::size_t start = source->text.find("/*") + 2;
    const std::size_t end = source->text.find("*/", start);
    if (end == std::string::npos) error_at(place_of(source, start), "this comment is not closed");
    const auto shallow = [&](int depth, Json::parse_event_t, const Json&) {
        if (depth > 16) error_at(place_of(source, start), "its JSON is nested too deeply");
        return true;
    };
    try {
        // A credit may be in an older encoding, which JSON refuses.
        const Json text = Json::parse(Json(strict(source->text.substr(start, end - start)))
                                          .dump(-1, ' ', false, Json::error_handler_t::replace));
        return Json::parse(text.get<std::string>(), shallow, true, true);
    } catch (const Json::parse_error& error) {
        const std::string_view text = error.what();
        error_at(place_of(source, start + error.byte - 1), "this is not JSON: {}",
                 text.substr(text.find(": ") + 2));
    } catch (const Json::exception& error) {
        error_at(place_of(source, start), "this is not JSON: {}", error.what());
    }
}

/// Null if it is absent. Hosts do not mind the key's case.
const Json& member(const Json& object, std::string_view key) {
    static const Json absent;
    for (auto item = object.begin(); object.is_object() && item != object.end(); ++item) {
        if (lower_case(item.key()) == lower_case(key)) return *item;
    }
    return absent;
}

std::string text_of(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

/// People write numbers as strings and as booleans too.
std::optional<double> number_of(const Json& value) {
    const std::string text = lower_case(text_of(value));
    const std::optional<double> number = is_one_of(text, "true yes")   ? 1
                                         : is_one_of(text, "false no") ? 0
                                                                       : to_number(text);
    return number ? std::optional(std::clamp(*number, -1e30, 1e30)) : number;
}

Numbers numbers_of(const Json& value, Numbers otherwise) {
    for (std::size_t i = 0; i < otherwise.size(); ++i)
        otherwise[i] = number_of(value.is_array() && i < value.size() ? value[i] : value)
                           .value_or(otherwise[i]);
    return otherwise;
}

/// What the reference host, VVISF, gives an input that has no DEFAULT.
Numbers start_of(std::string_view type, const Json& input, int count) {
    const std::optional<double> low = number_of(member(input, "MIN"));
    const std::optional<double> high = number_of(member(input, "MAX"));
    if (type == "float") return {low && high ? (*low + *high) / 2 : 0.5};
    Numbers start(count, type == "bool" ? 1 : 0);
    return start;
}

/// What passes draw into.
struct IsfBuffer {
    std::string name{};
    std::array<std::string, 2> size{};  ///< In the effect language; empty for the chain's.
    bool persistent = false;
    bool floats = false;
};

class IsfReader {
public:
    IsfReader(std::string name, const std::shared_ptr<const Source>& source)
        : source_(source),
          header_(read_header(source)),
          made_(std::move(name), source, false),
          inputs_(source->path),
          shader_{.files = {source}} {}

    Effect read(const lang::Includer& includer) {
        read_code(includer);
        made_.effect.description = text_of(member(header_, "DESCRIPTION"));
        if (const std::string credit = text_of(member(header_, "CREDIT")); !credit.empty())
            made_.effect.description += fmt::format(
                "{}ISF; credit: {}", made_.effect.description.empty() ? "" : ". ", credit);
        add_uniform("float", "TIME", {ShaderGraph::built_in("Time", lang::floats())});
        const lang::Expr frame = ShaderGraph::built_in("Frame", lang::ints());
        const lang::Expr has_begun = binary(lang::Op::not_equal, frame, lang::integer(0));
        add_uniform("float", "TIMEDELTA",
                    {ShaderGraph::built_in("TimeInc", lang::floats()) *
                     convert(lang::floats(), has_begun)});
        add_uniform("int", "FRAMEINDEX", {frame});
        if (words_.contains("DATE")) add_uniform("vec4", "DATE", {made_.add_date("DATE", 1)});
        read_inputs();
        for (const auto& item : member(header_, "IMPORTED").items()) {
            const std::string name = checked(member(header_, "IMPORTED").is_array()
                                                 ? text_of(member(item.value(), "NAME"))
                                                 : item.key());
            const Json& path = member(item.value(), "PATH");
            if (!path.is_string())
                fail(name, "an import needs the PATH of one picture; cube maps are left out");
            add_image(
                {.name = name,
                 .source = name,
                 .file = (Path(source_->path).parent_path() / text_of(path)).lexically_normal()});
        }
        return made_.finish(read_passes());
    }

private:
    std::string take(const std::shared_ptr<const Source>& file,
                     std::optional<lang::Token>* varying = nullptr) {
        ShaderText text = modernised(file, Dialect::desktop, shader_.loops);
        if (!text.warning.empty()) made_.effect.warnings.push_back(text.warning);
        if (varying != nullptr) *varying = text.varying;
        words_.merge(text.words);
        return at_own_lines(text.text);
    }

    void read_code(const lang::Includer& includer) {
        std::optional<lang::Token> input;
        code_["BT_FRAGMENT_CODE"] = take(source_, &input);
        const std::string vertex = Path(source_->path).filename().replace_extension(".vs");
        shader_.vertex_file = includer(vertex, *source_);
        if (shader_.vertex_file) {
            code_["BT_VERTEX_CODE"] =
                take(made_.effect.includes[{source_->path, vertex}] = shader_.vertex_file);
            return;
        }
        code_["BT_VERTEX_CODE"] = "void bt_clear() {}\nvoid main() { isf_vertShaderInit(); }";
        if (input)
            made_.effect.warnings.push_back(
                diagnostic(input->at, "warning",
                           fmt::format("nothing sets '{}', since there is no {} beside this file",
                                       input->text, vertex)));
    }

    void add_uniform(std::string_view type, std::string_view name, const lang::Exprs& parts) {
        if (words_.contains(name)) inputs_.add_uniform(type, name, parts);
    }

    void declare(const std::string& name, ShaderGraph::TextureId texture) {
        if (std::ranges::count(samplers_, name) > 0)
            fail(name, "there are two images of this name");
        samplers_.push_back(name);
        inputs_.add_sampler(name, texture, {});
        // ISF's older hosts gave these.
        const std::string size = fmt::format("vec2(textureSize({}, 0))", name);
        for (const auto& [type, part, value] : {std::tuple{"vec2", "imgSize", size},
                                                {"vec4", "imgRect", "vec4(0, 0, " + size + ")"},
                                                {"bool", "flip", "false"}}) {
            const std::string own = fmt::format("_{}_{}", name, part);
            if (words_.contains(own))
                inputs_.declarations += fmt::format("{} {} = {};\n", type, own, value);
        }
    }

    void add_image(const Binding& layer) { declare(layer.name, made_.add_input(layer)); }

    [[nodiscard]] Location place(const std::string& word) const {
        const std::size_t at = source_->text.find('"' + word + '"');
        return place_of(source_, at == std::string::npos ? 0 : at);
    }
    [[noreturn]] void fail(const std::string& name, std::string_view fault) const {
        error_at(place(name), "'{}': {}", name, fault);
    }

    /// It goes into the shader's text.
    [[nodiscard]] std::string checked(const std::string& name) const {
        const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        if (name.empty() || name.size() > 200 || name[0] <= '9' ||
            !std::ranges::all_of(name, allowed))
            fail(name, "this is not a name that GLSL allows");
        return name;
    }

    void read_inputs() {
        const Json& inputs = member(header_, "INPUTS");
        std::vector<std::string> images;
        for (const Json& input : inputs) {
            if (text_of(member(input, "TYPE")) == "image")
                images.push_back(text_of(member(input, "NAME")));
        }
        const auto chain = std::ranges::find_if(images, [](const std::string& name) {
            return is_one_of(name, "inputImage startImage");
        });
        for (const Json& input : inputs) {
            const std::string name = checked(text_of(member(input, "NAME")));
            const std::string type = text_of(member(input, "TYPE"));
            if (type == "image") {
                add_image({.name = name,
                           .source = name == (chain == images.end() ? images[0] : *chain) ? "src"
                                                                                          : name});
            } else if (is_one_of(type, "audio audioFFT")) {
                made_.effect.warnings.push_back(
                    diagnostic(place(name), "warning",
                               fmt::format("baton has no sound, so '{}' is silent", name)));
                const double samples = number_of(member(input, "MAX")).value_or(256);
                declare(name,
                        made_.add_flat(name, type == "audio" ? 0.5 : 0,
                                       {static_cast<int>(std::clamp(samples, 1.0, 4096.0)), 2}));
            } else {
                read_parameter(name, type, input);
            }
        }
    }

    void read_parameter(const std::string& name, const std::string& type, const Json& input) {
        const std::map<std::string, std::pair<const char*, int>> types{
            {"float", {"float", 1}}, {"long", {"int", 1}},     {"bool", {"bool", 1}},
            {"event", {"bool", 1}},  {"point2D", {"vec2", 2}}, {"color", {"vec4", 4}}};
        if (!types.contains(type))
            fail(name, fmt::format("ISF has no TYPE '{}' that baton knows", type));
        const auto [declared, count] = types.at(type);
        const Numbers low = numbers_of(member(input, "MIN"), Numbers(count, 0));
        const Numbers high = numbers_of(member(input, "MAX"), Numbers(count, 1));
        Binding parameter{
            .name = name,
            .tooltip = text_of(member(input, "LABEL")),
            .type = {.components = count},
            .initial = numbers_of(member(input, "DEFAULT"), start_of(type, input, count))};
        // A point with no range is in pixels.
        if (type != "point2D" || !member(input, "MAX").is_null()) {
            parameter.min = std::min(std::ranges::min(low), std::ranges::min(high));
            parameter.max = std::max(std::ranges::max(low), std::ranges::max(high));
        }
        if (type == "color") parameter.ui = "display_color";
        if (is_one_of(type, "long bool event")) {
            const auto whole = [](double number) {
                return std::clamp(std::round(number), -2e9, 2e9);
            };
            const Json& values = member(input, "VALUES");
            const Json& labels = member(input, "LABELS");
            for (std::size_t i = 0; values.is_array() && i < values.size(); ++i)
                parameter.labels[static_cast<int>(whole(number_of(values[i]).value_or(0)))] =
                    text_of(labels.is_array() && i < labels.size() ? labels[i] : values[i]);
            if (!parameter.labels.empty()) {
                parameter.min = parameter.labels.begin()->first;
                parameter.max = parameter.labels.rbegin()->first;
                if (member(input, "DEFAULT").is_null() && !parameter.labels.contains(0))
                    parameter.initial = {*parameter.min};
            }
            parameter.type.scalar = Type::Scalar::integer;
            parameter.initial.assign(1, whole(parameter.initial[0]));
            parameter.min = std::min(whole(*parameter.min), parameter.initial[0]);
            parameter.max = std::max(whole(*parameter.max), parameter.initial[0]);
        }
        add_uniform(declared, name, {made_.add_parameter(std::move(parameter))});
    }

    /// Such as "floor($WIDTH / 2)", in the effect language.
    [[nodiscard]] std::string side_of(const Json& formula) const {
        std::string text = text_of(formula);
        if (text.empty()) return text;
        std::ranges::replace(text, '$', '@');
        std::string written;
        bool is_variable = false;
        for (const lang::Token& token : lang::lex(text)) {
            if (std::exchange(is_variable, token.is("@"))) {
                written += fmt::format("((float)@{}) ", token.is("WIDTH")    ? "xres"
                                                        : token.is("HEIGHT") ? "yres"
                                                                             : token.text);
            } else if (!is_variable) {
                written += (token.kind == lang::Token::Kind::number ? "(float)" + token.text
                            : token.is("abs")                       ? "fabs"
                                                                    : token.text) +
                           " ";
            }
        }
        return fmt::format("fmax(floor({}), 1.0f)", written);
    }

    ShaderGraph::Form form_of(const IsfBuffer& buffer) {
        Binding layer{.format = buffer.floats ? Format::rgba32f : Format::rgba8};
        if (buffer.size == std::array<std::string, 2>{}) return {{}, layer.format};
        const Location top{source_, 1, 1};
        lang::Word size{
            "size", top,
            lang::lex(fmt::format("{{{}, {}}}", buffer.size[0].empty() ? "@xres" : buffer.size[0],
                                  buffer.size[1].empty() ? "@yres" : buffer.size[1]))};
        for (lang::Token& token : size.value) token.at = top;
        const lang::SyntaxTree nothing({});
        Constants constants(nothing, setting_for(made_.effect, {}, 32));
        try {
            apply_extent(made_.effect, layer, size, constants);
        } catch (const Error&) {
            fail(buffer.name,
                 "baton cannot read its WIDTH or HEIGHT; use numbers, $WIDTH, $HEIGHT, inputs, + - "
                 "* /, and functions such as floor, pow, and min or max of two");
        }
        return {layer.size, layer.format};
    }

    /// Gives what the last one draws.
    ShaderGraph::TextureId read_passes() {
        std::vector<IsfBuffer> buffers;
        const auto describe = [&](const std::string& name, const Json& options, bool persistent) {
            auto found = std::ranges::find(buffers, name, &IsfBuffer::name);
            IsfBuffer& buffer =
                found != buffers.end() ? *found : buffers.emplace_back(IsfBuffer{checked(name)});
            buffer.persistent |=
                persistent || number_of(member(options, "PERSISTENT")).value_or(0) != 0;
            buffer.floats |= number_of(member(options, "FLOAT")).value_or(0) != 0;
            for (const int axis : {0, 1}) {
                if (buffer.size[axis].empty())
                    buffer.size[axis] = side_of(member(options, axis == 0 ? "WIDTH" : "HEIGHT"));
            }
        };
        const Json& kept = member(header_, "PERSISTENT_BUFFERS");
        for (const auto& item : kept.items())
            describe(kept.is_object() ? item.key() : text_of(item.value()), item.value(), true);
        std::vector<std::string> targets;
        for (const Json& pass : member(header_, "PASSES")) {
            if (!targets.emplace_back(text_of(member(pass, "TARGET"))).empty())
                describe(targets.back(), pass, false);
            if (targets.size() > 64) fail("PASSES", "the limit is 64");
        }
        if (targets.empty()) targets.emplace_back();
        return add_passes(buffers, targets);
    }

    ShaderGraph::TextureId add_passes(const std::vector<IsfBuffer>& buffers,
                                      const std::vector<std::string>& targets) {
        std::map<std::string, ShaderGraph::Form> forms{{"", {}}};
        std::map<std::string, ShaderGraph::TextureId> kept;
        for (const IsfBuffer& buffer : buffers) {
            const ShaderGraph::Form& form = forms[buffer.name] = form_of(buffer);
            // Until a pass has drawn it, a buffer that is not kept is empty.
            declare(buffer.name, buffer.persistent
                                     ? kept[buffer.name] = made_.add_history(buffer.name, form)
                                     : made_.add_flat(buffer.name, 0, {1, 1}));
        }
        code_["BT_PREAMBLE"] = inputs_.preamble(shader_.loops.size());
        code_["BT_INPUTS"] = inputs_.declarations;
        shader_.text = filled(
            fmt::format("{}{}", embedded("shaders/foreign.glsl"), embedded("shaders/isf.glsl")),
            code_);
        Pass pass = inputs_.pass(std::make_shared<const Shader>(std::move(shader_)), -1);
        const auto latest = [&](const std::string& name) -> int& {
            return pass.samplers[std::ranges::find(samplers_, name) - samplers_.begin()].first;
        };
        for (int number = 0; const std::string& target : targets) {
            pass.target = made_.add_texture("pass", forms[target]);
            pass.uniforms[0] = lang::integer(number);
            made_.add_pass(fmt::format("pass_{}", number++), pass,
                           forms[target].format != Format::rgba32f);
            if (!target.empty()) latest(target) = pass.target;
        }
        for (const auto& [name, history] : kept) made_.keep(history, latest(name));
        return pass.target;
    }

    std::shared_ptr<const Source> source_;
    Json header_;
    ShaderGraph made_;
    ShaderInputs inputs_;
    Shader shader_;
    std::map<std::string_view, std::string> code_;  ///< By its mark in shaders/isf.glsl.
    std::set<std::string, std::less<>> words_;
    std::vector<std::string> samplers_;
};

}  // namespace

Effect parse_isf(std::string name, const std::shared_ptr<const Source>& source,
                 const lang::Includer& includer) {
    return IsfReader(std::move(name), source).read(includer);
}

}  // namespace baton::effect
