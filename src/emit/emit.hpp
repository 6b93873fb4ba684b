// Prints kernels for a target. Everything has been checked by now, so a driver that refuses the
// text has found a bug in baton.
#pragma once

#include <span>

#include "lang/tree.hpp"

namespace baton::emit {

struct Module {
    std::string text;  ///< Complete: it includes nothing.
    std::size_t prelude_bytes = 0;
};

struct Options {
    bool cpu = false;
};

/// A kernel keeps its function's name, which must be a valid one that ends in no underscore.
Module opencl(std::span<const lang::Entry> entries, const Options& options);
Module cuda(std::span<const lang::Entry> entries);

/// `language` is a back end's name.
Module spell(std::span<const lang::Entry> entries, std::string_view language,
             const Options& options);

/// `text` as letters and digits, with single underscores between them.
std::string identifier(std::string_view text);

}  // namespace baton::emit
