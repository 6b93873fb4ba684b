#include "compiler/passes/lanes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compiler/lang/builtins.hpp"
#include "compiler/passes/lane_offsets.hpp"

namespace baton::passes {
namespace {

using namespace lang;

/// Each is a variable of its own, and an index chooses among all of them.
constexpr int most_scalars = 64;

void expect_word(const Type& type) {
    if (type.scalar != Scalar::boolean && bytes_of(type.scalar) != 4)
        throw NotWidened{"it computes with " + type.lane().name()};
}

}  // namespace

Exprs scalars_of(const Expr& value) {
    if (value->type.scalars() > most_scalars)
        throw NotWidened{fmt::format("it has a variable of more than {} numbers", most_scalars)};
    if (value->type.is_scalar()) return {value};
    Exprs scalars;
    for (int i = 0; i < value->type.parts(); ++i)
        std::ranges::copy(scalars_of(part(value, i)), std::back_inserter(scalars));
    return scalars;
}

Expr Lanes::numbers() const {
    Value each(count_);
    std::iota(each.begin(), each.end(), 0);
    return constant(ints(count_), each);
}

Expr Lanes::spread(const Expr& value) const {
    if (differs(value)) return value;
    const Expr lane = value->type == boolean() ? choose(value, integer(-1), integer(0)) : value;
    return convert(lane->type.with(count_), lane);
}

Expr Lanes::blend(const Expr& test, const Expr& yes, const Expr& no) const {
    if (!differs(test) && !differs(yes) && !differs(no)) return choose(test, yes, no);
    if (!differs(test)) return choose(test, spread(yes), spread(no));
    expect_word(yes->type);
    return builtin("select", {spread(no), spread(yes), test});
}

Expr Lanes::any(const Expr& mask) {
    return binary(Op::not_equal, builtin("any", {mask}), 0);
}

Expr Lanes::operate(const Node& node, Exprs in, const Expr& mask) const {
    const Type result = node.type.lane();
    const Type given = node.operands[0]->type.lane();
    const bool wide =
        std::ranges::any_of(in, differs) || (node.builtin != nullptr && node.builtin->needs_device);
    const Type type = result.with(wide ? count_ : 1);
    if (node.op == Op::convert) {
        if (wide && given == boolean()) return blend(in[0], number(result, 1), zero(result));
        if (!wide || result != boolean()) return convert(type, in[0]);
    }
    expect_word(given);
    expect_word(result);
    if (Expr apart = wide ? keeping_offsets(node.op, type, in) : Expr()) return apart;
    for (Expr& each : in) each = wide ? spread(each) : each;
    if (node.op == Op::convert) return binary(Op::not_equal, in[0], 0);
    if (node.op == Op::reinterpret) return reinterpret(type, in[0]);
    if (node.op == Op::builtin) return builtin(node.builtin->name, std::move(in));
    if (in.size() == 1)
        return unary(wide && node.op == Op::logical_not ? Op::invert : node.op, in[0]);
    const bool divides =
        (node.op == Op::divide || node.op == Op::remainder) && given.has_integers();
    if (divides && wide && mask && !is_constant(in[1]))
        in[1] = blend(mask, in[1], number(given, 1));
    const Expr value = binary(node.op, in[0], in[1]);
    const bool is_lane_of_mask = is_comparison(node.op) && node.type.is_vector() && !wide;
    return is_lane_of_mask ? choose(value, integer(-1), integer(0)) : value;
}

}  // namespace baton::passes
