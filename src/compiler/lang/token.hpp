// The tokens of OpenCL C, each with the place in the user's file that it came from.
#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "baton/error.hpp"

namespace baton::lang {

struct Source {
    std::string path;
    std::string text;
};

/// Lines and columns count from 1. Generated code has no source.
struct Location {
    std::shared_ptr<const Source> source;
    int line = 0;
    int column = 0;

    bool operator==(const Location&) const = default;
};

struct Token {
    enum class Kind {
        identifier,
        number,
        string,
        character,
        symbol,
        comment,
    };

    Kind kind = Kind::symbol;
    std::string text{};
    Location at{};
    int lines_before = 0;  ///< Line ends between this token and the one before.
    bool space_before = false;
    bool painted = false;  ///< A macro's own name in its expansion, which never expands again.

    [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
    /// True if the token is one of the space-separated `spellings`.
    [[nodiscard]] bool is_any(std::string_view spellings) const;
};
using Tokens = std::vector<Token>;

constexpr std::string_view assignments = "= += -= *= /= %= &= |= ^= <<= >>=";

/// Comments are kept. Throws on a stray character or an unclosed comment or string.
Tokens lex(const std::shared_ptr<const Source>& source);
/// Splits generated code into tokens.
Tokens lex(std::string_view generated);

/// The token at `index`, or an empty one if there is none. `index` may have wrapped below zero.
const Token& peek(const Tokens& tokens, std::size_t index);
/// The index of the bracket that pairs with the one at `index`, in either direction.
std::size_t partner(const Tokens& tokens, std::size_t index);

/// "file:line:column: severity: message", then the line with a caret under the column.
std::string diagnostic(const Location& at, std::string_view severity, std::string_view message);
Error located_error(const Location& at, std::string cause, Hint hint = {});

template <class... Args>
[[noreturn]] void error_at(const Location& at, fmt::format_string<Args...> text, Args&&... args) {
    throw located_error(at, fmt::format(text, std::forward<Args>(args)...));
}

}  // namespace baton::lang
