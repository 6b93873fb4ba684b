// Operations on one scalar of several pixels at once. Such a value is a scalar if it is the same
// for all of them, and else a vector; a bool that differs is a vector of ints, -1 for true.
#pragma once

#include "compiler/lang/build.hpp"

namespace baton::passes {

/// Thrown for code that cannot run in lanes. The reason follows a "because".
struct NotWidened {
    std::string reason;
};

inline bool differs(const lang::Expr& value) {
    return value->type.is_vector();
}

/// The scalars of a value of any type, in order.
lang::Exprs scalars_of(const lang::Expr& value);

class Lanes {
public:
    using Expr = lang::Expr;
    using Exprs = lang::Exprs;

    explicit Lanes(int count) : count_(count) {}

    [[nodiscard]] int count() const { return count_; }
    /// 0, 1, 2 and so on.
    [[nodiscard]] Expr numbers() const;
    /// As a vector, which it may be already.
    [[nodiscard]] Expr spread(const Expr& value) const;
    [[nodiscard]] Expr blend(const Expr& test, const Expr& yes, const Expr& no) const;
    [[nodiscard]] static Expr any(const Expr& mask);
    /// What the node does to one lane of its operands. `mask` is null if all pixels take part.
    [[nodiscard]] Expr operate(const lang::Node& node, Exprs in, const Expr& mask) const;

private:
    int count_;
};

}  // namespace baton::passes
