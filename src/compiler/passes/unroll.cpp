#include "compiler/passes/unroll.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "compiler/lang/builtins.hpp"
#include "compiler/lang/rewrite.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;

constexpr double most_iterations = 16;
/// Of a loop with those inside it, in nodes: about 5 by 5 taps. Larger ones take seconds to
/// compile.
constexpr double most_unrolled_weight = 3000;

/// A constant; or of `min(x, constant)`, where the host knows x, that constant. Else null.
Expr constant_bound(const Expr& end) {
    const bool is_capped = end->builtin != nullptr && end->builtin->name == "min" && end->closed;
    const Expr& bound = is_capped ? end->operands[1] : end;
    return is_constant(bound) ? bound : Expr();
}

/// The values that the counter can take in `for (int i = a; i < b; i += c)`, or with `<=`, where a
/// and c are constants and b has a constant bound.
std::optional<Exprs> iterations_of(const Stmt& start, const Stmt& loop) {
    if (!start.counter || !start.value || !is_constant(start.value) ||
        start.value->type != ints() || !loop.value || loop.other.size() != 1)
        return std::nullopt;
    const Expr& test = loop.value;
    const Stmt& step = loop.other[0];
    const auto is_counter = [&](const Expr& expr) {
        return expr && expr->op == Op::variable && expr->variable == start.variable;
    };
    if ((test->op != Op::less && test->op != Op::less_equal) || !is_counter(test->operands[0]) ||
        !constant_bound(test->operands[1]) || !is_counter(step.target) ||
        step.value->op != Op::add || !is_counter(step.value->operands[0]) ||
        !is_constant(step.value->operands[1]))
        return std::nullopt;
    std::set<const Variable*> assigned;
    for (const Stmt& stmt : loop.body) add_assigned(stmt, assigned);
    const double first = number_in(start.value);
    const double stride = number_in(step.value->operands[1]);
    const double span =
        number_in(constant_bound(test->operands[1])) - first + (test->op == Op::less ? 0 : 1);
    if (assigned.contains(start.variable.get()) || stride <= 0 || span > most_iterations * stride)
        return std::nullopt;
    Exprs values;
    for (int iteration = 0; iteration * stride < span; ++iteration)
        values.push_back(number(ints(), first + iteration * stride));
    return values;
}

class Unroller : public Rewriter {
private:
    /// Hoisting makes copies of a function, in which one of its parameters can be a local.
    void enter(const Function& function) override {
        for (const VariablePtr& parameter : function.parameters) replaced_.erase(parameter.get());
    }

    /// The nodes of the block once it is inlined and unrolled. Infinite if a loop stays in it.
    double weight_of(const Block& statements) {
        double weight = 0;
        for (auto stmt = statements.begin(); stmt != statements.end(); ++stmt) {
            for (const Expr& root : {stmt->target, stmt->value}) {
                visit(root, [&](const Expr& expr) {
                    weight += expr->function ? weight_of(expr->function) : 1;
                });
            }
            const std::optional<Exprs> iterations = stmt->kind != Kind::loop ? Exprs(1)
                                                    : stmt == statements.begin()
                                                        ? std::optional<Exprs>()
                                                        : iterations_of(stmt[-1], *stmt);
            if (!iterations) return INFINITY;
            weight += std::max(static_cast<double>(iterations->size()), 1.0) *
                      (weight_of(stmt->body) + weight_of(stmt->other));
        }
        return weight;
    }

    double weight_of(const FunctionPtr& callee) {
        const auto known = weights_.find(callee);
        if (known != weights_.end()) return known->second;
        const double weight = weight_of(callee->body);
        return weights_[callee] = weight;
    }

    Expr expression(const Expr& expr) override {
        const auto found = replaced_.find(expr->variable.get());
        return found == replaced_.end() ? parts_of(expr) : found->second;
    }

    bool is_too_large(const Stmt& start, const Stmt& loop) {
        return loop.unroll == Stmt::Unroll::as_the_compiler_likes && iterations_of(start, loop) &&
               weight_of({start, loop}) > most_unrolled_weight;
    }

    /// Every iteration in a row, each with locals of its own.
    std::optional<Block> written_out(const Stmt& start, const Stmt& loop) {
        const std::optional<Exprs> iterations = iterations_of(start, loop);
        if (!iterations || loop.unroll == Stmt::Unroll::never || jumping_.contains(&loop) ||
            is_too_large(start, loop))
            return std::nullopt;
        std::optional all{Block()};
        for (auto iteration = iterations->begin(); all && iteration != iterations->end();
             ++iteration) {
            replaced_[start.variable.get()] = *iteration;
            Block body = block(loop.body);
            body.erase(std::ranges::find(body, Kind::next, &Stmt::kind), body.end());
            const bool straight = !jumps_out(body, Kind::next) && !jumps_out(body, Kind::leave);
            Builder guarded;
            guarded.add({.kind = Kind::branch,
                         .value = expression(loop.value),
                         .body = std::move(body),
                         .at = loop.at});
            std::ranges::move(guarded.block, std::back_inserter(*all));
            if (!straight) all.reset();
        }
        if (!all) jumping_.insert(&loop);
        return all;
    }

    void statement(const Stmt& stmt) override {
        if (stmt.kind == Kind::declare) {
            Stmt own = parts_of(stmt);
            own.variable = std::make_shared<const Variable>(*stmt.variable);
            replaced_[stmt.variable.get()] = use(own.variable);
            declared_[own.variable.get()] = &stmt;
            return out.add(std::move(own));
        }
        const bool counts =
            stmt.kind == Kind::loop && !out.block.empty() && out.block.back().counter;
        if (!counts) return Rewriter::statement(stmt);
        const Stmt& start = *declared_.at(out.block.back().variable.get());
        std::optional<Block> iterations = written_out(start, stmt);
        if (!iterations) {
            replaced_[start.variable.get()] = use(out.block.back().variable);
            Stmt kept = parts_of(stmt);
            if (is_too_large(start, stmt) && is_constant(stmt.value->operands[1]))
                kept.unroll = Stmt::Unroll::too_large;
            return out.add(std::move(kept));
        }
        out.block.pop_back();
        std::ranges::move(*iterations, std::back_inserter(out.block));
    }

    std::map<FunctionPtr, double> weights_;
    std::set<const Stmt*>
        jumping_;  ///< Tried once, or nested loops would be tried exponentially often.
    std::unordered_map<const Variable*, Expr> replaced_;
    std::unordered_map<const Variable*, const Stmt*> declared_;  ///< Each copy's original.
};

}  // namespace

bool has_loop(const FunctionPtr& function) {
    bool found = false;
    for (const FunctionPtr& each : functions_of(function))
        visit(each->body, [&](const Stmt& stmt) { found |= stmt.kind == Kind::loop; });
    return found;
}

FunctionPtr unroll(const FunctionPtr& function) {
    return Unroller().function(function);
}

}  // namespace baton::passes
