#include "compiler/lang/token.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
bool is_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

class Lexer {
public:
    Lexer(std::string_view text, std::shared_ptr<const Source> source)
        : text_(text), at_{std::move(source), 1, 1} {}

    Tokens run() {
        Tokens tokens;
        for (;;) {
            Token token{.lines_before = tokens.empty() ? 1 : 0};
            skip_space(token);
            if (text_.empty()) return tokens;
            token.at = at_;
            const std::size_t length = measure(token.kind);
            token.text = text_.substr(0, length);
            advance(length);
            tokens.push_back(std::move(token));
        }
    }

private:
    [[nodiscard]] char at(std::size_t index) const {
        return index < text_.size() ? text_[index] : '\0';
    }

    void advance(std::size_t count) {
        for (const char c : text_.substr(0, count)) {
            at_.line += c == '\n' ? 1 : 0;
            at_.column = c == '\n' ? 1 : at_.column + 1;
        }
        text_.remove_prefix(count);
    }

    void skip_space(Token& token) {
        for (;; token.space_before = true) {
            const std::size_t after_slash = text_.find_first_not_of(" \t", 1);
            if (at(0) == '\\' && at(after_slash) == '\n') {
                advance(after_slash + 1);
            } else if (text_.starts_with("\xc2\xa0")) {  // A no-break space, pasted from a page.
                advance(2);
            } else if (!text_.empty() && trim(text_.substr(0, 1)).empty()) {
                token.lines_before += at(0) == '\n' ? 1 : 0;
                advance(1);
            } else {
                return;
            }
        }
    }

    std::size_t measure(Token::Kind& kind) const {
        if (text_.starts_with("//") || text_.starts_with("/*")) {
            kind = Token::Kind::comment;
            if (at(1) == '/') return std::min(text_.find('\n'), text_.size());
            const std::size_t end = text_.find("*/", 2);
            if (end == std::string_view::npos) error_at(at_, "this comment is never closed");
            return end + 2;
        }
        if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
            kind = Token::Kind::number;
            return measure_number();
        }
        if (is_word(at(0))) {
            kind = Token::Kind::identifier;
            return std::ranges::find_if_not(text_, is_word) - text_.begin();
        }
        if (at(0) == '"' || (at(0) == '\'' && (at(2) == '\'' || at(1) == '\\'))) {
            kind = at(0) == '"' ? Token::Kind::string : Token::Kind::character;
            return measure_quoted();
        }
        return measure_symbol();
    }

    [[nodiscard]] std::size_t measure_number() const {
        std::size_t end = 1;
        const auto is_exponent_sign = [&] {
            return (at(end) == '+' || at(end) == '-') &&
                   std::string_view("eEpP").find(at(end - 1)) != std::string_view::npos;
        };
        while (is_word(at(end)) || at(end) == '.' || is_exponent_sign()) ++end;
        return end;
    }

    [[nodiscard]] std::size_t measure_quoted() const {
        for (std::size_t end = 1; end < text_.size() && at(end) != '\n'; ++end) {
            if (at(end) == at(0)) return end + 1;
            if (at(end) == '\\') ++end;
        }
        error_at(at_, "this quote is never closed");
    }

    [[nodiscard]] std::size_t measure_symbol() const {
        constexpr std::string_view long_symbols =
            "<<= >>= ... -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## ::";
        for (const std::size_t length : {3, 2}) {
            if (text_.size() >= length && is_one_of(text_.substr(0, length), long_symbols)) {
                return length;
            }
        }
        if (at(0) > ' ' && at(0) < 127) return 1;
        error_at(at_, "the byte 0x{:02x} cannot stand outside a comment",
                 static_cast<unsigned char>(at(0)));
    }

    std::string_view text_;
    Location at_;
};

}  // namespace

bool Token::is_any(std::string_view spellings) const {
    return (kind == Kind::identifier || kind == Kind::symbol) && is_one_of(text, spellings);
}

Tokens lex(const std::shared_ptr<const Source>& source) {
    return Lexer(source->text, source).run();
}

Tokens lex(std::string_view generated) {
    return Lexer(generated, nullptr).run();
}

const Token& peek(const Tokens& tokens, std::size_t index) {
    static const Token none;
    return index < tokens.size() ? tokens[index] : none;
}

std::size_t partner(const Tokens& tokens, std::size_t index) {
    const bool forward = tokens[index].is_any("( [ {");
    int depth = 0;
    for (std::size_t i = index; i < tokens.size(); forward ? ++i : --i) {
        if (tokens[i].kind != Token::Kind::symbol || tokens[i].text.size() != 1) continue;
        const char c = tokens[i].text[0];
        depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
        if (depth == 0) return i;
    }
    error_at(tokens[index].at, "this '{}' has no partner", tokens[index].text);
}

/// The line with a caret under the column, after a line end. Empty if the line cannot be shown.
static std::string excerpt_at(const Location& at) {
    const std::vector<std::string_view> lines = split(at.source->text, '\n');
    if (at.line < 1 || static_cast<std::size_t>(at.line) > lines.size()) return "";
    std::string line(lines[at.line - 1]);
    if (line.empty() || line.size() > 200) return "";
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    return fmt::format("\n    {}\n    {}^", line, std::string(at.column - 1, ' '));
}

std::string diagnostic(const Location& at, std::string_view severity, std::string_view message) {
    if (!at.source) return fmt::format("{}: {}", severity, message);
    return fmt::format("{}:{}:{}: {}: {}{}", at.source->path, at.line, at.column, severity, message,
                       excerpt_at(at));
}

Error located_error(const Location& at, std::string cause, Hint hint) {
    if (!at.source) return {Error::Kind::input, "error: " + cause, std::move(hint)};
    return {Error::Kind::input, std::move(cause), std::move(hint), excerpt_at(at),
            SourceLocation{at.source->path, at.line, at.column}};
}

}  // namespace baton::lang
