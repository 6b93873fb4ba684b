#include "effect/subset.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Token::Kind;

constexpr std::string_view functions =
    "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos "
    "cosh cospi erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot "
    "ilogb ldexp lgamma log log10 log1p log2 logb mad maxmag minmag modf nextafter pow pown powr "
    "remainder rint rootn round rsqrt sin sincos sinh sinpi tan tanh tanpi tgamma trunc "
    "native_cos native_divide native_exp native_exp10 native_exp2 native_log native_log10 "
    "native_log2 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan sqrt "
    "clamp degrees max min mix radians sign smoothstep step "
    "cross distance dot fast_distance fast_length fast_normalize length normalize "
    "abs abs_diff add_sat clz hadd mad24 mad_hi mul24 mul_hi popcount rhadd rotate sub_sat "
    "all any bitselect isequal isfinite isgreater isgreaterequal isinf isless islessequal isnan "
    "isnormal isnotequal select signbit vload2 vload3 vload4 vstore2 vstore3 vstore4 "
    "srgb_decode srgb_encode";

constexpr std::string_view keywords =
    "bool break case const constant __constant continue default do else enum false for global "
    "__global if inline private __private restrict return signed size_t sizeof static struct "
    "switch true typedef unsigned void volatile while";

constexpr std::string_view refused =
    "asm auto event_t extern goto half half2 half3 half4 image1d_t image2d_t image3d_t kernel "
    "local "
    "read_only read_write register sampler_t typeof union write_only "
    "blockDim blockIdx gridDim threadIdx warpSize";

/// Plain names in OpenCL C, which C++ reserves.
constexpr std::string_view cpp_words =
    "alignas alignof and and_eq bitand bitor catch class compl concept const_cast consteval "
    "constexpr constinit decltype delete dynamic_cast explicit export friend mutable namespace new "
    "noexcept not not_eq nullptr operator or or_eq protected public reinterpret_cast requires "
    "static_assert static_cast template this thread_local throw try typeid typename using virtual "
    "wchar_t xor xor_eq";

bool is_type(const Token& token) {
    return token.kind == Kind::identifier &&
           (is_scalar_type(token.text) || is_vector_type(token.text));
}

bool is_reserved(const Token& token) {
    return is_type(token) || token.is_any(keywords);
}

/// `name` respelt in xyzw, or empty if it does not select components.
std::string components(std::string_view name) {
    const bool numbered = name.starts_with('s') || name.starts_with('S');
    if (numbered) name.remove_prefix(1);
    for (const std::string_view letters : {"xyzw", "rgba", "0123"}) {
        if (numbered != (letters[0] == '0') || name.size() > 4 ||
            name.find_first_not_of(letters) != std::string_view::npos) {
            continue;
        }
        std::string spelt;
        for (const char letter : name) spelt += "xyzw"[letters.find(letter)];
        return spelt;
    }
    return "";
}

bool is_half_selector(std::string_view name) {
    return is_one_of(name, "lo hi even odd");
}

void check_brackets(const Tokens& code) {
    std::vector<const Token*> open;
    int choices = 0;
    for (const Token& token : code) {
        choices = token.is(";") ? 0 : choices + (token.is_any("? << >> <<= >>=") ? 1 : 0);
        if (token.is_any("( [ {")) open.push_back(&token);
        if (std::max<int>(choices, static_cast<int>(open.size())) > limits::nesting) {
            error_at(token.at, "this is nested more than {} deep", limits::nesting);
        }
        if (!token.is_any(") ] }")) continue;
        if (open.empty()) error_at(token.at, "this '{}' closes nothing", token.text);
        if (!is_one_of(open.back()->text + token.text, "() [] {}")) {
            error_at(token.at, "found '{}', but the '{}' on line {} is still open", token.text,
                     open.back()->text, open.back()->at.line);
        }
        open.pop_back();
    }
    if (!open.empty()) error_at(open.back()->at, "this '{}' is never closed", open.back()->text);
}

/// True if the brace at `index` opens the body of a `keyword`, with or without a tag.
bool opens(const Tokens& code, std::size_t index, std::string_view keyword) {
    return code[index].is("{") &&
           (peek(code, index - 1).is(keyword) || peek(code, index - 2).is(keyword));
}

std::set<std::string> mark_fields(Tokens& code) {
    std::set<std::string> fields;
    for (std::size_t open = 0; open < code.size(); ++open) {
        if (!opens(code, open, "struct")) continue;
        for (std::size_t i = open + 1, close = partner(code, open); i < close; ++i) {
            if (code[i].is_any("[ {")) i = partner(code, i);
            if (code[i].is(":")) error_at(code[i].at, "bit fields are not supported");
            if (code[i].is("(")) error_at(code[i].at, "a struct holds only data");
            if (code[i].kind != Kind::identifier || !code[i + 1].is_any("; , [")) continue;
            code[i].kind = Kind::member;
            fields.insert(code[i].text);
        }
    }
    return fields;
}

/// Returns the fields, as they are now spelt.
std::set<std::string> mark_members(Tokens& code) {
    const std::set<std::string> declared = mark_fields(code);
    // Tokens have no types, so a field `r` is respelt `x` as the component is, unless `x` is taken.
    std::map<std::string, std::string> spellings;
    std::set<std::string> fields = declared;
    for (const std::string& field : declared) {
        const std::string spelt = components(field);
        const bool same = spelt.empty() || spelt == field;
        spellings[field] = same ? field : fields.insert(spelt).second ? spelt : field + "_";
    }
    for (std::size_t i = 0; i < code.size(); ++i) {
        Token& token = code[i];
        if (token.kind == Kind::identifier && peek(code, i - 1).is_any(". ->")) {
            if (peek(code, i - 2).is_any("{ ,")) {
                error_at(token.at, "designated initialisers are not supported; list the values");
            }
            token.kind = Kind::member;
        }
        if (token.kind != Kind::member) continue;
        if (declared.contains(token.text)) {
            token.text = spellings[token.text];
        } else if (std::string spelt = components(token.text); !spelt.empty()) {
            token.text = std::move(spelt);
        } else if (!is_half_selector(token.text)) {
            error_at(token.at, "'{}' is neither a vector component nor a field", token.text);
        }
    }
    return fields;
}

/// Turns `v.zyx.xy` into `v.zy`, which CUDA can then assign to.
void compose_swizzles(Tokens& code, const std::set<std::string>& fields) {
    Tokens result;
    const auto is_swizzle = [](const Token& token) {
        return token.kind == Kind::member && token.text == components(token.text);
    };
    for (std::size_t i = 0; i < code.size(); ++i) {
        const Token& outer = peek(result, result.size() - 1);
        const Token& inner = peek(code, i + 1);
        if (outer.kind == Kind::member && code[i].is(".") && is_half_selector(outer.text) &&
            !fields.contains(outer.text) && peek(code, i + 2).is_any(assignments)) {
            error_at(inner.at, "assign through one swizzle, such as .zw");
        }
        if (!is_swizzle(outer) || fields.contains(outer.text) || outer.text.size() < 2 ||
            !code[i].is(".") || !is_swizzle(inner)) {
            result.push_back(std::move(code[i]));
            continue;
        }
        std::string composed;
        for (const char letter : inner.text) {
            const std::size_t lane = std::string_view("xyzw").find(letter);
            if (lane >= outer.text.size()) error_at(inner.at, ".{} has no .{}", outer.text, letter);
            composed += outer.text[lane];
        }
        result.back().text = composed;
        ++i;
    }
    code = std::move(result);
}

/// Checks one declaration at file scope, from `first` to the `;` or `{` at `last`.
void check_declaration(const Tokens& code, std::size_t first, std::size_t last) {
    bool is_constant = false;
    for (std::size_t i = first; i < last && !code[i].is("="); ++i) {
        if (code[i].is_any("( typedef struct enum")) return;
        is_constant |= code[i].is_any("const constant __constant");
    }
    if (first < last && !is_constant) {
        error_at(code[first].at, "a variable outside a function must be 'constant'");
    }
}

std::set<std::string> file_scope_names(const Tokens& code) {
    std::set<std::string> names;
    std::set<std::string> defined;
    std::size_t first = 0;
    bool initialiser = false;
    for (std::size_t i = 0; i < code.size(); ++i) {
        const Token& token = code[i];
        if (token.is_any("= , ;")) initialiser = token.is("=");
        if (token.kind == Kind::identifier && !initialiser && !is_reserved(token)) {
            names.insert(token.text);
        }
        if (token.is(";")) check_declaration(code, std::exchange(first, i + 1), i);
        if (!token.is_any("( [ {")) continue;

        const std::size_t close = partner(code, i);
        for (std::size_t k = i + 1; opens(code, i, "enum") && k < close; ++k) {
            if (code[k].kind == Kind::identifier && code[k - 1].is_any("{ ,")) {
                names.insert(code[k].text);
            }
        }
        const Token& before = peek(code, i - 1);
        if (token.is("(") && !initialiser) {
            for (std::size_t k = i; k < close; ++k) {
                if (code[k].is_any("& =")) {
                    error_at(code[k].at, "OpenCL C has no references or default arguments");
                }
            }
            if (peek(code, close + 1).is("{") && !defined.insert(before.text).second) {
                error_at(before.at, "'{}' is defined twice; there is no overloading", before.text);
            }
        }
        if (token.is("{") && !initialiser &&
            (before.is(")") || before.kind == Kind::reference ||
             peek(code, i - 2).kind == Kind::reference)) {
            first = close + 1;
        }
        i = close;
    }
    if (first < code.size()) error_at(code.back().at, "expected ';' after this");
    return names;
}

void check_call(const Token& name, const std::set<std::string>& declared) {
    if (is_type(name)) {
        error_at(name.at, "OpenCL C spells this ({})(...), with the type in brackets", name.text);
    }
    const bool reinterprets =
        name.text.starts_with("as_") && is_type(name.respelt(name.text.substr(3)));
    if (name.is_any(keywords) || name.is_any(functions) || declared.contains(name.text) ||
        reinterprets || !parse_conversion(name.text).type.empty()) {
        return;
    }
    if (name.text.starts_with("get_") || name.is("barrier")) {
        error_at(name.at,
                 "'{}' is not available, because stages are fused and tiled for you; "
                 "use @ixy, @elemnum, radius= or @WRITEBACK",
                 name.text);
    }
    std::vector<std::string> known = builtin_functions();
    known.insert(known.end(), declared.begin(), declared.end());
    error_at(name.at, "'{}' is not a built-in of the subset, nor defined here{}", name.text,
             suggestion(name.text, known));
}

void check_word(const Tokens& code, std::size_t index, int depth) {
    const Token& token = code[index];
    const std::string_view text = token.text;
    const std::size_t digits = text.find_last_not_of("0123456789") + 1;
    const bool wide_vector =
        is_scalar_type(text.substr(0, digits)) && is_one_of(text.substr(digits), "8 16");
    if (token.is_any(refused) || wide_vector ||
        (token.is("long") && peek(code, index + 1).is("long")) ||
        (text.starts_with("__") && !token.is_any(keywords))) {
        error_at(token.at, "'{}' is outside the subset of OpenCL C that effects can use", text);
    }
    if (lower_case(text).starts_with("bt_"))
        error_at(token.at, "names that begin bt_ are reserved");
    if (token.is("static") && depth > 0) error_at(token.at, "a local variable cannot be static");
    if (is_type(token) && peek(code, index + 1).is_any("& &&")) {
        error_at(code[index + 1].at, "OpenCL C has no references; use a pointer");
    }
}

}  // namespace

bool is_scalar_type(std::string_view name) {
    return is_one_of(name, "char uchar short ushort int uint long ulong float double fpreal exint");
}

bool is_vector_type(std::string_view name) {
    return name.size() > 1 && name.back() >= '2' && name.back() <= '4' &&
           is_scalar_type(name.substr(0, name.size() - 1));
}

std::vector<std::string> builtin_functions() {
    const std::vector<std::string_view> names = words(functions);
    return {names.begin(), names.end()};
}

Conversion parse_conversion(std::string_view name) {
    if (!name.starts_with("convert_")) return {};
    const std::vector<std::string_view> parts = split(name, '_');
    Conversion conversion{.type = std::string(parts[1])};
    std::size_t next = 2;
    conversion.saturate = next < parts.size() && parts[next] == "sat";
    next += conversion.saturate ? 1 : 0;
    if (next < parts.size() && is_one_of(parts[next], "rte rtz rtp rtn")) {
        conversion.rounding = parts[next++];
    }
    const bool to_float = parts[1].starts_with('f') || parts[1].starts_with('d');
    const bool valid = next == parts.size() &&
                       (is_scalar_type(parts[1]) || is_vector_type(parts[1])) &&
                       (!to_float || next == 2 || (next == 3 && conversion.rounding == "rte"));
    return valid ? conversion : Conversion{};
}

std::set<std::string> enforce_subset(Tokens& code) {
    check_brackets(code);
    const std::set<std::string> fields = mark_members(code);
    compose_swizzles(code, fields);
    int depth = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
        Token& token = code[i];
        depth += token.is("{") ? 1 : token.is("}") ? -1 : 0;
        if (token.kind == Kind::string) error_at(token.at, "effects cannot use strings");
        if (token.is_any(":: # ## $ ` \\ ' ...")) error_at(token.at, "stray '{}'", token.text);
        if (token.kind == Kind::identifier) check_word(code, i, depth);
        if (token.kind != Kind::reference && is_one_of(token.text, cpp_words)) token.text += '_';
    }
    std::set<std::string> names = file_scope_names(code);
    for (std::size_t i = 0; i + 1 < code.size(); ++i) {
        if (code[i].kind == Kind::identifier && code[i + 1].is("(")) check_call(code[i], names);
    }
    return names;
}

}  // namespace baton::effect
