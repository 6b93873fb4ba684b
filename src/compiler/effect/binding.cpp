#include "compiler/effect/binding.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;
using lang::Word;

struct KindRow {
    std::string_view name;
    std::string_view options;
};
/// In the order of Binding::Kind.
constexpr std::array<KindRow, 7> kinds{{
    {"layer",
     "val min max ui name port border radius downscale size origin format levels state read noread "
     "write opt file when cached memory channels planar top_row_first"},
    {"parm", "val min max ui choices name when"},
    {"ramp", "val"},
    {"point", "val min max ui name port state read noread write opt"},
    {"bins", "size downscale"},
    {"lut", "opt"},
    {"buffer", "val min max"},
}};

std::vector<std::string> strings(std::string_view list) {
    const std::vector<std::string_view> pieces = words(list);
    return {pieces.begin(), pieces.end()};
}

bool is_name(std::string_view text) {
    const auto allowed = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
    };
    return !text.empty() && text.size() <= 64 && std::ranges::all_of(lower_case(text), allowed);
}

std::optional<Type> parse_type(std::string_view text) {
    Type type;
    if (is_one_of(text, "int? float? fpreal?")) {
        type = parse_type(text.substr(0, text.size() - 1)).value();
        type.components = 0;
        return type;
    }
    if (text == "int[]") return Type{Type::Scalar::integer, 1, true};
    if (is_one_of(text, "mat2 mat3 mat4 float9 fpreal9")) {
        const int rows = text.back() == '9' ? 3 : text.back() - '0';
        return Type{.scalar = Type::Scalar::real, .components = rows * rows, .rows = rows};
    }
    const std::string_view lanes = text.substr(text.find_last_not_of("0123456789") + 1);
    if (is_one_of(lanes, "2 3 4 8 16")) {
        type.components = static_cast<int>(to_integer(lanes).value_or(1));
        text.remove_suffix(lanes.size());
    }
    if (!is_one_of(text, "int float fpreal")) return std::nullopt;
    if (text != "float") type.scalar = text == "int" ? Type::Scalar::integer : Type::Scalar::real;
    return type;
}

/// For a type such as `float?`, which leaves that to what is bound.
int usual_components(const Binding& binding) {
    if (binding.type.is_integer() || binding.kind == Kind::buffer) return 1;
    if (binding.kind != Kind::point || is_one_of(binding.source, "orient rot")) return 4;
    return is_one_of(binding.source, "P N Cd v w up rest scale") ? 3
           : binding.source == "uv"                              ? 2
                                                                 : 1;
}

void parse_name(Binding& binding, const Word& word) {
    std::string_view name = word.text;
    constexpr std::string_view marks = "&?!";
    const std::size_t first = name.find_first_not_of(marks);
    if (first == std::string_view::npos) {
        error_at(word.at, "'{0}' must touch the name, as in '{0}dst'", word.text);
    }
    name = name.substr(first, name.find_last_not_of(marks) - first + 1);
    if (!is_name(name) || (name[0] >= '0' && name[0] <= '9')) {
        error_at(word.at, "'{}' is not a valid name", name);
    }
    binding.name = binding.source = name;
    binding.at = word.at;
    binding.writable = word.text.find('&') != std::string::npos;
    binding.optional = word.text.find('?') != std::string::npos;
    binding.readable = word.text.find('!') == std::string::npos;
}

void apply_flag(Binding& binding, std::string_view flag) {
    if (!is_one_of(flag, "state read noread write opt cached planar top_row_first"))
        bad_input("it needs '=' and a value");
    binding.state |= flag == "state";
    binding.cached |= flag == "cached";
    binding.packing.planar |= flag == "planar";
    binding.top_row_first |= flag == "top_row_first";
    binding.writable |= flag == "write";
    binding.optional |= flag == "opt";
    if (flag.ends_with("read")) binding.readable = flag == "read";
}

Format layer_format(std::string_view name) {
    using enum Format;
    std::vector<std::string> names;
    for (const Format format :
         {rgba8, rgba16f, rgba32f, r8, r16f, r32f, rg16f, rg32f, r32i, rg32i, rgba32i}) {
        if (lower_case(name) == names.emplace_back(name_of(format))) return format;
    }
    bad_input("expected one of {}", join(names, ", "));
}

/// A relative path starts beside the file that has the `#bind` line.
void set_file(Binding& binding, std::string_view path, const Location& at) {
    if (path.size() > 1 && path.starts_with('"') && path.ends_with('"'))
        path = path.substr(1, path.size() - 2);
    binding.file_is_raw = path.ends_with(":raw");
    if (binding.file_is_raw) path.remove_suffix(4);
    if (path.empty()) bad_input("it needs the path of a picture");
    binding.file = (Path(at.source->path).parent_path() / path).lexically_normal();
}

void apply_option(Binding& binding, std::string_view key, const Word& word, Constants& constants) {
    const std::string_view value = std::string_view(word.text).substr(key.size() + 1);
    if (key == "min" || key == "max") {
        (key == "min" ? binding.min : binding.max) =
            parse_value({}, constants.as_text(word.value, !binding.type.is_integer()))[0];
    } else if (key == "ui") {
        if (!is_one_of(value, "color log depth")) bad_input("expected color, log or depth");
        binding.ui = value;
    } else if (key == "name") {
        binding.source = value;
    } else if (key == "choices") {
        for (const std::string_view choice : split(value, '|')) {
            if (!is_name(choice) || choice[0] <= '9') bad_input("expected names, as in soft|hard");
            binding.choices.emplace_back(choice);
        }
    } else if (key == "border") {
        const std::vector<std::string> borders = strings("clamp wrap mirror constant");
        const auto found = std::ranges::find(borders, lower_case(value));
        if (found == borders.end()) bad_input("expected CLAMP, WRAP, MIRROR or CONSTANT");
        binding.border = static_cast<Border>(found - borders.begin());
    } else if (key == "downscale") {
        binding.downscale = constants.whole_number(word.value, 1, limits::picture_side);
    } else if (key == "size") {
        binding.bins = constants.whole_number(word.value, 1, limits::bins);
    } else if (key == "levels") {
        binding.levels.resize(constants.whole_number(word.value, 1, limits::levels));
    } else if (key == "format") {
        binding.format = layer_format(value);
    } else if (key == "memory") {
        if (!is_one_of(value, "buffer image")) bad_input("expected buffer or image");
        binding.texture = value == "image" ? Texture::plain : Texture::none;
    } else if (key == "channels") {
        binding.packing.channels = constants.whole_number(word.value, 1, 4);
    } else if (key == "file") {
        set_file(binding, value, word.at);
    } else if (key != "val" && key != "port") {
        bad_input("it takes no value");
    }
}

void parse_option(Binding& binding, const Word& word, Constants& constants,
                  std::vector<Word>& later) {
    const KindRow& row = kinds[static_cast<std::size_t>(binding.kind)];
    const std::size_t equals = word.text.find('=');
    const std::string key = word.text.substr(0, equals);
    if (key.find_first_not_of("&?!") == std::string::npos && !key.empty()) {
        error_at(word.at, "'{0}' must touch the name, as in '{0}{1}'", key, binding.name);
    }
    if (!is_one_of(key, row.options)) {
        std::vector<std::string> known = strings(row.options);
        if (equals == std::string::npos) known = strings("int float float2 float3 float4 fpreal");
        error_at(word.at, "'{}' is not a type or an option of a {}{}", key, row.name,
                 suggestion(key, known));
    }
    const bool refers =
        is_one_of(key, "radius origin when") || (key == "size" && binding.kind == Kind::layer);
    if (refers && equals != std::string::npos) return later.push_back(word);
    in_option(word, [&] {
        equals == std::string::npos ? apply_flag(binding, key)
                                    : apply_option(binding, key, word, constants);
    });
}

void set_initial(Binding& binding, const Word* value, Constants& constants) {
    const bool ramp = binding.kind == Kind::ramp;
    if (value == nullptr && binding.kind == Kind::buffer) return;
    if (value == nullptr) {
        const double high = binding.max.value_or(std::max(binding.min.value_or(0), 0.0));
        binding.initial.assign(binding.type.components,
                               std::min(std::max(0.0, binding.min.value_or(0)), high));
        if (ramp || binding.type.rows > 0)
            binding.initial = parse_value(binding, ramp ? "0@0/1@1" : "1");
        return;
    }
    in_option(*value, [&] {
        const std::string own = value->text.substr(4);
        // A choice's name is never a macro's.
        const bool is_choice = std::ranges::count(binding.choices, own) > 0;
        binding.initial =
            parse_value(binding, is_choice ? own
                                 : ramp || !binding.choices.empty()
                                     ? text_of_tokens(value->value)
                                     : constants.as_text(value->value, !binding.type.is_integer()));
    });
}

void bind_camera(Binding& binding) {
    binding.camera = camera_part(binding.source);
    if (binding.camera == nullptr) {
        std::vector<std::string> known;
        known.reserve(camera_parts.size());
        for (const CameraPart& part : camera_parts) known.emplace_back(part.name);
        error_at(binding.at, "'{}': a parameter's name= is one of {}", binding.name,
                 join(known, ", "));
    }
    const int count = binding.camera->components;
    if (binding.type.is_integer() || binding.type.components != count)
        error_at(binding.at, "'{}' is a {}", binding.source,
                 count == 16  ? "mat4"
                 : count == 2 ? "float2"
                              : "float");
}

void check(const Binding& binding, bool has_size) {
    const auto require = [&](bool holds, std::string_view rule) {
        if (!holds) error_at(binding.at, "'{}': {}", binding.name, rule);
    };
    const Type& type = binding.type;
    const bool can_write = binding.kind == Kind::layer || binding.kind == Kind::point;
    require(binding.readable || binding.writable, "'!' without '&' is neither read nor written");
    require(!binding.writable || can_write || binding.kind == Kind::bins,
            "only layers, points and bins can be writable");
    require(!binding.state || binding.writable, "state must be writable; add '&'");
    require(binding.kind != Kind::ramp || !type.is_integer(), "a ramp holds floats");
    require(binding.file.empty() || (!binding.writable && binding.source != "src"),
            "only a layer that this effect reads, other than src, can have a file");
    require(!type.array || (binding.kind == Kind::point && !binding.writable),
            "int[] is for read-only point bindings");
    require(binding.kind != Kind::bins || (binding.writable && binding.bins > 0),
            "bins are declared as in '#bind bins &counts size=64'");
    require(binding.kind != Kind::layer || binding.writable ||
                (!has_size && binding.downscale == 1 && binding.levels.empty()),
            "only a layer that this effect writes can have a size");
    require(!binding.cached || (binding.writable && !binding.state && binding.source != "src"),
            "only a layer of the effect's own, which is not state, can be cached");
    if (const Format format = binding.format.value_or(Format::rgba32f); binding.format) {
        const int channels = channel_count(format);
        const bool whole = channel_of(format) == Channel::whole;
        require(type.components <= channels && (!whole || type.is_integer()),
                fmt::format(
                    "{} holds {} {}{}, so its type must be {}", name_of(format),
                    channels == 1   ? "one"
                    : channels == 2 ? "two"
                                    : "four",
                    whole ? "int" : "float", channels == 1 ? "" : "s",
                    Type{whole ? Type::Scalar::integer : Type::Scalar::single, channels}.name()));
    }
    require(binding.kind == Kind::parm || (type.components <= 4 && type.rows == 0),
            "only a parameter can be a matrix, or have more than 4 components");
    require(binding.choices.empty() || (type.is_integer() && type.components == 1),
            "named choices need the type int");
    require(binding.choices.empty() || !(binding.min || binding.max),
            "named choices take no min or max");
    require(!binding.min || !binding.max || *binding.min <= *binding.max, "min is above max");
    require(!type.is_integer() || (std::abs(binding.min.value_or(0)) <= 2147483647 &&
                                   std::abs(binding.max.value_or(0)) <= 2147483647),
            "its range does not fit an int");
}

}  // namespace

lang::Type Type::in_code(int precision) const {
    const lang::Scalar lanes = is_integer()                                ? lang::Scalar::i32
                               : scalar == Scalar::real && precision == 64 ? lang::Scalar::f64
                                                                           : lang::Scalar::f32;
    return rows == 3 ? array_of(numeric(lanes, 3), 3) : numeric(lanes, components);
}

std::string Type::name() const {
    return rows > 0 ? fmt::format("mat{}", rows) : in_code().name();
}

void in_option(const Word& word, const std::function<void()>& read) {
    try {
        read();
    } catch (const Error& error) {
        // The checker's errors have their place already.
        if (error.location()) throw;
        error_at(word.at, "{}: {}", word.text.substr(0, word.text.find('=')), error.what());
    }
}

ImageDescription Binding::storage() const {
    ImageDescription description = format.value();
    description.packing = packing;
    description.top_row_first = top_row_first;
    return description;
}

bool Binding::settable() const {
    if (kind == Kind::layer || kind == Kind::point) {
        return optional && !writable && !type.array && file.empty() && !picture &&
               source != "src" && source != "depth";
    }
    return kind != Kind::bins && camera == nullptr;
}

Binding parse_binding(const lang::Directive& directive, Constants& constants,
                      std::vector<Word>& later) {
    std::vector<Word> line = directive.words;
    for (Word& word : line) {
        if (word.text.starts_with("value=")) word.text.erase(3, 2);
        if (word.text.starts_with("default=")) word.text.replace(0, 7, "val");
    }
    if (line.size() < 2) {
        error_at(directive.name.at, "expected a kind and a name, as in '#bind parm amount float'");
    }
    const auto* row = std::ranges::find(kinds, line[0].text, &KindRow::name);
    if (is_one_of(line[0].text, "volume vdb prim primitive vertex detail global"))
        error_at(line[0].at, "baton has no {} bindings; it has only layers and points",
                 line[0].text);
    if (row == kinds.end()) {
        error_at(line[0].at, "'{}' is not a kind of binding{}", line[0].text,
                 suggestion(line[0].text, strings("layer parm ramp point bins lut buffer")));
    }
    Binding binding{.kind = static_cast<Kind>(row - kinds.begin()), .tooltip = directive.comment};
    if (parse_type(line[1].text)) {
        error_at(line[1].at, "the name comes before the type: write '#bind {} {} {}'", row->name,
                 line.size() > 2 ? line[2].text : "NAME", line[1].text);
    }
    parse_name(binding, line[1]);

    const auto typed = std::find_if(line.begin() + 2, line.end(), [](const Word& word) {
        return parse_type(word.text).has_value();
    });
    const bool has_type = typed != line.end();
    if (has_type) binding.type = parse_type(typed->text).value();
    const Word* value = nullptr;
    for (auto word = line.begin() + 2; word != line.end(); ++word) {
        if (word != typed) parse_option(binding, *word, constants, later);
        if (word->text.starts_with("val=")) value = &*word;
    }
    if (!has_type && !binding.choices.empty()) {
        binding.type.scalar = Type::Scalar::integer;
    } else if (!has_type && (binding.kind == Kind::parm || binding.kind == Kind::point ||
                             binding.kind == Kind::buffer)) {
        error_at(binding.at, "'{}' needs a type after its name, such as float", binding.name);
    } else if (!has_type && binding.kind == Kind::layer) {
        binding.type.components = 4;
    }
    // Without a type, a layer has as many components as its format.
    if (!has_type && binding.format) {
        const bool whole = channel_of(*binding.format) == Channel::whole;
        binding.type = {whole ? Type::Scalar::integer : Type::Scalar::single,
                        channel_count(*binding.format)};
    }
    if (binding.type.components == 0) binding.type.components = usual_components(binding);
    binding.has_value = value != nullptr;
    // Houdini binds a layer like this for its size alone.
    binding.readable |= binding.kind == Kind::layer && binding.optional && !binding.writable;
    check(binding, std::ranges::any_of(
                       later, [](const Word& word) { return word.text.starts_with("size"); }));
    if (binding.kind == Kind::parm && binding.source != binding.name) bind_camera(binding);
    set_initial(binding, value, constants);
    return binding;
}

}  // namespace baton::effect
