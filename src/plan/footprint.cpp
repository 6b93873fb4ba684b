#include "plan/footprint.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "lang/build.hpp"

namespace baton::plan {
namespace {

using namespace lang;

constexpr int farthest = 4;

/// The factors of @ix, @iy and 1. They stay small, so no int can have wrapped.
using Linear = std::array<double, 3>;
/// Of an int or a vector of them; empty if it is anything else.
using Lanes = std::vector<Linear>;
using Known = std::map<const Variable*, Lanes>;

Lanes combined(Op op, Lanes left, const Lanes& right) {
    if (left.size() != right.size()) return {};
    for (std::size_t lane = 0; lane < left.size(); ++lane) {
        const Linear a = left[lane];
        const Linear b = right[lane];
        if (op == Op::multiply && (a[0] != 0 || a[1] != 0) && (b[0] != 0 || b[1] != 0)) return {};
        for (std::size_t i = 0; i < a.size(); ++i) {
            left[lane][i] = op == Op::add        ? a[i] + b[i]
                            : op == Op::subtract ? a[i] - b[i]
                            : i == 2             ? a[2] * b[2]
                                                 : a[i] * b[2] + b[i] * a[2];
            if (std::abs(left[lane][i]) > 1000) return {};
        }
    }
    return left;
}

Lanes lanes_of(const Expr& expr, const Known& known) {
    if (!expr->type.has_integers() || expr->type.scalar != Scalar::i32) return {};
    const auto operand = [&](std::size_t i) { return lanes_of(expr->operands[i], known); };
    Lanes lanes;
    switch (expr->op) {
        case Op::constant:
            for (int i = 0; i < expr->type.count; ++i) lanes.push_back({0, 0, number_in(expr, i)});
            return lanes;
        case Op::variable:
            return known.contains(expr->variable.get()) ? known.at(expr->variable.get()) : lanes;
        case Op::access:
            if (expr->picks[0] >= 0) return {};
            if (is_one_of(expr->member, "ix ixy")) lanes.push_back({1, 0, 0});
            if (is_one_of(expr->member, "iy ixy")) lanes.push_back({0, 1, 0});
            return lanes;
        case Op::add:
        case Op::subtract:
        case Op::multiply:
            return combined(expr->op, operand(0), operand(1));
        case Op::select:
            if (const Lanes whole = operand(0); !whole.empty()) {
                for (const int pick : expr->picks) lanes.push_back(whole[pick]);
            }
            return lanes;
        case Op::compose:
            for (std::size_t i = 0; i < expr->operands.size(); ++i) {
                const Lanes part = operand(i);
                if (part.empty()) return {};
                lanes.insert(lanes.end(), part.begin(), part.end());
            }
            lanes.resize(expr->type.count, Linear(lanes[0]));
            return lanes;
        default:
            return {};
    }
}

/// Widens `reach` for each read. False if there is one that it cannot follow.
bool follow(const Function& function, Known known, int binding, Size& reach) {
    std::set<const Variable*> assigned;
    for (const Stmt& stmt : function.body) add_assigned(stmt, assigned);
    std::erase_if(known, [&](const auto& entry) { return assigned.contains(entry.first); });
    visit(function.body, [&](const Stmt& stmt) {
        if (stmt.variable && stmt.value && !assigned.contains(stmt.variable.get()))
            known[stmt.variable.get()] = lanes_of(stmt.value, known);
    });
    bool followed = true;
    visit_expressions(function.body, [&](const Expr& expr) {
        if (expr->op == Op::call) {
            Known arguments;
            for (std::size_t i = 0; i < expr->operands.size(); ++i)
                arguments[expr->function->parameters[i].get()] = lanes_of(expr->operands[i], known);
            followed &= follow(*expr->function, std::move(arguments), binding, reach);
        }
        if (expr->op != Op::access || expr->picks[0] != binding || expr->member.ends_with("res"))
            return;
        const Lanes at =
            expr->member == "bufferIndex" ? lanes_of(expr->operands[0], known) : Lanes();
        followed &= at.size() == 2;
        for (std::size_t axis = 0; followed && axis < 2; ++axis) {
            const double beyond = std::max(-at[axis][2], at[axis][2] - 1);
            followed = at[axis][axis] == 2 && at[axis][1 - axis] == 0 && beyond <= farthest;
            int& side = axis == 0 ? reach.width : reach.height;
            if (followed) side = std::max(side, static_cast<int>(beyond));
        }
    });
    return followed;
}

}  // namespace

std::optional<Size> reach_when_halving(const FunctionPtr& block, int binding) {
    Size reach;
    return block->weight < 10000 && follow(*block, {}, binding, reach) ? std::optional(reach)
                                                                       : std::nullopt;
}

}  // namespace baton::plan
