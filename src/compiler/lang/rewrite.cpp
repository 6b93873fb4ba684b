#include "compiler/lang/rewrite.hpp"

namespace baton::lang {
namespace {

class Binding : public Rewriter {
public:
    explicit Binding(const Binder& binder) : binder_(binder) {}

    Expr expression(const Expr& expr) override {
        Expr rewritten = parts_of(expr);
        return expr->op == Op::access ? binder_(*expr, rewritten->operands, out) : rewritten;
    }

private:
    void statement(const Stmt& stmt) override {
        if (stmt.kind != Stmt::Kind::run) return Rewriter::statement(stmt);
        out.run(expression(stmt.value));
    }

    const Binder& binder_;
};

}  // namespace

FunctionPtr Rewriter::function(const FunctionPtr& original) {
    if (const auto known = functions_.find(original); known != functions_.end())
        return known->second;
    const Location at = std::exchange(out.at, {});
    Block body = out.nested([&] {
        enter(*original);
        for (Stmt& stmt : block(original->body)) out.block.push_back(std::move(stmt));
    });
    out.at = at;
    if (body == original->body) return functions_[original] = original;
    return functions_[original] = make_function(original->name, original->result,
                                                original->parameters, std::move(body));
}

Expr Rewriter::parts_of(const Expr& expr) {
    Exprs operands;
    operands.reserve(expr->operands.size());
    for (const Expr& operand : expr->operands) operands.push_back(expression(operand));
    if (expr->op == Op::call) {
        if (const FunctionPtr callee = function(expr->function); callee != expr->function)
            return call(callee, std::move(operands));
    }
    return rebuilt(expr, std::move(operands));
}

Stmt Rewriter::parts_of(const Stmt& stmt) {
    Stmt result{.kind = stmt.kind,
                .variable = stmt.variable,
                .at = stmt.at,
                .unroll = stmt.unroll,
                .counter = stmt.counter};
    if (stmt.target) result.target = expression(stmt.target);
    if (stmt.value) result.value = expression(stmt.value);
    // An arm that cannot be taken must not ask for what only it needs.
    const bool settled = stmt.kind == Stmt::Kind::branch && is_constant(result.value);
    if (!settled || result.value->value[0] != 0) result.body = block(stmt.body);
    if (!settled || result.value->value[0] == 0) result.other = block(stmt.other);
    out.at = stmt.at;
    return result;
}

Block Rewriter::block(const Block& statements) {
    return out.nested([&] {
        for (const Stmt& stmt : statements) {
            out.at = stmt.at;
            statement(stmt);
        }
    });
}

FunctionPtr bind_accesses(const FunctionPtr& function, const Binder& binder) {
    return Binding(binder).function(function);
}

Expr bind_accesses(const Expr& expr, const Binder& binder) {
    return Binding(binder).expression(expr);
}

}  // namespace baton::lang
