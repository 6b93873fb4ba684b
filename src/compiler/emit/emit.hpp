// Prints kernels for a target. Everything has been checked by now, so a driver that refuses the
// text has found a bug in baton.
#pragma once

#include <span>

#include "compiler/lang/tree.hpp"
#include "core/units.hpp"

namespace baton::emit {

struct Module {
    std::string text;  ///< Complete: it includes nothing.
    std::size_t prelude_bytes = 0;
};

struct Options {
    bool cpu = false;
    int lanes = 1;  ///< The vector width of widened kernels.
    GlLimits gl{};
};

/// A kernel keeps its function's name, which must be a valid one that ends in no underscore.
Module opencl(std::span<const lang::Entry> entries, const Options& options);
Module cuda(std::span<const lang::Entry> entries);
/// A compute shader: that of the entry whose index is in the macro BT_KERNEL, or else the first.
Module glsl(std::span<const lang::Entry> entries, const Options& options);

/// One for each of a GLSL kernel's memories; nothing if they do not fit.
std::optional<std::vector<GlUnit>> units_of(const lang::Entry& entry, const GlLimits& limits);

/// `language` is a back end's name.
Module print(std::span<const lang::Entry> entries, std::string_view language,
             const Options& options);

/// `text` as letters and digits, with single underscores between them.
std::string identifier(std::string_view text);

}  // namespace baton::emit
