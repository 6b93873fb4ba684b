// The syntax tree: the shape of a file's code, before any name has a meaning.
#pragma once

#include <set>

#include "compiler/lang/token.hpp"

namespace baton::lang {

/// The comments say what the parts are. `token` is the name, word or operator.
struct Syntax {
    enum class Kind {
        nothing,  ///< Stands for an optional part that is absent.

        number,
        character,
        name,
        reference,    ///< `name`, after `@`
        prefix,       ///< operand
        postfix,      ///< operand
        chain,        ///< operand, then `link`s, taken from the left
        link,         ///< operand
        assignment,   ///< target, value
        conditional,  ///< test, yes, no
        member,       ///< operand; for `->` a `prefix`
        subscript,    ///< operand, index
        call,         ///< callee, arguments...
        cast,         ///< `type_name`, operand or `list`
        vector,       ///< `type_name`, parts...
        size_of,      ///< `type_name` or operand
        list,         ///< the values in braces

        declaration,  ///< `specifiers`, `declarator`s...
        type_name,    ///< `specifiers`, `declarator`; a parameter too
        specifiers,   ///< `name`s, a `record` or an `enumeration`
        record,       ///< tag, `list` of `declaration`s
        enumeration,  ///< tag, `list` of `link`s
        declarator,   ///< initialiser, then what derives its type, from the specifiers outwards:
        pointer,      ///< `name`s of qualifiers
        array,        ///< size
        parameters,   ///< `type_name`s

        function,  ///< `type_name`, `block`
        kernel,    ///< name, `block`, a `list` of what `levels` takes, what `repeat` takes

        block,       ///< statements
        expression,  ///< operand
        if_else,     ///< test, yes, no
        loop,        ///< start, test, step, body; `token` is for, while or do
        cases,       ///< operand, `block`
        label,       ///< value, unless it is `default`
        jump,        ///< value
    };

    Kind kind = Kind::nothing;
    const Token* token = nullptr;
    std::vector<Syntax> parts{};

    [[nodiscard]] bool is(Kind other) const { return kind == other; }
    [[nodiscard]] const std::string& text() const { return token->text; }
    [[nodiscard]] const Location& at() const { return token->at; }
    /// Where an expression begins, which for an operator is before its token.
    [[nodiscard]] const Location& start() const;
};

/// Owns the tokens that its nodes point to.
class SyntaxTree {
public:
    /// Throws an Error with every syntax error found. `types` are names to take as types.
    explicit SyntaxTree(Tokens tokens, const std::set<std::string>& types = {});
    SyntaxTree(const SyntaxTree&) = delete;
    SyntaxTree& operator=(const SyntaxTree&) = delete;
    ~SyntaxTree() = default;

    [[nodiscard]] const Tokens& tokens() const { return tokens_; }
    /// Declarations, functions and kernels.
    [[nodiscard]] const std::vector<Syntax>& items() const { return items_; }

private:
    Tokens tokens_;
    std::vector<Syntax> items_;
};

/// One expression, or a list in braces. The tokens must outlive it, and must not be empty.
Syntax parse_expression(const Tokens& tokens);

}  // namespace baton::lang
