#include "compiler/passes/prune.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "compiler/lang/rewrite.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;

std::span<const Stmt> reachable(const Block& block) {
    const auto jump =
        std::ranges::find_if(block, [](const Stmt& stmt) { return stmt.kind >= Kind::leave; });
    return {block.begin(), jump == block.end() ? jump : jump + 1};
}

class Pruner : public Rewriter {
private:
    void enter(const Function& original) override {
        std::unordered_set<const Variable*> needed;
        std::size_t before = 0;
        do {
            before = kept_.size();
            mark(original.body, false, needed);
        } while (kept_.size() != before);
    }

    /// Goes backwards, so that one pass is enough where there is no loop. A `leave` or a `next`
    /// matters if its loop does.
    bool mark(const Block& statements, bool loop_matters,
              std::unordered_set<const Variable*>& needed) {
        bool any = false;
        const std::span live = reachable(statements);
        for (auto stmt = live.rbegin(); stmt != live.rend(); ++stmt) {
            const bool inner = stmt->kind == Kind::loop ? kept_.contains(&*stmt) : loop_matters;
            bool matters = mark(stmt->other, inner, needed);
            matters |= mark(stmt->body, inner, needed);
            matters |= stmt->kind == Kind::finish || (stmt->kind >= Kind::leave && loop_matters);
            matters |= stmt->value && has_effect(*stmt->value);
            const Variable* target =
                stmt->target ? root_of(stmt->target)->variable.get() : stmt->variable.get();
            matters |= target != nullptr &&
                       (target->storage != Variable::Storage::local || needed.contains(target));
            any |= matters;
            if (!matters || !kept_.insert(&*stmt).second) continue;
            for (const Expr& expr : {stmt->target, stmt->value}) {
                visit(expr, [&](const Expr& each) {
                    if (each->variable) needed.insert(each->variable.get());
                });
            }
        }
        return any;
    }

    void statement(const Stmt& stmt) override {
        if (kept_.contains(&stmt)) Rewriter::statement(stmt);
    }

    std::unordered_set<const Stmt*> kept_;
};

}  // namespace

FunctionPtr prune(const FunctionPtr& function) {
    return Pruner().function(function);
}

}  // namespace baton::passes
