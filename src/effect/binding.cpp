#include "effect/binding.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;

struct KindRow {
    std::string_view name;
    std::string_view options;
};
/// In the order of Binding::Kind.
constexpr std::array<KindRow, 6> kinds{{
    {"layer", "val min max ui name border radius downscale size state read noread write opt"},
    {"parm", "val min max ui choices"},
    {"ramp", "val"},
    {"point", "val min max ui name state read noread write opt"},
    {"bins", "size downscale"},
    {"lut", "opt"},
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
    if (text == "int[]") return Type{Type::Scalar::integer, 1, true};
    if (!text.empty() && text.back() >= '2' && text.back() <= '4') {
        type.components = text.back() - '0';
        text.remove_suffix(1);
    }
    if (!is_one_of(text, "int float fpreal")) return std::nullopt;
    if (text != "float") type.scalar = text == "int" ? Type::Scalar::integer : Type::Scalar::real;
    return type;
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

int whole_number(std::string_view text, int low, int high) {
    const auto number = to_integer(text);
    if (!number || *number < low || *number > high) {
        bad_input("'{}' is not a whole number from {} to {}", trim(text), low, high);
    }
    return static_cast<int>(*number);
}

/// "3" or "{3, 4}".
std::array<std::string_view, 2> pair_of(std::string_view text) {
    if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.size() > 2) bad_input("expected one value or {{X, Y}}");
    return {parts.front(), parts.back()};
}

Reach parse_reach(std::string_view text) {
    if (is_name(text) && !to_integer(text)) return {.parameter = std::string(text)};
    return {.pixels = whole_number(text, 0, limits::radius)};
}

void apply_flag(Binding& binding, std::string_view flag) {
    if (!is_one_of(flag, "state read noread write opt")) bad_input("it needs '=' and a value");
    binding.state |= flag == "state";
    binding.writable |= flag == "write";
    binding.optional |= flag == "opt";
    if (flag.ends_with("read")) binding.readable = flag == "read";
}

void apply_option(Binding& binding, std::string_view key, std::string_view value) {
    if (key == "min" || key == "max") {
        (key == "min" ? binding.min : binding.max) = parse_value({}, value)[0];
    } else if (key == "ui") {
        if (!is_one_of(value, "color log")) bad_input("expected color or log");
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
    } else if (key == "radius") {
        const auto [x, y] = pair_of(value);
        binding.radius = {parse_reach(x), parse_reach(y)};
    } else if (key == "downscale") {
        binding.downscale = whole_number(value, 1, limits::picture_side);
    } else if (key == "size" && binding.kind == Kind::bins) {
        binding.size = {whole_number(value, 1, limits::bins), 1};
    } else if (key == "size") {
        const auto [x, y] = pair_of(value);
        binding.size = {whole_number(x, 1, limits::picture_side),
                        whole_number(y, 1, limits::picture_side)};
    } else if (key != "val") {
        bad_input("it takes no value");
    }
}

void parse_option(Binding& binding, const Word& word) {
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
    try {
        if (equals == std::string::npos) return apply_flag(binding, key);
        apply_option(binding, key, std::string_view(word.text).substr(equals + 1));
    } catch (const Error& error) {
        error_at(word.at, "{}: {}", key, error.what());
    }
}

void set_initial(Binding& binding, const Word* value) {
    const bool ramp = binding.kind == Kind::ramp;
    if (value == nullptr && !ramp) {
        const double high = binding.max.value_or(std::max(binding.min.value_or(0), 0.0));
        binding.initial.assign(binding.type.components,
                               std::min(std::max(0.0, binding.min.value_or(0)), high));
        return;
    }
    try {
        binding.initial =
            parse_value(binding, value != nullptr ? value->text.substr(4) : "0@0/1@1");
    } catch (const Error& error) {
        error_at(value != nullptr ? value->at : binding.at, "val: {}", error.what());
    }
}

void check(const Binding& binding) {
    const auto require = [&](bool holds, std::string_view rule) {
        if (!holds) error_at(binding.at, "'{}': {}", binding.name, rule);
    };
    const Type& type = binding.type;
    const bool holds_pixels = binding.kind == Kind::layer || binding.kind == Kind::ramp;
    const bool can_write = binding.kind == Kind::layer || binding.kind == Kind::point;
    require(binding.readable || binding.writable, "'!' without '&' is neither read nor written");
    require(!binding.writable || can_write || binding.kind == Kind::bins,
            "only layers, points and bins can be writable");
    require(!binding.state || binding.writable, "state must be writable; add '&'");
    require(!holds_pixels || !type.is_integer(), "layers and ramps hold floats");
    require(!type.array || (binding.kind == Kind::point && !binding.writable),
            "int[] is for read-only point bindings");
    require(binding.kind != Kind::bins || (binding.writable && !binding.size.empty()),
            "bins are declared as in '#bind bins &counts size=64'");
    require(binding.kind != Kind::layer || binding.writable ||
                (binding.size.empty() && binding.downscale == 1),
            "only a layer that this effect writes can have a size");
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

std::string Type::spelling(int precision) const {
    const std::string base = is_integer()                                ? "int"
                             : scalar == Scalar::real && precision == 64 ? "double"
                                                                         : "float";
    return components == 1 ? base : base + std::to_string(components);
}

bool Binding::settable() const {
    if (kind == Kind::layer || kind == Kind::point) {
        return optional && !writable && !type.array && source != "src" && source != "depth";
    }
    return kind != Kind::bins;
}

std::vector<Word> directive_words(const Directive& directive) {
    std::vector<Word> result;
    int depth = 0;
    for (const Token& token : directive.arguments) {
        const bool continues =
            !result.empty() && (!token.space_before || depth > 0 || token.is("=") ||
                                result.back().text.ends_with('='));
        if (!continues) result.push_back({"", token.at});
        // The numbers of "{1 2}" must not run together.
        const bool apart =
            continues && token.space_before && token.kind == Token::Kind::number &&
            result.back().text.find_last_of("{,=-+") + 1 != result.back().text.size();
        result.back().text += (apart ? " " : "") + token.text;
        depth += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    }
    return result;
}

Binding parse_binding(const Directive& directive) {
    const std::vector<Word> line = directive_words(directive);
    if (line.size() < 2) {
        error_at(directive.name.at, "expected a kind and a name, as in '#bind parm amount float'");
    }
    const auto* row = std::ranges::find(kinds, line[0].text, &KindRow::name);
    if (row == kinds.end()) {
        error_at(line[0].at, "'{}' is not a kind of binding{}", line[0].text,
                 suggestion(line[0].text, strings("layer parm ramp point bins lut")));
    }
    Binding binding{.kind = static_cast<Kind>(row - kinds.begin()), .tooltip = directive.comment};
    if (parse_type(line[1].text)) {
        error_at(line[1].at, "the name comes before the type: write '#bind {} {} {}'", row->name,
                 line.size() > 2 ? line[2].text : "NAME", line[1].text);
    }
    parse_name(binding, line[1]);

    std::optional<Type> type;
    const Word* value = nullptr;
    for (std::size_t i = 2; i < line.size(); ++i) {
        if (!type && parse_type(line[i].text)) {
            type = parse_type(line[i].text);
            continue;
        }
        parse_option(binding, line[i]);
        if (line[i].text.starts_with("val=")) value = &line[i];
    }
    if (!type && !binding.choices.empty()) type = Type{.scalar = Type::Scalar::integer};
    if (!type && (binding.kind == Kind::parm || binding.kind == Kind::point)) {
        error_at(binding.at, "'{}' needs a type after its name, such as float", binding.name);
    }
    binding.type = type.value_or(Type{.components = binding.kind == Kind::layer ? 4 : 1});
    check(binding);
    set_initial(binding, value);
    return binding;
}

}  // namespace baton::effect
