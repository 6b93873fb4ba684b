// The parser's place in the tokens, and how it goes on after an error. The grammar is in parse.cpp.
#pragma once

#include <algorithm>
#include <functional>

#include "compiler/lang/diagnostics.hpp"
#include "compiler/lang/token.hpp"
#include "core/limits.hpp"

namespace baton::lang {

constexpr std::string_view qualifiers =
    "const constant __constant global __global private __private restrict volatile";

class Cursor {
public:
    /// Throws if a bracket has no partner, or a token has no place in the language.
    explicit Cursor(const Tokens& tokens);

    /// Counts what nests without brackets too: else-if, unary operators and assignments.
    class Deeper {
    public:
        explicit Deeper(Cursor& cursor) : cursor_(cursor), before_(cursor.depth_) { again(); }
        Deeper(const Deeper&) = delete;
        Deeper& operator=(const Deeper&) = delete;
        ~Deeper() { cursor_.depth_ = before_; }

        void again() {
            if (cursor_.depth_ >= limits::syntax_depth)
                error_at(cursor_.here().at, "this is nested too deeply; split it up");
            ++cursor_.depth_;
        }

    private:
        Cursor& cursor_;
        int before_;
    };

    [[nodiscard]] bool at_end() const { return next_ >= tokens_.size(); }
    [[nodiscard]] const Token& ahead(std::size_t count = 0) const {
        return peek(tokens_, next_ + count);
    }
    [[nodiscard]] const Token& here() const { return tokens_[std::min(next_, tokens_.size() - 1)]; }
    [[nodiscard]] const Token& previous() const { return tokens_[next_ - 1]; }
    const Token* take() { return &tokens_.at(next_++); }
    void skip(std::size_t count) { next_ += count; }
    bool accept(std::string_view text);
    void expect(std::string_view text);
    [[noreturn]] void unexpected(std::string_view wanted) const;

    /// If `work` fails, keeps its error and skips what is left of the statement or declaration.
    bool attempt(const std::function<void()>& work);
    void raise_errors() { errors_.raise(); }

private:
    const Tokens& tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
    Diagnostics errors_;
};

}  // namespace baton::lang
