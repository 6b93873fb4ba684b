// Spells a plan's code for one API, and maps that API's compiler errors back to users' files.
#pragma once

#include "plan/plan.hpp"

namespace baton::plan {

struct Module {
    /// A token of the text that came from a user's file.
    struct Anchor {
        int line = 0;
        int column = 0;
        effect::Location origin;
    };

    std::string text;  ///< Complete: it includes nothing.
    std::size_t prelude_bytes = 0;
    std::vector<Anchor> anchors;
};

/// `language` is "opencl" or "cuda".
Module spell(const Plan& plan, std::string_view language);

/// The errors of a compiler's log, at the users' files, lines and columns. If none can be traced
/// to a user's file, the log itself.
std::string explain(const Module& module, std::string_view log);

/// Rewrites the OpenCL C that C++ would reject, or would take to mean something else.
effect::Tokens to_cuda(effect::Tokens code);

}  // namespace baton::plan
