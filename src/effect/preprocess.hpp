// The C preprocessor, run before either compiler so that both see the same tokens.
#pragma once

#include <functional>
#include <set>

#include "effect/token.hpp"

namespace baton::effect {

/// A line of the effect language, such as `#bind`, left for the parser.
struct Directive {
    Token name;
    Tokens arguments;
    std::string comment;  ///< The comment that ends the line.
};

struct Preprocessed {
    Tokens code;  ///< Without comments or directives, and with macros expanded.
    std::vector<Directive> directives;
    std::string description;  ///< The comment that opens the file.
};

/// Finds the file that `#include "name"` means in `from`. Returns null if there is none.
using Includer =
    std::function<std::shared_ptr<const Source>(const std::string& name, const Source& from)>;

/// Each name in `defined` starts as a macro with the value 1.
Preprocessed preprocess(const std::shared_ptr<const Source>& source, const Includer& includer,
                        const std::set<std::string>& defined);

}  // namespace baton::effect
