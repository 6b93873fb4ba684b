// Numbers and characters, typed as C types them.
#include <charconv>
#include <cmath>

#include "compiler/lang/checker.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

template <class Real>
double read_real(const Token& token, std::string_view digits, bool hex) {
    Real value = 0;
    const char* end = digits.end();
    const auto [stop, error] = std::from_chars(
        digits.begin(), end, value, hex ? std::chars_format::hex : std::chars_format::general);
    if (stop != end) error_at(token.at, "'{}' is not a number", token.text);
    if (error == std::errc{}) return value;
    // Out of range, in one direction or the other.
    const bool tiny = digits.find('-') != digits.npos || digits.starts_with("0.");
    return tiny ? 0 : INFINITY;
}

Expr real_literal(const Token& token, std::string_view digits, bool hex, bool doubles) {
    const bool single = digits.ends_with('f') || !doubles;
    if (digits.ends_with('f')) digits.remove_suffix(1);
    return single ? number(floats(), read_real<float>(token, digits, hex))
                  : number(numeric(Scalar::f64), read_real<double>(token, digits, hex));
}

Expr integer_literal(const Token& token, std::string_view digits, int base) {
    std::uint64_t value = 0;
    const char* end = digits.end();
    const auto [stop, error] = std::from_chars(digits.begin(), end, value, base);
    const std::string_view suffix(stop, end);
    if (error == std::errc::result_out_of_range)
        error_at(token.at, "{} does not fit in 64 bits", token.text);
    if (suffix == "f" && base == 10)
        error_at(token.at, "a float needs a point: write {}.0f",
                 digits.substr(0, digits.size() - 1));
    if (error != std::errc{} || (!suffix.empty() && !is_one_of(suffix, "u l ul lu ll ull llu")))
        error_at(token.at, "'{}' is not a number", token.text);
    const bool is_unsigned = suffix.find('u') != suffix.npos;
    const bool is_long = suffix.find('l') != suffix.npos;
    Scalar scalar = is_unsigned || value > INT64_MAX ? Scalar::u64 : Scalar::i64;
    if (!is_long && value <= UINT32_MAX && (is_unsigned || base != 10)) scalar = Scalar::u32;
    if (!is_long && value <= INT32_MAX && !is_unsigned) scalar = Scalar::i32;
    return constant(numeric(scalar), {value});
}

Expr character_literal(const Token& token) {
    const std::string_view inside = std::string_view(token.text).substr(1, token.text.size() - 2);
    if (inside.size() == 1) return integer(static_cast<signed char>(inside[0]));
    constexpr std::string_view escapes = "abfnrtv\\'\"?";
    if (const std::size_t known = escapes.find(inside.back());
        inside.size() == 2 && known != escapes.npos)
        return integer("\a\b\f\n\r\t\v\\'\"?"[known]);
    const bool hex = inside.starts_with("\\x");
    std::uint8_t code = 0;
    const char* end = inside.data() + inside.size();
    const auto [stop, error] =
        std::from_chars(inside.data() + (hex ? 2 : 1), end, code, hex ? 16 : 8);
    if (stop != end || error != std::errc{})
        error_at(token.at, "{} is not one character", token.text);
    return integer(static_cast<signed char>(code));
}

}  // namespace

Operand literal(const Token& token, bool doubles) {
    if (token.kind == Token::Kind::character) return rvalue(character_literal(token));
    const std::string text = lower_case(token.text);
    const bool hex = text.starts_with("0x");
    const bool binary = text.starts_with("0b");
    const std::string_view digits = std::string_view(text).substr(hex || binary ? 2 : 0);
    if (digits.find_first_of(hex ? "p" : ".e") != digits.npos)
        return rvalue(real_literal(token, digits, hex, doubles));
    const bool octal = text.size() > 1 && text[0] == '0' && text != "0f";
    return rvalue(integer_literal(token, digits, hex ? 16 : binary ? 2 : octal ? 8 : 10));
}

}  // namespace baton::lang
