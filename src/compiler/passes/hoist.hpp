// Moves what is the same for every pixel to the host, which computes it once for each launch.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

struct Field {
    lang::VariablePtr variable;  ///< A scalar of 32 or 64 bits.
    lang::Expr value;            ///< Closed, so the host can evaluate it.
};

struct Hoisted {
    lang::FunctionPtr function;  ///< Pruned, and with no input left in it.
    std::vector<Field> fields;
};

/// Whole statements go too, loops among them, and so does the part of a function that needs only
/// its uniform arguments. Inputs always become fields; the rest do while all fit in `budget` bytes.
Hoisted hoist(const lang::FunctionPtr& function, std::int64_t budget);

}  // namespace baton::passes
