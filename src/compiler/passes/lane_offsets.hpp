// What is known of an int that differs between lanes. A pixel's neighbours are at its own position
// plus a number that is the same in every lane, so keeping the two apart makes most of a filter's
// addressing scalar.
#pragma once

#include <map>

#include "compiler/lang/build.hpp"

namespace baton::passes {

struct Offset {
    lang::Expr lanes;  ///< Null for a scalar.
    lang::Expr shared;

    /// Takes apart what `whole` has put together. Any other vector has a `shared` of 0.
    static Offset of(const lang::Expr& value);
    [[nodiscard]] lang::Expr whole() const;
};

/// The operation on ints, with what the lanes share kept apart. Null if it is not one that can.
lang::Expr keeping_offsets(lang::Op op, const lang::Type& result, const lang::Exprs& in);

/// Guesses how an int steps from lane to lane, away from a picture's edges.
class Strides {
public:
    void define(const lang::Expr& variable, const lang::Expr& value);
    /// Each lane's value less the first's. Empty if there is no telling.
    [[nodiscard]] std::vector<int> of(const lang::Expr& value) const;

private:
    /// A constant: the value if all that the lanes share were 0, and nothing were clamped.
    [[nodiscard]] lang::Expr typical(const lang::Expr& value) const;

    std::map<lang::VariablePtr, lang::Expr> known_;
};

}  // namespace baton::passes
