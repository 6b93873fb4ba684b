// Gives a file the functions of cl/runtime/houdini.cl that it calls and does not define.
#include <algorithm>

#include "compiler/effect/houdini.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using lang::Token;
using lang::Tokens;

bool is_call(const Tokens& code, std::size_t i) {
    return code[i].kind == Token::Kind::identifier && lang::peek(code, i + 1).is("(") &&
           !lang::peek(code, i - 1).is_any(". @");
}

/// The names that stand before a bracket outside all braces.
std::set<std::string> declared_in(const Tokens& code) {
    std::set<std::string> names;
    int depth = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
        depth += code[i].is_any("{ (") ? 1 : code[i].is_any("} )") ? -1 : 0;
        if (depth == 0 && is_call(code, i)) names.insert(code[i].text);
    }
    return names;
}

struct Definition {
    std::string name;
    Tokens code;
};

/// In the order of the file, with the prefix on each name.
std::vector<Definition> read_definitions() {
    const auto read = [](const std::string& path) {
        return std::make_shared<const Source>(Source{path, std::string(embedded(path))});
    };
    Tokens code =
        lang::preprocess(
            read("cl/runtime/houdini.cl"),
            [&](const std::string& name, const Source&) { return read("cl/include/" + name); }, {})
            .code;
    const std::set<std::string> names = declared_in(code);
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (is_call(code, i) && names.contains(code[i].text))
            code[i].text.insert(0, houdini_prefix);
    }
    std::vector<Definition> definitions;
    for (auto start = code.begin(); start != code.end();) {
        const auto body = std::ranges::find(start, code.end(), "{", &Token::text);
        const auto end = code.begin() +
                         static_cast<std::ptrdiff_t>(lang::partner(code, body - code.begin())) + 1;
        definitions.push_back(
            {std::ranges::find(start, body, "(", &Token::text)[-1].text, {start, end}});
        start = end;
    }
    return definitions;
}

/// baton's own helpers stay hidden, and noise.h has to be asked for.
bool is_public(const Definition& definition) {
    const std::string_view name = std::string_view(definition.name).substr(houdini_prefix.size());
    const bool is_helper = name.find('_') != name.npos || name == "flat";
    return !definition.code[0].at.source->path.ends_with("noise.h") &&
           (!is_helper || name.starts_with("VEX") || name.starts_with("SYS"));
}

}  // namespace

Tokens with_houdini_functions(Tokens code) {
    static const auto* const definitions = new std::vector(read_definitions());
    const std::set<std::string> own = declared_in(code);
    std::set<std::string> needed;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (!is_call(code, i) || own.contains(code[i].text)) continue;
        const auto found = std::ranges::find(
            *definitions, std::string(houdini_prefix) + code[i].text, &Definition::name);
        if (found != definitions->end() && is_public(*found)) code[i].text = found->name;
        needed.insert(code[i].text);
    }
    // Each calls only those before it.
    for (auto each = definitions->rbegin(); each != definitions->rend(); ++each) {
        if (!needed.contains(each->name)) continue;
        for (const Token& token : each->code) needed.insert(token.text);
        code.insert(code.begin(), each->code.begin(), each->code.end());
    }
    return code;
}

}  // namespace baton::effect
