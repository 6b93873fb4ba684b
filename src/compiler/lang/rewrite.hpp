// The walk that passes share. By itself it changes nothing, and what is unchanged stays shared.
#pragma once

#include <map>

#include "compiler/lang/build.hpp"
#include "core/handle.hpp"

namespace baton::lang {

class Rewriter : public Pinned {
public:
    /// Each function is rewritten once.
    FunctionPtr function(const FunctionPtr& original);
    virtual Expr expression(const Expr& expr) { return parts_of(expr); }

protected:
    /// Adds what takes the statement's place to `out`.
    virtual void statement(const Stmt& stmt) { out.add(parts_of(stmt)); }
    /// Adds to `out` what should come before the function's body.
    virtual void enter(const Function&) {}

    /// A copy of the node or statement with its parts, and its callee, rewritten.
    Expr parts_of(const Expr& expr);
    Stmt parts_of(const Stmt& stmt);
    Block block(const Block& statements);

    Builder out;

private:
    std::map<FunctionPtr, FunctionPtr> functions_;
};

/// Gives the expression for an `access` from its operands, which are rewritten already. For one
/// that has an effect it adds statements, and returns null.
using Binder = std::function<Expr(const Node& access, const Exprs& operands, Builder& out)>;
FunctionPtr bind_accesses(const FunctionPtr& function, const Binder& binder);
Expr bind_accesses(const Expr& expr, const Binder& binder);

}  // namespace baton::lang
