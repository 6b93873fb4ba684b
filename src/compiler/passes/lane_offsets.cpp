#include "compiler/passes/lane_offsets.hpp"

#include <algorithm>

#include "compiler/lang/builtins.hpp"
#include "core/text.hpp"

namespace baton::passes {
namespace {

using namespace lang;

bool is_spread(const Expr& value) {
    if (!is_constant(value)) return value->op == Op::compose && value->operands.size() == 1;
    return std::ranges::count(value->value, value->value[0]) == value->type.count;
}

/// The whole may be in range where this part of it is not.
Expr wrapping(Op op, const Expr& a, const Expr& b) {
    if (is_all(b, 0) || (is_all(a, 0) && op == Op::add)) return binary(op, a, b);
    return reinterpret(a->type, binary(op, reinterpret(uints(), a), reinterpret(uints(), b)));
}

}  // namespace

Offset Offset::of(const Expr& value) {
    if (value->type.is_scalar()) return {{}, value};
    if (value->op == Op::add && value->type.has_integers() && is_spread(value->operands[1]))
        return {value->operands[0], part(value->operands[1], 0)};
    return {value, zero(value->type.lane())};
}

Expr Offset::whole() const {
    return lanes ? lanes + shared : shared;
}

Expr keeping_offsets(Op op, const Type& result, const Exprs& in) {
    if (!result.has_integers() || !in[0]->type.has_integers()) return {};
    const Offset a = Offset::of(in[0]);
    if (op == Op::reinterpret)
        return Offset{reinterpret(result, a.lanes), reinterpret(result.lane(), a.shared)}.whole();
    if (op != Op::add && op != Op::subtract) return {};
    const Offset b = Offset::of(in[1]);
    Expr lanes = a.lanes;
    if (a.lanes && b.lanes) {
        const bool cancel = op == Op::subtract && a.lanes->hash == b.lanes->hash;
        lanes = cancel ? Expr() : binary(op, a.lanes, b.lanes);
    } else if (b.lanes) {
        lanes = op == Op::add ? b.lanes : unary(Op::negate, b.lanes);
    }
    return Offset{lanes, wrapping(op, a.shared, b.shared)}.whole();
}

void Strides::define(const Expr& variable, const Expr& value) {
    if (const Expr guess = typical(value)) known_[variable->variable] = guess;
}

std::vector<int> Strides::of(const Expr& value) const {
    const Expr guess = typical(value);
    if (!guess) return {};
    const Expr steps = guess - part(guess, 0);
    return {steps->value.begin(), steps->value.end()};
}

Expr Strides::typical(const Expr& value) const {
    if (!value->type.is_vector() || !value->type.has_integers()) return {};
    if (is_constant(value)) return value;
    if (is_spread(value)) return zero(value->type);
    if (const auto found = known_.find(value->variable); found != known_.end())
        return found->second;
    Exprs in = value->operands;
    if (value->op == Op::builtin && is_one_of(value->builtin->name, "min max") && is_spread(in[1]))
        return typical(in[0]);
    constexpr std::array followed{Op::add,        Op::subtract,    Op::multiply,
                                  Op::shift_left, Op::shift_right, Op::bit_and};
    if (std::ranges::count(followed, value->op) == 0) return {};
    for (Expr& each : in) {
        each = typical(each);
        if (!each) return {};
    }
    return rebuilt(value, in);
}

}  // namespace baton::passes
