#include "compiler/lang/macros.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "core/limits.hpp"

namespace baton::lang {
namespace {

/// Precedence climbing over 64-bit integers, which wrap.
class Condition {
public:
    Condition(Tokens tokens, Location at) : tokens_(std::move(tokens)), at_(std::move(at)) {}

    bool value() {
        const std::int64_t result = ternary(0);
        if (next_ < tokens_.size()) error_at(tokens_[next_].at, "expected an operator in #if");
        return result != 0;
    }

private:
    bool take(std::string_view symbol) {
        const bool found = peek(tokens_, next_).is(symbol);
        next_ += found ? 1 : 0;
        return found;
    }

    std::int64_t ternary(int depth) {
        const std::int64_t test = binary(0, depth);
        if (!take("?")) return test;
        const std::int64_t yes = ternary(depth + 1);
        if (!take(":")) error_at(at_, "expected ':' in #if");
        const std::int64_t no = ternary(depth + 1);
        return test != 0 ? yes : no;
    }

    std::int64_t binary(std::size_t level, int depth) {
        static constexpr std::array<std::string_view, 10> levels{
            "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
        if (level == levels.size()) return unary(depth);
        std::int64_t left = binary(level + 1, depth);
        while (peek(tokens_, next_).is_any(levels[level])) {
            const std::string& op = tokens_[next_++].text;
            left = apply(op, left, binary(level + 1, depth));
        }
        return left;
    }

    static std::int64_t wrapping(std::string_view op, std::uint64_t a, std::uint64_t b) {
        std::uint64_t result = a * b;
        if (op == "|") result = a | b;
        if (op == "^") result = a ^ b;
        if (op == "&") result = a & b;
        if (op == "<<") result = a << (b & 63U);
        if (op == "+") result = a + b;
        if (op == "-") result = a - b;
        return static_cast<std::int64_t>(result);
    }

    static std::int64_t apply(std::string_view op, std::int64_t a, std::int64_t b) {
        if (op == "||") return a != 0 || b != 0;
        if (op == "&&") return a != 0 && b != 0;
        if (op == "==") return a == b;
        if (op == "!=") return a != b;
        if (op == "<") return a < b;
        if (op == ">") return a > b;
        if (op == "<=") return a <= b;
        if (op == ">=") return a >= b;
        if (op == ">>") return a >> (b & 63);
        // Both sides of && and || are evaluated, so a guarded division by zero must not fail.
        if (op == "/") return b == 0 || b == -1 ? wrapping("*", a, b) : a / b;
        if (op == "%") return b == 0 || b == -1 ? 0 : a % b;
        return wrapping(op, a, b);
    }

    std::int64_t unary(int depth) {
        if (depth > limits::nesting) error_at(at_, "#if is nested too deeply");
        if (take("!")) return unary(depth + 1) == 0;
        if (take("~")) return ~unary(depth + 1);
        if (take("+")) return unary(depth + 1);
        if (take("-")) return wrapping("-", 0, unary(depth + 1));
        if (take("(")) {
            const std::int64_t inner = ternary(depth + 1);
            if (!take(")")) error_at(at_, "expected ')' in #if");
            return inner;
        }
        const Token& token = peek(tokens_, next_++);
        if (token.kind == Token::Kind::identifier) return 0;
        if (token.is("@")) error_at(token.at, "#if cannot see '@' values; use if (...) instead");
        char* end = nullptr;
        const std::uint64_t number = std::strtoull(token.text.c_str(), &end, 0);
        if (token.kind != Token::Kind::number ||
            std::string_view(end).find_first_not_of("uUlL") != std::string_view::npos) {
            error_at(at_, "#if needs a whole-number expression");
        }
        return static_cast<std::int64_t>(number);
    }

    Tokens tokens_;
    Location at_;
    std::size_t next_ = 0;
};

std::vector<Tokens> split_arguments(const Tokens& tokens, std::size_t open, std::size_t close) {
    std::vector<Tokens> arguments(1);
    int depth = 0;
    for (std::size_t i = open + 1; i < close; ++i) {
        depth += tokens[i].is("(") ? 1 : tokens[i].is(")") ? -1 : 0;
        if (depth == 0 && tokens[i].is(",")) {
            arguments.emplace_back();
        } else {
            arguments.back().push_back(tokens[i]);
        }
    }
    return arguments;
}

void paste(Token& left, const Token& right) {
    const std::string text = left.text + right.text;
    const Tokens joined = text.size() < 256 && !text.starts_with('/') ? lex(text) : Tokens();
    if (joined.size() != 1) error_at(left.at, "## does not make one token of '{}'", text);
    left.text = text;
    left.kind = joined[0].kind;
    left.painted = false;
}

}  // namespace

void Macros::define(const Tokens& line) {
    if (line[0].kind != Token::Kind::identifier) error_at(line[0].at, "expected a macro's name");
    Macro macro;
    std::size_t body = 1;
    if (peek(line, 1).is("(") && !line[1].space_before) {
        macro.takes_arguments = true;
        body = partner(line, 1) + 1;
        for (const Tokens& parameter : split_arguments(line, 1, body - 1)) {
            if (body == 3) break;
            if (parameter.size() != 1 || parameter[0].kind != Token::Kind::identifier) {
                error_at(line[1].at, "a macro's parameters must be plain names");
            }
            macro.parameters.push_back(parameter[0].text);
        }
    }
    macro.body.assign(line.begin() + static_cast<std::ptrdiff_t>(body), line.end());
    macros_[line[0].text] = std::move(macro);
}

Tokens Macros::substitute(const Macro& macro, const Token& use,
                          const std::vector<Tokens>& arguments) {
    Tokens result;
    bool left_is_empty = true;
    for (std::size_t i = 0; i < macro.body.size(); ++i) {
        const Token& token = macro.body[i];
        if (token.is("##")) continue;
        const bool pasted = peek(macro.body, i - 1).is("##");
        Tokens piece{token};
        piece[0].at = use.at;
        const auto parameter = std::ranges::find(macro.parameters, token.text);
        if (parameter != macro.parameters.end()) {
            piece = arguments[parameter - macro.parameters.begin()];
            const bool literal =
                pasted || peek(macro.body, i + 1).is("##") || peek(macro.body, i - 1).is("@");
            if (!literal) piece = expand(piece);
            if (!piece.empty()) piece[0].space_before = token.space_before;
        }
        const bool joins = pasted && !left_is_empty && !piece.empty();
        if (joins) paste(result.back(), piece[0]);
        result.insert(result.end(), piece.begin() + (joins ? 1 : 0), piece.end());
        left_is_empty = piece.empty() && (left_is_empty || !pasted);
        work_ += piece.size() + 1;
        if (work_ > 4 * limits::effect_tokens) error_at(use.at, "this macro expands too far");
    }
    if (!result.empty()) {
        result[0].lines_before = use.lines_before;
        result[0].space_before = true;
    }
    return result;
}

Tokens Macros::expand(const Tokens& tokens) {
    if (tokens.empty()) return {};
    if (++depth_ > limits::nesting) error_at(tokens[0].at, "macros are nested too deeply");
    Tokens result;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        result.push_back(tokens[i]);
        // An expansion can end in the name of a macro whose arguments follow it.
        for (bool fresh = true; !result.empty(); fresh = false) {
            const auto found = macros_.find(result.back().text);
            if (found == macros_.end() || result.back().painted ||
                peek(result, result.size() - 2).is("@")) {
                break;
            }
            const auto& [name, macro] = *found;
            result.back().painted = std::ranges::count(active_, name) != 0;
            if (result.back().painted) break;
            if (macro.takes_arguments ? !peek(tokens, i + 1).is("(") : !fresh) break;

            const Token use = std::move(result.back());
            result.pop_back();
            std::vector<Tokens> arguments;
            if (macro.takes_arguments) {
                const std::size_t close = partner(tokens, i + 1);
                work_ += close - i;
                if (close > i + 2 || !macro.parameters.empty()) {
                    arguments = split_arguments(tokens, i + 1, close);
                }
                if (arguments.size() != macro.parameters.size()) {
                    error_at(use.at, "the macro '{}' takes {} arguments, not {}", name,
                             macro.parameters.size(), arguments.size());
                }
                i = close;
            }
            const Tokens body = substitute(macro, use, arguments);
            active_.push_back(name);
            const Tokens expanded = expand(body);
            active_.pop_back();
            result.insert(result.end(), expanded.begin(), expanded.end());
        }
    }
    --depth_;
    return result;
}

bool Macros::evaluate(const Tokens& line, const Location& directive) {
    Tokens resolved;
    for (std::size_t i = 0; i < line.size(); ++i) {
        resolved.push_back(line[i]);
        const bool asks_bound =
            line[i].is("@") && peek(line, i + 2).is(".") && peek(line, i + 3).is("bound");
        const bool asks_compiler = line[i].text.starts_with("__has_") && peek(line, i + 1).is("(");
        if (asks_bound || asks_compiler) {
            resolved.back().text = asks_bound && defined("HAS_" + line[i + 1].text) ? "1" : "0";
            resolved.back().kind = Token::Kind::number;
            i = asks_bound ? i + 3 : partner(line, i + 1);
            continue;
        }
        if (!line[i].is("defined")) continue;
        const bool bracketed = peek(line, i + 1).is("(");
        resolved.back().text = defined(peek(line, i + (bracketed ? 2 : 1)).text) ? "1" : "0";
        resolved.back().kind = Token::Kind::number;
        i += bracketed ? 3 : 1;
    }
    return Condition(expand(resolved), directive).value();
}

}  // namespace baton::lang
