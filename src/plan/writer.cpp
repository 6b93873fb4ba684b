#include "plan/writer.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using effect::Token;
using effect::Tokens;

bool mentions(const effect::Code& code, std::string_view stem) {
    const auto found = [&](const Tokens& tokens) {
        return std::ranges::any_of(tokens, [&](const Token& token) {
            return token.kind == Token::Kind::identifier && token.text.starts_with(stem) &&
                   token.text.size() <= stem.size() + 1;
        });
    };
    return found(code.helpers) || std::ranges::any_of(code.blocks, found, &effect::Block::body);
}

bool is_double_literal(std::string_view text) {
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    return text.find_first_of(hex ? "pP" : ".eE") != std::string_view::npos &&
           std::string_view("fF").find(text.back()) == std::string_view::npos;
}

std::string respell_name(const Unit& unit, std::string name) {
    if (unit.code.globals.contains(name)) return unit.prefix + name;
    const bool wide = unit.precision == 64;
    for (const std::string_view lead : {"", "convert_", "as_"}) {
        if (!name.starts_with(lead)) continue;
        const std::string_view type = std::string_view(name).substr(lead.size());
        const std::string_view stem =
            type.substr(0, type.find_first_of(lead.empty() ? "234" : "234_"));
        if (lead.empty() && type.size() > stem.size() + 1) continue;
        if (stem == "fpreal") return name.replace(lead.size(), 6, wide ? "double" : "float");
        if (stem == "exint") return name.replace(lead.size(), 5, wide ? "long" : "int");
    }
    constexpr std::string_view constants =
        "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 "
        "M_SQRT1_2";
    return !unit.doubles && is_one_of(name, constants) ? name + "_F" : name;
}

/// The first of `( * = ; , )` from `index` on, which tells a function or pointer from a variable.
std::string_view declarator_mark(const Tokens& tokens, std::size_t index) {
    while (index < tokens.size() && !tokens[index].is_any("( [ * = ; , )")) ++index;
    return peek(tokens, index).text;
}

/// OpenCL C wants `constant` outside functions and forbids it inside them; C99's bare `inline`
/// leaves a function without a body.
std::string respell_qualifier(const Tokens& tokens, std::size_t index, int depth) {
    const Token& token = tokens[index];
    const auto beside = [&](std::string_view spellings) {
        return peek(tokens, index - 1).is_any(spellings) ||
               peek(tokens, index + 1).is_any(spellings) ||
               peek(tokens, index - 2).is_any(spellings) ||
               peek(tokens, index + 2).is_any(spellings);
    };
    if (token.is("inline")) return beside("static") ? "inline" : "";
    const std::string_view mark = declarator_mark(tokens, index);
    if (token.is("const")) {
        if (beside("constant __constant") && mark != ",") return "";
        const bool variable = depth == 0 && mark != "(" && !beside("typedef");
        return variable ? "__constant" : "const";
    }
    return depth > 0 && mark != "*" ? "const" : "__constant";
}

}  // namespace

std::string identifier(std::string_view text) {
    std::string name;
    for (const char c : text.substr(0, 96)) {
        const bool plain =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        name += plain ? c : '_';
    }
    return name.empty() || name[0] <= '9' || name[0] == '_' ? "e" + name : name;
}

std::string literal(double number, const effect::Type& type, int precision) {
    if (type.is_integer()) return fmt::format("{}", static_cast<int>(number));
    const bool wide = type.spelling(precision).starts_with("double");
    std::string text = fmt::format("{}", number);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return wide ? text : text + "f";
}

std::string Unit::stage_name(int block) const {
    const std::string& own = code.blocks[block].name;
    if (!own.empty()) return effect().name + "." + own;
    const bool alone = std::ranges::count(code.blocks, "", &effect::Block::name) == 1;
    return alone ? effect().name : fmt::format("{}.{}", effect().name, block + 1);
}

Unit make_unit(const effect::Instance& instance, int step, std::set<int> absent, int precision) {
    absent.insert(instance.absent_luts.begin(), instance.absent_luts.end());
    Unit unit{.instance = &instance, .step = step, .precision = precision, .absent = absent};
    unit.code = read_code(*instance.effect, absent);
    unit.prefix = fmt::format("{}_{}_", identifier(instance.effect->name), step);
    const bool binds_reals = std::ranges::any_of(instance.effect->bindings, [](const Binding& b) {
        return b.type.scalar == effect::Type::Scalar::real;
    });
    unit.doubles = mentions(unit.code, "double") ||
                   (precision == 64 && (binds_reals || mentions(unit.code, "fpreal")));
    return unit;
}

void Writer::add_text(std::string_view text) {
    for (Token& token : effect::lex(text)) tokens.push_back(std::move(token));
}

void Writer::append(const Writer& other) {
    tokens.insert(tokens.end(), other.tokens.begin(), other.tokens.end());
}

void Writer::add_helpers(const Unit& unit) {
    if (unit.code.helpers.empty()) return;
    add("\n// From {}.", identifier(unit.effect().name));
    add_user(unit, unit.code.helpers, nullptr);
}

void Writer::add_user(const Unit& unit, const Tokens& user, const Resolver& resolve) {
    int depth = 0;
    for (std::size_t i = 0; i < user.size(); ++i) {
        Token token = user[i];
        if (i == 0) token.lines_before = 1;
        depth += token.is_any("{ (") ? 1 : token.is_any("} )") ? -1 : 0;
        if (token.kind == Token::Kind::reference) {
            const std::string code = resolve(token);
            for (Token& piece : effect::lex(code)) {
                const bool first = piece.lines_before > 0;
                piece.at = token.at;
                piece.lines_before = first ? token.lines_before : 0;
                piece.space_before |= first && token.space_before;
                tokens.push_back(std::move(piece));
            }
            const bool opens_call = code.ends_with('(') || code.ends_with(", ");
            i += opens_call ? 1 : 0;
            depth += opens_call ? 1 : 0;
            continue;
        }
        if (token.is_any("const constant __constant inline")) {
            token.text = respell_qualifier(user, i, depth);
        } else if (token.kind == Token::Kind::identifier) {
            token.text = respell_name(unit, token.text);
        } else if (token.kind == Token::Kind::number && !unit.doubles &&
                   is_double_literal(token.text)) {
            token.text += 'f';
        }
        tokens.push_back(std::move(token));
    }
}

int add_resource(std::vector<Resource>& resources, const Resource& resource) {
    const auto found = std::ranges::find_if(resources, [&](const Resource& known) {
        return known.role == resource.role && known.name == resource.name;
    });
    const auto index = static_cast<int>(found - resources.begin());
    if (found == resources.end()) resources.push_back(resource);
    return index;
}

std::string Signature::field(const Field& wanted) {
    if (std::ranges::find(fields_, wanted.name, &Field::name) == fields_.end()) {
        fields_.push_back(wanted);
    }
    return "bt_v->" + wanted.name;
}

std::string Signature::integer(Field::Kind kind, std::string name) {
    return field({.kind = kind, .name = std::move(name)});
}

std::string Signature::memory(const Argument& argument, std::string_view label,
                              std::string_view element) {
    for (Parameter& known : memories_) {
        if (known.argument.resource != argument.resource) continue;
        known.argument.read |= argument.read;
        known.argument.written |= argument.written;
        return known.name;
    }
    memories_.push_back({argument, fmt::format("bt_m{}_{}", memories_.size(), identifier(label)),
                         std::string(element)});
    return memories_.back().name;
}

std::string Signature::value(const Unit& unit, int binding) {
    const Binding& bound = unit.binding(binding);
    const std::string type = bound.type.spelling(unit.precision);
    std::vector<std::string> parts;
    for (int c = 0; c < bound.type.components; ++c) {
        if (!bound.settable()) {
            parts.push_back(literal(bound.initial[c], bound.type, unit.precision));
            continue;
        }
        const std::string lane = bound.type.components == 1 ? "" : fmt::format("_{}", c);
        parts.push_back(field({.type = bound.type.is_integer()      ? Field::Type::int32
                                       : type.starts_with("double") ? Field::Type::float64
                                                                    : Field::Type::float32,
                               .name = unit.prefix + bound.name + lane,
                               .step = unit.step,
                               .binding = binding,
                               .component = c}));
    }
    if (parts.size() > 1) return fmt::format("(({})({}))", type, join(parts, ", "));
    return bound.settable() ? parts[0] : "(" + parts[0] + ")";
}

std::string Signature::resolve(const Unit& unit, const Token& reference, bool bake_radius) {
    using Kind = Field::Kind;
    const int index = unit.effect().find(reference.text);
    if (index < 0) {
        const auto real = [&](Kind kind, const std::string& name) {
            if (unit.precision == 32 || !unit.doubles) {
                return field({.kind = kind, .type = Field::Type::float32, .name = name});
            }
            return field({.kind = kind, .type = Field::Type::float64, .name = name + "64"});
        };
        if (reference.text == "Time") return real(Kind::time, "time");
        if (reference.text == "TimeInc") return real(Kind::time_step, "time_step");
        return reference.text == "Frame" ? integer(Kind::frame, "frame") : "";
    }
    const Binding& binding = unit.binding(index);
    const auto choice = std::ranges::find(binding.choices, reference.method);
    if (choice != binding.choices.end()) return std::to_string(choice - binding.choices.begin());
    if (reference.method == "bound") return unit.absent.contains(index) ? "0" : "1";

    if (binding.kind == Binding::Kind::parm) {
        const bool baked =
            !binding.choices.empty() || (bake_radius && unit.effect().is_radius(index));
        if (!baked) return value(unit, index);
        return "(" + literal(unit.instance->values[index][0], binding.type, 32) + ")";
    }
    if (binding.kind != Binding::Kind::ramp && binding.kind != Binding::Kind::lut) return "";
    const int resource = add_resource(plan_.resources, {.role = Resource::Role::table,
                                                        .name = unit.prefix + binding.name,
                                                        .step = unit.step,
                                                        .binding = index});
    const std::string table = memory({.resource = resource, .read = true}, binding.name, "float");
    if (binding.kind == Binding::Kind::lut) return fmt::format("bt_lut({}, ", table);
    return fmt::format("bt_ramp{}({}, ", binding.type.components, table);
}

std::string Signature::declaration(const Parameter& parameter) {
    const Argument& use = parameter.argument;
    if (parameter.element == "image") {
        const char* access = !use.written ? "IN" : use.read ? "INOUT" : "OUT";
        return fmt::format("BT_IMAGE_{} {}", access, parameter.name);
    }
    return fmt::format("__global {}{}* restrict {}", use.written ? "" : "const ", parameter.element,
                       parameter.name);
}

void Signature::finish(Kernel& kernel, const Writer& functions, const Writer& body, Writer& out) {
    const std::string width = integer(Field::Kind::width, "width");
    // Doubles first, so that no compiler pads between the members.
    std::ranges::stable_partition(fields_,
                                  [](const Field& f) { return f.type == Field::Type::float64; });
    out.add("\n// ---- {}: {}\n\ntypedef struct {{", name_, kernel.label());
    for (Field& member : fields_) {
        constexpr std::array<std::string_view, 3> types{"int", "float", "double"};
        out.add("{} {};", types[static_cast<std::size_t>(member.type)], member.name);
        member.offset = kernel.fields_bytes;
        kernel.fields_bytes += member.type == Field::Type::float64 ? 8 : 4;
    }
    if (fields_[0].type == Field::Type::float64) kernel.fields_bytes += kernel.fields_bytes % 8;
    out.add("}} bt_{}_values;", name_);

    std::string declared;
    std::string passed;
    for (const Parameter& parameter : memories_) {
        declared += ", " + declaration(parameter);
        passed += ", " + parameter.name;
        kernel.arguments.push_back(parameter.argument);
    }
    out.add("\n#define {} const bt_{}_values* bt_v{}", parameters(), name_, declared);
    out.add("#define {} bt_v{}", arguments(), passed);
    out.append(functions);

    kernel.name = name_ + "_" + identifier(kernel.stages.empty() ? "copy" : kernel.stages.back());
    kernel.fields = fields_;
    out.add("\nBT_KERNEL({}, {}) void {}(const bt_{}_values bt_values{}) {{", kernel.items,
            kernel.resident, kernel.name, name_, declared);
    out.add("const bt_{}_values* bt_v = &bt_values;", name_);
    // CPU drivers finish compiling at the first launch, so an empty one is made beforehand.
    if (plan_.for_cpu) out.add("if ({} == 0) return;", width);
    out.append(body);
    out.add_text("}");
}

}  // namespace baton::plan
