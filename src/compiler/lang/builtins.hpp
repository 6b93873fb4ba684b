// The one table of built-in functions and constants.
#pragma once

#include <span>

#include "compiler/lang/tree.hpp"

namespace baton::lang {

/// A form is "RESULT:PARAMETERS". A type is one of these letters, or a name in brackets:
///
///     T  the scalar or vector that the call is on     S  one lane of it
///     I  ints with its lanes    U  unsigned, and M signed, lanes of its size
///     B  the result of a test: int, or M for a vector
///     P  a pointer to T         Q  a pointer to I
struct Builtin {
    /// The scalars that T may have.
    enum class Family { reals, singles, integers, signed_integers, ints_only, numbers, fixed };

    std::string_view name;
    Family family;
    std::string_view forms;  ///< With spaces between. The tree has only the first.
    /// One lane, on the host. Without it, the host runs the definition in cl/runtime/.
    double (*host)(double, double, double) = nullptr;
    bool whole = false;         ///< It takes vectors as a whole, not lane by lane.
    bool internal = false;      ///< Effects cannot call it.
    bool needs_device = false;  ///< Each target's prelude or printer has it.
    bool writes = false;        ///< To its first operand.

    [[nodiscard]] bool takes(Scalar scalar) const;
    /// The result, then the parameters, of each form.
    [[nodiscard]] std::vector<std::vector<Type>> signatures(const Type& generic) const;
    /// T, for operands in the first form.
    [[nodiscard]] Type generic_of(const Exprs& operands) const;
    [[nodiscard]] Type result_for(const Exprs& operands) const;
};

std::span<const Builtin> builtins();
const Builtin* find_builtin(std::string_view name);

/// Such as M_PI, which is a float unless `doubles`. Null if there is none.
Expr built_in_constant(std::string_view name, bool doubles);
std::vector<std::string> built_in_constant_names();

}  // namespace baton::lang
