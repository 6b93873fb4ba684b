// The C preprocessor, which also gathers the directives of the effect language.
#pragma once

#include <functional>
#include <set>

#include "compiler/lang/token.hpp"
#include "core/limits.hpp"

namespace baton::lang {

/// A word of a directive. Spaces do not end one inside brackets, or beside `=` or an operator.
struct Word {
    std::string text;
    Location at;
    Tokens value{};  ///< What follows the first `=`, or else the whole word, with macros expanded.
};

/// A line of the effect language, such as `#bind`.
struct Directive {
    Token name;
    Tokens arguments;
    std::string comment;  ///< The comment that ends the line.
    std::vector<Word> words{};
    Tokens expanded{};  ///< For `#launch` and `#call`, the arguments with macros expanded.
};

/// As they would stand in a word.
std::string text_of_tokens(const Tokens& tokens);

struct Preprocessed {
    Tokens code;  ///< Without comments or directives, and with macros expanded.
    std::vector<Directive> directives;
    std::string description;  ///< The comment that opens the file.
};

/// Finds the file that `#include "name"` means in `from`. Returns null if there is none.
using Includer =
    std::function<std::shared_ptr<const Source>(const std::string& name, const Source& from)>;

/// Each name in `defined` starts as a macro with the value 1, or with what follows a space.
Preprocessed preprocess(const std::shared_ptr<const Source>& source, const Includer& includer,
                        const std::set<std::string>& defined,
                        std::size_t most_tokens = limits::effect_tokens);

}  // namespace baton::lang
