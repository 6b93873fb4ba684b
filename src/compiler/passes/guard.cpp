#include "compiler/passes/guard.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/lang/rewrite.hpp"
#include "core/limits.hpp"

namespace baton::passes {
namespace {

using namespace lang;

Expr wrapping(Op op, const Exprs& operands) {
    const Type& type = operands[0]->type;
    const Type bits = type.with(integer_of(bytes_of(type.scalar), false));
    const Expr first = convert(bits, operands[0]);
    return convert(type, op == Op::negate ? zero(bits) - first
                                          : binary(op, first, convert(bits, operands[1])));
}

/// Scalars only. The most negative number divided by -1 would trap too.
Expr safe_division(Op op, const Exprs& in) {
    const Type type = promoted(in[0]->type);
    const Expr a = convert(type, in[0]);
    const Expr b = convert(type, in[1]);
    Expr result = binary(op, a, b);
    if (is_signed(type.scalar))
        result = choose(binary(Op::equal, b, -1),
                        op == Op::divide ? wrapping(Op::negate, {a}) : zero(type), result);
    return convert(in[0]->type, choose(binary(Op::equal, b, 0), zero(type), result));
}

Expr holds(std::string_view test, const Expr& real) {
    return binary(Op::not_equal, builtin(test, {real}), 0);
}

Expr both(const Expr& a, const Expr& b) {
    return binary(Op::logical_and, a, b);
}

Expr either(const Expr& a, const Expr& b) {
    return binary(Op::logical_or, a, b);
}

/// One of `Facts::foldable` on scalars, with the cases that algebra gets wrong written out. The
/// tests look at bits, so no compiler takes them to be settled.
Expr keeping_nan(Op op, const Expr& a, const Expr& b) {
    const auto is_zero = [](const Expr& x) { return binary(Op::equal, x, 0); };
    const auto is_odd = [](const Expr& x) { return negation(holds("isfinite", x)); };
    if (is_comparison(op))
        return choose(holds("isnan", a), number(boolean(), op == Op::not_equal ? 1 : 0),
                      binary(op, a, b));
    const Expr gives_nan =
        op == Op::multiply ? either(both(is_zero(a), is_odd(b)), both(is_zero(b), is_odd(a)))
        : op == Op::divide ? either(either(holds("isnan", b), both(is_zero(a), is_zero(b))),
                                    both(is_odd(a), is_odd(b)))
                           : is_odd(a);
    return choose(gives_nan, number(a->type, NAN), binary(op, a, b));
}

Expr keeping_nan(Op op, const Exprs& in) {
    const int lanes = in[0]->type.count;
    const auto each = [&](const Exprs& scalars) {
        Expr result = keeping_nan(op, scalars[0], scalars[1]);
        if (!is_comparison(op) || lanes == 1) return result;
        return unary(Op::negate, convert(in[0]->type.truth().lane(), result));
    };
    return call(lane_by_lane("keeping_nan", in, lanes, each), in);
}

/// An operator, or `dot`, `mad` or `fma`.
Expr keeping_nan(const Node& node, const Exprs& in) {
    if (node.op != Op::builtin) return keeping_nan(node.op, in);
    const Expr products = keeping_nan(Op::multiply, {in[0], in[1]});
    return in.size() == 3 ? products + in[2]
                          : builtin("dot", {products, number(products->type, 1)});
}

class Guard : public Rewriter {
public:
    Guard(const Facts& facts, LoopGuard& loops) : facts_(facts), loops_(loops) {}

private:
    Expr expression(const Expr& expr) override {
        const auto fact = facts_.safe.find(&*expr);
        const bool is_foldable = facts_.foldable.contains(&*expr);
        if (!is_foldable && (fact == facts_.safe.end() || fact->second)) return parts_of(expr);
        const Op op = expr->op;
        Exprs in;
        for (const Expr& operand : expr->operands) in.push_back(expression(operand));
        if (is_foldable) return keeping_nan(*expr, in);
        if (op == Op::index)
            return index(in[0],
                         builtin("clamp", {in[1], integer(0), integer(in[0]->type.count - 1)}));
        if (op == Op::divide || op == Op::remainder) {
            FunctionPtr& known = divisions_[{op, expr->type.name()}];
            if (!known) {
                known =
                    lane_by_lane(op == Op::divide ? "quotient" : "remainder", in, expr->type.count,
                                 [&](const Exprs& lanes) { return safe_division(op, lanes); });
            }
            return call(known, in);
        }
        // Signed overflow would let a compiler assume anything, and drop the other guards.
        const bool overflows =
            op == Op::negate || op == Op::shift_left || (op >= Op::add && op <= Op::multiply);
        return overflows && is_signed(expr->type.scalar) ? wrapping(op, in) : rebuilt(expr, in);
    }

    int number_of(const Location& at) {
        std::vector<Location>& all = loops_.loops;
        const auto known = std::ranges::find(all, at) - all.begin();
        if (known == std::ssize(all)) all.push_back(at);
        return std::min(static_cast<int>(known), (1 << loop_number_bits) - 1);
    }

    void statement(const Stmt& stmt) override {
        const auto unbounded = facts_.unbounded.find(&stmt);
        if (unbounded == facts_.unbounded.end()) return Rewriter::statement(stmt);
        const Expr& left = loops_.iterations_left;
        const Expr iterations = out.let("iterations", integer(0));
        Stmt loop = parts_of(stmt);
        const auto report = [&] {
            const Expr taken = builtin("min", {iterations, integer(limits::loop_iterations)});
            const Expr code =
                convert(uints(), taken) * (1 << loop_number_bits) + number_of(stmt.at);
            out.run(builtin("atomic_max", {loops_.overrun, code}));
            out.assign(left, integer(-1));
        };
        Block body = out.nested([&] {
            out.assign(iterations, iterations + 1);
            out.assign(left, left - unbounded->second);
            out.when(binary(Op::less, left, 0), [&] {
                report();
                out.jump(Stmt::Kind::leave);
            });
        });
        loop.body.insert(loop.body.begin(), body.begin(), body.end());
        out.add(std::move(loop));
        if (!loops_.driver_cuts) return;
        // A loop of two iterations, or three, so that the driver cannot unroll it.
        const Expr last = out.let("last", integer(0));
        const Expr end = convert(ints(), binary(Op::bit_and, loops_.overrun, 1)) + 2;
        out.count("iteration", integer(0), end, 1, Stmt::Unroll::never,
                  [&](const Expr& iteration) { out.assign(last, iteration); });
        out.when(binary(Op::equal, last, 0), report);
    }

    const Facts& facts_;
    LoopGuard& loops_;
    std::map<std::pair<Op, std::string>, FunctionPtr> divisions_;
};

}  // namespace

FunctionPtr guard(const FunctionPtr& function, const Facts& facts, LoopGuard& loops) {
    return Guard(facts, loops).function(function);
}

std::size_t loop_to_blame(std::uint32_t overrun) {
    return overrun & ((1U << loop_number_bits) - 1);
}

}  // namespace baton::passes
