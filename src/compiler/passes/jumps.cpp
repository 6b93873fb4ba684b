#include "compiler/passes/jumps.hpp"

#include <algorithm>
#include <span>

#include "compiler/lang/build.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;

bool returns(const Block& block) {
    bool found = false;
    visit(block, [&](const Stmt& stmt) { found |= stmt.kind == Kind::finish; });
    return found;
}

bool jumps(const Block& block) {
    return returns(block) || jumps_out(block, Kind::leave) || jumps_out(block, Kind::next);
}

bool ends_in_jump(const Block& block) {
    return !block.empty() && block.back().kind >= Kind::leave;
}

class Flagger {
public:
    Block function(const Block& body, const Type& type) {
        if (!type.is_void()) result_ = out_.let("result", zero(type));
        stops_ = {out_.let("returned", zero(boolean()))};
        statements(body);
        if (result_) out_.finish(result_);
        return std::move(out_.block);
    }

private:
    void stop(std::size_t innermost) {
        for (const Expr& flag : std::span(stops_).last(innermost))
            out_.assign(flag, number(boolean(), 1));
    }

    void statements(std::span<const Stmt> list) {
        for (std::size_t i = 0; i < list.size(); ++i) {
            const Stmt& stmt = list[i];
            const std::span rest = list.subspan(i + 1);
            if (stmt.kind >= Kind::leave) {
                if (stmt.value) out_.assign(result_, stmt.value);
                return stop(stmt.kind == Kind::next    ? 1
                            : stmt.kind == Kind::leave ? 2
                                                       : stops_.size());
            }
            if (stmt.kind == Kind::branch && ends_in_jump(stmt.body) && stmt.other.empty())
                return out_.when(
                    stmt.value, [&] { statements(stmt.body); }, [&] { statements(rest); });
            if (stmt.kind == Kind::branch) {
                out_.when(
                    stmt.value, [&] { statements(stmt.body); }, [&] { statements(stmt.other); });
            } else if (stmt.kind == Kind::loop) {
                loop(stmt);
            } else {
                out_.add(stmt);
            }
            const bool may_stop = stmt.kind == Kind::loop ? returns(stmt.body)
                                                          : jumps(stmt.body) || jumps(stmt.other);
            if (may_stop && !rest.empty())
                return out_.when(negation(stops_.back()), [&] { statements(rest); });
        }
    }

    void loop(const Stmt& stmt) {
        if (!jumps(stmt.body)) {
            Stmt same = stmt;
            same.body = out_.nested([&] { statements(stmt.body); });
            return out_.add(std::move(same));
        }
        const bool counted = out_.block.size() > 0 && out_.block.back().counter;
        const VariablePtr counter = counted ? out_.block.back().variable : nullptr;
        const Expr left = out_.let("left", zero(boolean()));
        if (counted) std::iter_swap(out_.block.end() - 1, out_.block.end() - 2);
        Stmt flagged{.kind = Kind::loop,
                     .value = stmt.value ? binary(Op::logical_and, negation(left), stmt.value)
                                         : negation(left)};
        // A counter that moves on for lanes that have left stays the same in all of them.
        const bool only_counts = std::ranges::all_of(stmt.other, [&](const Stmt& step) {
            return counted && step.target && step.target->variable == counter &&
                   is_harmless(step.value);
        });
        flagged.body = out_.nested([&] {
            stops_.insert(stops_.end(), {left, out_.let("skipped", zero(boolean()))});
            statements(stmt.body);
            stops_.resize(stops_.size() - 2);
            if (!only_counts) out_.when(negation(left), [&] { statements(stmt.other); });
        });
        if (only_counts) flagged.other = stmt.other;
        out_.add(std::move(flagged));
    }

    Builder out_;
    Expr result_;
    Exprs stops_;  ///< The function's flag, then for each loop one for `break` and one for its
                   ///< iteration.
};

}  // namespace

Block without_jumps(const Block& body, const Type& result) {
    const bool plain = std::ranges::all_of(body, [&](const Stmt& stmt) {
        bool found = false;
        for (const Block* inner : {&stmt.body, &stmt.other})
            visit(*inner, [&](const Stmt& each) { found |= each.kind >= Kind::leave; });
        return !found && (stmt.kind != Kind::finish || &stmt == &body.back());
    });
    return plain ? body : Flagger().function(body, result);
}

bool is_harmless(const Expr& expr) {
    bool harmless = true;
    visit(expr, [&](const Expr& each) {
        const bool divides = each->op == Op::divide || each->op == Op::remainder;
        harmless &= each->op != Op::call && each->op != Op::index && !has_effect(*each) &&
                    !(divides && each->type.has_integers());
    });
    return harmless;
}

}  // namespace baton::passes
