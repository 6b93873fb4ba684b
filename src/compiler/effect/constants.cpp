#include <algorithm>
#include <cmath>

#include "compiler/effect/binding.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using lang::Token;
using lang::Tokens;

/// Signed decimal numbers with commas, which mean the same in a file as after `-e`.
bool is_plain(const Tokens& value) {
    for (std::size_t i = 0; i < value.size(); ++i) {
        const std::string_view text = value[i].text;
        const bool is_sign = value[i].is_any("+ -") && (i == 0 || value[i - 1].is_any("{ ,"));
        const bool is_number =
            value[i].kind == Token::Kind::number &&
            to_number(text.substr(0, text.size() - (text.ends_with('f') ? 1 : 0)));
        if (!is_sign && !is_number && !value[i].is_any("{ } , true false")) return false;
    }
    return true;
}

std::string listed(const lang::Exprs& scalars) {
    std::vector<std::string> numbers;
    for (const lang::Expr& each : scalars) {
        if (!is_constant(each)) bad_input("this must be a constant");
        numbers.push_back(fmt::format("{}", number_in(each)));
    }
    return join(numbers, ",");
}

}  // namespace

lang::Exprs Constants::scalars(const Tokens& value) {
    if (value.empty()) bad_input("it needs a value");
    if (!checker_) checker_.emplace(code_, setting_);
    // A list may leave out its braces.
    Tokens list = lang::lex("{}");
    list[0].at = value.front().at;
    list[1].at = value.back().at;
    // Or it has round ones, in which C would keep only the last number.
    const int round = value[0].is("(") && lang::partner(value, 0) + 1 == value.size() ? 1 : 0;
    list.insert(list.begin() + 1, value.begin() + round, value.end() - round);
    return checker_->scalars_of(list);
}

std::string Constants::as_text(const Tokens& value, bool reals) {
    if (is_plain(value)) return text_of_tokens(value);
    const lang::Exprs result = scalars(value);
    Tokens exact = value;
    for (std::size_t i = 1; reals && i < exact.size(); ++i) {
        if (exact[i - 1].is("/") && to_integer(exact[i].text)) exact[i].text += ".0f";
    }
    const lang::Exprs other = scalars(exact);
    for (std::size_t i = 0; i < result.size() && is_constant(result[i]); ++i) {
        if (std::abs(number_in(result[i]) - number_in(other[i])) >
            1e-4 * std::abs(number_in(other[i])))
            bad_input(
                "a division of whole numbers drops its fraction; write one of them with a point");
    }
    return listed(result);
}

int Constants::whole_number(const Tokens& value, int low, int high) {
    const std::string text = as_text(value, false);
    const auto number = to_integer(text);
    if (!number || *number < low || *number > high)
        bad_input("'{}' is not a whole number from {} to {}", trim(text), low, high);
    return static_cast<int>(*number);
}

}  // namespace baton::effect
