#include "compiler/effect/mpv_formula.hpp"

#include "compiler/lang/build.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

lang::Expr operated(char symbol, const lang::Expr& left, const lang::Expr& right) {
    using lang::Op;
    const std::map<char, Op> operations{{'+', Op::add},    {'-', Op::subtract}, {'*', Op::multiply},
                                        {'/', Op::divide}, {'<', Op::less},     {'>', Op::greater},
                                        {'=', Op::equal}};
    const lang::Expr a = convert(lang::floats(), left);
    const lang::Expr b = convert(lang::floats(), right);
    return convert(lang::floats(), symbol == '%' ? lang::builtin("fmod", {a, b})
                                                 : binary(operations.at(symbol), a, b));
}

}  // namespace

lang::Expr evaluated(const MpvFile::Formula& formula, const MpvNames& names) {
    lang::Exprs stack;
    const auto pop = [&] {
        if (stack.empty()) error_at(formula.at, "an operator in this formula has too few operands");
        lang::Expr top = stack.back();
        stack.pop_back();
        return top;
    };
    for (const std::string& word : formula.words) {
        const std::size_t dot = word.rfind('.');
        const std::string side = dot == std::string::npos ? "" : word.substr(dot + 1);
        if (is_one_of(word, "+ - * / < > = % !")) {
            const lang::Expr right = word == "!" ? lang::integer(0) : pop();
            const lang::Expr result = operated(word == "!" ? '=' : word[0], pop(), right);
            stack.push_back(result);
        } else if (is_one_of(side, "w width h height")) {
            const lang::Expr size = names.size(word.substr(0, dot));
            if (!size) return {};
            stack.push_back(part(size, side[0] == 'w' ? 0 : 1));
        } else if (const std::optional<double> value = to_number(word)) {
            stack.push_back(number(lang::floats(), *value));
        } else {
            stack.push_back(names.value(word));
            if (!stack.back())
                error_at(formula.at,
                         "'{}' is no number, operator, parameter, or size such as HOOKED.w", word);
        }
    }
    if (stack.size() != 1)
        error_at(formula.at, "this formula leaves {} values, not one", stack.size());
    return stack[0];
}

}  // namespace baton::effect
