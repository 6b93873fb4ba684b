// C macros: their definitions, their expansion, and the arithmetic of #if.
#pragma once

#include <map>
#include <string>

#include "compiler/lang/token.hpp"

namespace baton::lang {

class Macros {
public:
    /// `line` holds what follows `#define`, and is not empty.
    void define(const Tokens& line);
    void undefine(const std::string& name) { macros_.erase(name); }
    [[nodiscard]] bool defined(const std::string& name) const { return macros_.contains(name); }

    /// A macro's own tokens take the place of its use. A name after `@` is never expanded.
    Tokens expand(const Tokens& tokens);
    /// The truth of the expression after `#if`.
    bool evaluate(const Tokens& line, const Location& directive);

private:
    struct Macro {
        bool takes_arguments = false;
        std::vector<std::string> parameters;
        Tokens body;
    };

    Tokens substitute(const Macro& macro, const Token& use, const std::vector<Tokens>& arguments);

    std::map<std::string, Macro> macros_;
    std::vector<std::string> active_;
    int depth_ = 0;
    std::size_t work_ = 0;
};

}  // namespace baton::lang
