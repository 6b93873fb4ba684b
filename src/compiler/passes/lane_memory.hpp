// Loads and stores for several pixels at once. Neighbouring elements move as whole vectors.
#pragma once

#include "compiler/passes/lane_offsets.hpp"
#include "compiler/passes/lanes.hpp"

namespace baton::passes {

/// A tile's pixels are kept as an array for each channel, so that a tap is a plain load.
using Planes = std::map<lang::VariablePtr, lang::Exprs>;

class LaneMemory {
public:
    using Expr = lang::Expr;
    using Exprs = lang::Exprs;

    LaneMemory(const Lanes& lanes, Planes& planes, lang::Builder& out)
        : lanes_(lanes), count_(lanes.count()), planes_(planes), out_(out) {}

    /// The scalars of `memory[at]`. `mask` is null if all pixels take part.
    Exprs load(const Expr& memory, const Expr& at, const Expr& mask);
    /// If several lanes store to one element, the first lane wins. Only bytes and shorts can have a
    /// mask.
    void store(const Expr& memory, const Expr& at, const Exprs& scalars, const Expr& mask);

    Strides strides;

private:
    /// The arrays that hold it: itself, or its planes.
    Exprs arrays_of(const Expr& memory);
    /// Runs `whole` with the first lane's place if the others are at those `steps` from it, and
    /// else `apart` with the places of all.
    void by_steps(const Expr& at, const std::vector<int>& steps,
                  const std::function<void(const Expr&)>& whole,
                  const std::function<void(const Expr&)>& apart);
    Exprs one_by_one(const Expr& memory, const Expr& at);
    /// Loads bytes or shorts.
    Expr narrow(const Expr& memory, const Expr& at);
    void store_some(const Expr& memory, const Expr& at, const Expr& value, const Expr& mask);
    /// The vector of whole elements that has those at `steps` from `first`, in the iteration of
    /// `row`.
    Expr row_of(const Expr& array, const Expr& first, const std::vector<int>& steps, int row);
    /// Between vectors of whole elements, as memory has them, and a vector for each scalar.
    Exprs unzip(const Exprs& rows);
    Exprs zip(const Exprs& scalars);

    const Lanes& lanes_;
    int count_;
    Planes& planes_;
    lang::Builder& out_;
};

}  // namespace baton::passes
