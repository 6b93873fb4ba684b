// Lets code assign to an `@parameter`, as Houdini does.
#include <algorithm>

#include "compiler/effect/houdini.hpp"

namespace baton::effect {
namespace {

using lang::peek;
using lang::Token;
using lang::Tokens;

/// The parameter whose value `@name` at `i` is, or null. `@name.bound` and `@name.CHOICE` are not
/// its value, and a mat3 is an array, which C cannot copy.
const Binding* parameter_at(const Effect& effect, const Tokens& code, std::size_t i) {
    const int index = code[i].is("@") ? effect.find(peek(code, i + 1).text) : -1;
    if (index < 0) return nullptr;
    const Binding& binding = effect.bindings[index];
    const std::string member = peek(code, i + 2).is(".") ? peek(code, i + 3).text : "";
    const bool is_value = member != "bound" && std::ranges::count(binding.choices, member) == 0;
    return binding.kind == Binding::Kind::parm && binding.type.rows != 3 && is_value ? &binding
                                                                                     : nullptr;
}

/// True if `@name` at `i`, or a part of it, is assigned to or has its address taken.
bool is_changed(const Tokens& code, std::size_t i) {
    if (peek(code, i - 1).is_any("++ --")) return true;
    if (peek(code, i - 1).is("&") && peek(code, i - 2).is_any("( , =")) return true;
    for (i += 2; peek(code, i).is_any(". [");) i = code[i].is(".") ? i + 2 : partner(code, i) + 1;
    return peek(code, i).is_any(lang::assignments) || peek(code, i).is_any("++ --");
}

std::string variable_for(const Binding& parameter) {
    return "parameter__" + parameter.name;
}

std::string declaration_of(const Binding& parameter) {
    std::string type = parameter.type.in_code().name();
    if (parameter.type.scalar == Type::Scalar::real)
        type.replace(0, std::string_view("float").size(), "fpreal");
    return fmt::format("{} {} = @{};", type, variable_for(parameter), parameter.name);
}

}  // namespace

Tokens with_assignable_parameters(const Effect& effect, const Tokens& code) {
    // By the index of a body's opening brace.
    std::map<std::size_t, std::set<const Binding*>> changed;
    std::vector<std::size_t> body_of(code.size());
    int depth = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
        body_of[i] = depth > 0 ? body_of[i - 1] : i;
        depth += code[i].is("{") ? 1 : code[i].is("}") ? -1 : 0;
        const Binding* parameter = depth > 0 ? parameter_at(effect, code, i) : nullptr;
        if (parameter != nullptr && is_changed(code, i)) changed[body_of[i]].insert(parameter);
    }
    Tokens out;
    for (std::size_t i = 0; i < code.size(); ++i) {
        out.push_back(code[i]);
        const auto body = changed.find(body_of[i]);
        if (body == changed.end()) continue;
        if (const Binding* used = parameter_at(effect, code, i); body->second.contains(used)) {
            out.back().kind = Token::Kind::identifier;
            out.back().text = variable_for(*used);
            ++i;
        } else if (i == body->first) {
            for (const Binding* parameter : body->second) {
                for (Token& token : lang::lex(declaration_of(*parameter)))
                    out.emplace_back(std::move(token)).at = code[i].at;
            }
        }
    }
    return out;
}

}  // namespace baton::effect
