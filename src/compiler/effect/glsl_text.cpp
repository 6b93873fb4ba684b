#include "compiler/effect/glsl_text.hpp"

#include <algorithm>

#include "compiler/effect/glsl_loops.hpp"
#include "compiler/lang/preprocess.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using lang::peek;
using lang::Token;
using lang::Tokens;

/// WebGL starts every variable and `out` parameter at zero, and shaders rely on that.
class Zeroer {
public:
    explicit Zeroer(const Tokens& code) : code_(code) {
        for (std::size_t i = 0; i < code.size(); ++i) {
            const Token& before = peek(code, i - 1);
            if (i == 0 || before.is_any("; { } :")) {
                i = read_statement(i, depth_ == 0 ? Scope::global : Scope::block);
            } else if (before.is("(") && peek(code, i - 2).is("for")) {
                i = read_statement(i, Scope::loop);
            }
            depth_ += peek(code, i).is("{") ? 1 : peek(code, i).is("}") ? -1 : 0;
            for (; !declared_.empty() && declared_.back().second > depth_; declared_.pop_back())
                structs_[declared_.back().first].pop_back();
        }
    }

    Insertions after;
    std::string globals;  ///< Statements for what has no initialiser.

private:
    enum class Scope { global, block, loop };
    struct Type {
        std::string basic{};     ///< The type's name, unless it is a struct or an array.
        std::string clearing{};  ///< Statements, with `$` for the variable.
    };
    struct Variable {
        std::size_t name;
        Type type;
    };

    static bool is_basic(std::string_view name) {
        if (name.starts_with("mat") && name.size() == 6 && name[4] == 'x')
            return is_one_of(name.substr(3, 1), "2 3 4") && is_one_of(name.substr(5), "2 3 4");
        return is_one_of(name, "float int uint bool") ||
               (is_one_of(name.substr(name.size() - 1), "2 3 4") &&
                is_one_of(name.substr(0, name.size() - 1), "vec ivec uvec bvec mat"));
    }

    /// Structs in structs can double the text with each line.
    std::string clearing(const Type& type, const std::string& place, std::size_t at) {
        const std::vector<std::string_view> pieces = split(type.clearing, '$');
        written_ += type.clearing.size() + pieces.size() * place.size();
        if (written_ > 4 * limits::text_bytes) error_at(code_[at].at, "too much code");
        return join({pieces.begin(), pieces.end()}, place);
    }

    Type with_sizes(Type type, std::size_t& i) {
        for (; peek(code_, i).is("["); i = lang::partner(code_, i) + 1) {
            // An array with no size has no length to ask for.
            if (peek(code_, i + 1).is("]")) {
                type = {};
                continue;
            }
            // The inner loop is unrolled, which spares most of the iterations that llvmpipe allows.
            const std::string element = fmt::format("$[bt_i{0} + bt_k{0}]", i);
            type = {.clearing =
                        fmt::format("for (int bt_i{0} = 0; bt_i{0} < $.length(); bt_i{0} += 16) "
                                    "for (int bt_k{0} = 0; bt_k{0} < 16; ++bt_k{0}) "
                                    "if (bt_i{0} + bt_k{0} < $.length()) {{{1}}}",
                                    i, clearing(type, element, i))};
        }
        return type;
    }

    /// Moves `i` past it, if there is one.
    std::optional<Type> read_type(std::size_t& i) {
        std::size_t next = i;
        while (peek(code_, next).is_any("highp mediump lowp")) ++next;
        if (peek(code_, next).kind != Token::Kind::identifier) return std::nullopt;
        const std::string& name = code_[next].text;
        if (!is_basic(name) && structs_[name].empty()) return std::nullopt;
        i = next + 1;
        return with_sizes(
            is_basic(name) ? Type{name, fmt::format("$ = {}(0);", name)} : structs_[name].back(),
            i);
    }

    std::optional<Type> read_struct(std::size_t& i) {
        const std::size_t open = i + (peek(code_, i + 1).is("{") ? 1 : 2);
        if (!peek(code_, open).is("{")) return std::nullopt;
        const std::size_t close = lang::partner(code_, open);
        Type whole;
        for (i = open + 1; i < close; ++i) {
            const std::optional<Type> type = read_type(i);
            if (!type) continue;
            for (const Variable& member : read_unset(*type, i))
                whole.clearing += clearing(member.type, "$." + code_[member.name].text, open);
        }
        structs_[code_[open - 1].text].push_back(whole);
        declared_.emplace_back(code_[open - 1].text, depth_);
        i = close + 1;
        return with_sizes(whole, i);
    }

    /// Those of a list's variables that get no value. Leaves `i` at what ends the list.
    std::vector<Variable> read_unset(const Type& type, std::size_t& i) {
        std::vector<Variable> unset;
        for (; peek(code_, i).kind == Token::Kind::identifier; ++i) {
            const std::size_t name = i++;
            const Type own = with_sizes(type, i);
            if (peek(code_, i).is_any(", ;")) unset.push_back({name, own});
            if (peek(code_, i).is("=")) {
                while (i < code_.size() && !code_[i].is_any(", ;"))
                    i = (code_[i].is_any("( [ {") ? lang::partner(code_, i) : i) + 1;
            }
            if (!peek(code_, i).is(",")) break;
        }
        return unset;
    }

    void read_parameters(std::size_t open) {
        const std::size_t body = lang::partner(code_, open) + 1;
        if (!peek(code_, body).is("{")) return;
        for (std::size_t i = open; i < body; ++i) {
            if (!code_[i].is("out")) continue;
            const std::optional<Type> type = read_type(++i);
            if (!type || code_[i].kind != Token::Kind::identifier) continue;
            const std::string& name = code_[i++].text;
            after[body] += clearing(with_sizes(*type, i), name, open);
        }
    }

    /// Gives the last token that it has dealt with.
    std::size_t read_statement(std::size_t i, Scope scope) {
        const std::optional<Type> type = code_[i].is("struct") ? read_struct(i) : read_type(i);
        if (!type && peek(code_, i).is("void")) ++i;
        if (scope == Scope::global && peek(code_, i + 1).is("(")) {
            read_parameters(i + 1);
            return lang::partner(code_, i + 1);
        }
        if (!type) return i;
        for (const auto& [name, own] : read_unset(*type, i)) {
            if (!own.basic.empty()) {
                after[name] = fmt::format(" = {}(0)", own.basic);
            } else if (scope != Scope::loop) {
                // By its members, since a variable may hide the name of a struct.
                (scope == Scope::global ? globals : after[i]) +=
                    clearing(own, code_[name].text, name);
            }
        }
        return i;
    }

    const Tokens& code_;
    int depth_ = 0;                                      ///< How deeply braces are nested.
    std::map<std::string, std::vector<Type>> structs_;   ///< The last of a name hides the others.
    std::vector<std::pair<std::string, int>> declared_;  ///< Each of those, with its depth.
    std::size_t written_ = 0;
};

/// True if the two would be read as one token. GLSL's `^^` is two to the lexer.
bool run_together(const Token& left, const Token& right) {
    if (left.is("^") && right.is("^")) return false;
    const auto is_symbol = [](const Token& token) { return token.kind == Token::Kind::symbol; };
    constexpr std::string_view marks = "( ) [ ] { } , ;";
    return is_symbol(left) == is_symbol(right) && !left.is_any(marks) && !right.is_any(marks);
}

/// Each token is on its own line, and in its own column if there is room.
std::string in_place(const Tokens& code, const Insertions& after) {
    std::string text;
    int line = 1;
    std::size_t start = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
        for (; line < code[i].at.line; ++line) start = (text += '\n').size();
        const std::size_t place = start + code[i].at.column - 1;
        const bool needs_space = text.size() > start && run_together(code[i - 1], code[i]);
        text.resize(std::max(place, text.size() + (needs_space ? 1 : 0)), ' ');
        text += code[i].text;
        if (const auto added = after.find(i); added != after.end()) text += added->second;
    }
    return text;
}

std::optional<Token> first_varying(const Tokens& code) {
    std::map<std::string_view, int> uses;
    for (const Token& token : code) ++uses[token.text];
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (code[i].is_any("( {")) i = lang::partner(code, i);
        if (!code[i].is_any("varying in")) continue;
        while (i < code.size() && !code[i].is_any(", ; [")) ++i;
        if (uses[code[i - 1].text] > 1) return code[i - 1];
    }
    return std::nullopt;
}

/// Without what the host gives, and without what only a comment can hold.
std::string cleaned(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        const std::vector<std::string_view> first = words(line);
        const bool is_given = first.size() > 2 && first[0] == "uniform" && first[2].size() > 1 &&
                              first[2][0] == 'i' && std::isupper(first[2][1]) != 0;
        const bool is_dropped =
            is_given ||
            (!first.empty() && is_one_of(first[0], "#version #extension #pragma #line"));
        // Drivers refuse other characters even in comments, and a NUL would end the text.
        std::ranges::replace_if(
            lines.emplace_back(is_dropped ? "" : line),
            [](unsigned char c) { return c == 0 || c > 126 || c == '"' || c == '\''; }, ' ');
    }
    return join(lines, "\n");
}

std::set<std::string> defines_of(Dialect dialect) {
    return {"GL_FRAGMENT_PRECISION_HIGH", "HW_PERFORMANCE",
            dialect == Dialect::webgl2 ? "__VERSION__ 300" : "__VERSION__ 330",
            dialect == Dialect::webgl2 ? "GL_ES" : "GL_core_profile"};
}

Tokens expanded(const lang::Source& source, const std::set<std::string>& defines) {
    lang::Preprocessed read = preprocess(
        std::make_shared<const lang::Source>(source),
        [](const std::string&, const lang::Source&) { return nullptr; }, defines,
        limits::shader_tokens);
    if (!read.directives.empty()) error_at(read.directives[0].name.at, "unknown directive");
    return std::move(read.code);
}

/// The shortest of Shadertoy's shaders have their `mainImage` only as a macro.
Tokens with_entry(const lang::Source& source, Dialect dialect) {
    Tokens code = expanded(source, defines_of(dialect));
    if (std::ranges::count(code, "mainImage", &Token::text) > 0) return code;
    code =
        expanded({source.path, source.text + "\n\n#ifdef mainImage\nvoid bt_entry(out vec4 bt_O, "
                                             "vec2 bt_U) { mainImage(bt_O, bt_U); }\n#endif"},
                 defines_of(dialect));
    for (Token& token : code) {
        if (token.is("bt_entry")) token.text = "mainImage";
    }
    return code;
}

std::set<std::string, std::less<>> words_in(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    const std::vector<std::string_view> all = words(text);
    return {all.begin(), all.end()};
}

/// For code that baton could not read. It throws unless no macro can make a loop of the text.
void require_no_loops(const std::string& text, const Error& cause) {
    const auto all = words_in(text);
    if (text.find("##") == std::string::npos && text.find('\\') == std::string::npos &&
        !all.contains("for") && !all.contains("while"))
        return;
    throw Error(
        cause.kind(), cause.cause(), {},
        cause.epilogue() + "\nbaton must read a shader to guard its loops, so this one is not run",
        cause.location());
}

ShaderText with_words(ShaderText made) {
    made.words = words_in(made.text);
    return made;
}

}  // namespace

ShaderText modernised(const std::shared_ptr<const lang::Source>& source, Dialect dialect,
                      std::vector<lang::Location>& loops) {
    const lang::Source plain{source->path, cleaned(source->text)};
    try {
        const Tokens code = with_entry(plain, dialect);
        Zeroer zeroer(code);
        guard_loops(code, zeroer.after, loops);
        return with_words({.text = fmt::format("{}\nvoid bt_clear() {{{}}}",
                                               in_place(code, zeroer.after), zeroer.globals),
                           .varying = first_varying(code)});
    } catch (const Error& error) {
        require_no_loops(plain.text, error);
        // The driver has the last word on what GLSL is.
        return with_words(
            {.text = plain.text + "\nvoid bt_clear() {}",
             .warning = fmt::format(
                 "warning: variables with no value may not start at zero, because of this: {}",
                 error.what())});
    }
}

ShaderText guarded(const lang::Source& source, const std::vector<std::string>& macros,
                   std::set<std::string> defines, std::vector<lang::Location>& loops) {
    const lang::Source plain{source.path, cleaned(source.text)};
    defines.insert({"__VERSION__ 450", "GL_core_profile"});
    for (const std::string& name : macros) defines.insert(fmt::format("{0} {0}", name));
    try {
        const Tokens code = expanded(plain, defines);
        Insertions guards;
        guard_loops(code, guards, loops);
        return with_words({in_place(code, guards)});
    } catch (const Error& error) {
        require_no_loops(plain.text, error);
        return with_words({plain.text});
    }
}

std::string guarded(const std::string& code, std::vector<lang::Location>& loops) {
    const Tokens tokens = lang::lex(code);
    Insertions guards;
    guard_loops(tokens, guards, loops);
    return in_place(tokens, guards);
}

}  // namespace baton::effect
