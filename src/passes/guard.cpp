#include "passes/guard.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "lang/rewrite.hpp"

namespace baton::passes {
namespace {

using namespace lang;

/// An overrun is a loop's turns, and in these low bits its number.
constexpr int number_bits = 11;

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

class Guard : public Rewriter {
public:
    Guard(const Facts& facts, LoopGuard& loops) : facts_(facts), loops_(loops) {}

private:
    Expr expression(const Expr& expr) override {
        const auto fact = facts_.safe.find(&*expr);
        if (fact == facts_.safe.end() || fact->second) return parts_of(expr);
        const Op op = expr->op;
        Exprs in;
        for (const Expr& operand : expr->operands) in.push_back(expression(operand));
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
        return std::min(static_cast<int>(known), (1 << number_bits) - 1);
    }

    void statement(const Stmt& stmt) override {
        const auto unbounded = facts_.unbounded.find(&stmt);
        if (unbounded == facts_.unbounded.end()) return Rewriter::statement(stmt);
        const Expr& left = loops_.turns_left;
        const Expr turns = out.let("turns", integer(0));
        Stmt loop = parts_of(stmt);
        const auto report = [&] {
            const Expr taken = builtin("min", {turns, integer(limits::loop_turns)});
            const Expr code = convert(uints(), taken) * (1 << number_bits) + number_of(stmt.at);
            out.run(builtin("atomic_max", {loops_.overrun, code}));
            out.assign(left, integer(-1));
        };
        Block body = out.nested([&] {
            out.assign(turns, turns + 1);
            out.assign(left, left - unbounded->second);
            out.when(binary(Op::less, left, 0), [&] {
                report();
                out.jump(Stmt::Kind::leave);
            });
        });
        loop.body.insert(loop.body.begin(), body.begin(), body.end());
        out.add(std::move(loop));
        if (!loops_.driver_cuts) return;
        // A loop of two turns, or three, so that the driver cannot unroll it.
        const Expr last = out.let("last", integer(0));
        const Expr end = convert(ints(), binary(Op::bit_and, loops_.overrun, 1)) + 2;
        out.count("turn", integer(0), end, 1, Stmt::Unroll::never,
                  [&](const Expr& turn) { out.assign(last, turn); });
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
    return overrun & ((1U << number_bits) - 1);
}

}  // namespace baton::passes
