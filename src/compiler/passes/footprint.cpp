#include "compiler/passes/footprint.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "compiler/lang/build.hpp"
#include "compiler/lang/rewrite.hpp"
#include "compiler/passes/unroll.hpp"
#include "core/text.hpp"

namespace baton::passes {
namespace {

using namespace lang;

constexpr int farthest = 4;
/// A walk enters a function once for each call, so larger blocks are not followed.
constexpr std::int64_t most_weight = 10000;

/// The factors of 1, of `@ix >> 1` and `@iy >> 1`, and of `@ix & 1` and `@iy & 1`. They stay small,
/// so no int can have wrapped.
using Linear = std::array<double, 5>;
constexpr std::array<Linear, 2> own_position{{{0, 2, 0, 1, 0}, {0, 0, 2, 0, 1}}};
constexpr Linear one{1};

bool varies(const Linear& value) {
    return value != Linear{value[0]};
}

/// One linear form for each lane of an int or a vector of ints; empty for other types.
using Linears = std::vector<Linear>;
using Known = std::map<const Variable*, Linears>;

Linears combined(Op op, Linears left, const Linears& right) {
    if (left.size() != right.size()) return {};
    for (std::size_t lane = 0; lane < left.size(); ++lane) {
        const Linear a = left[lane];
        const Linear b = right[lane];
        if (op == Op::shift_right || op == Op::bit_and) {
            const auto axis = std::ranges::find(own_position, a) - own_position.begin();
            if (axis == 2 || b != one) return {};
            left[lane] = {};
            left[lane][(op == Op::bit_and ? 3 : 1) + axis] = 1;
            continue;
        }
        if (op == Op::multiply && varies(a) && varies(b)) return {};
        for (std::size_t i = 0; i < a.size(); ++i) {
            left[lane][i] = op == Op::add        ? a[i] + b[i]
                            : op == Op::subtract ? a[i] - b[i]
                            : i == 0             ? a[0] * b[0]
                                                 : a[i] * b[0] + b[i] * a[0];
            if (std::abs(left[lane][i]) > 1000) return {};
        }
    }
    return left;
}

Linears lanes_of(const Expr& expr, const Known& known) {
    if (!expr->type.has_integers() || expr->type.scalar != Scalar::i32) return {};
    const auto operand = [&](std::size_t i) { return lanes_of(expr->operands[i], known); };
    Linears lanes;
    switch (expr->op) {
        case Op::constant:
            for (int i = 0; i < expr->type.count; ++i) lanes.push_back({number_in(expr, i)});
            return lanes;
        case Op::variable:
            return known.contains(expr->variable.get()) ? known.at(expr->variable.get()) : lanes;
        case Op::access:
            if (expr->picks[0] >= 0) return {};
            if (is_one_of(expr->member, "ix ixy")) lanes.push_back(own_position[0]);
            if (is_one_of(expr->member, "iy ixy")) lanes.push_back(own_position[1]);
            return lanes;
        case Op::add:
        case Op::subtract:
        case Op::multiply:
        case Op::shift_right:
        case Op::bit_and:
            return combined(expr->op, operand(0), operand(1));
        case Op::select:
            if (const Linears whole = operand(0); !whole.empty()) {
                for (const int pick : expr->picks) lanes.push_back(whole[pick]);
            }
            return lanes;
        case Op::compose:
            for (std::size_t i = 0; i < expr->operands.size(); ++i) {
                const Linears part = operand(i);
                if (part.empty()) return {};
                lanes.insert(lanes.end(), part.begin(), part.end());
            }
            lanes.resize(expr->type.count, Linear(lanes[0]));
            return lanes;
        default:
            return {};
    }
}

struct Read {
    Linears position;  ///< Empty if it cannot be followed.
    Location at;
    bool blends;  ///< It may take four pixels.
};

/// What is known of one call's variables. Those that are assigned anywhere in it are not followed.
class CallScope {
public:
    CallScope() = default;
    CallScope(const Function& function, Known arguments) : known_(std::move(arguments)) {
        for (const Stmt& stmt : function.body) add_assigned(stmt, assigned_);
        std::erase_if(known_, [&](const auto& entry) { return assigned_.contains(entry.first); });
    }

    /// Follows the variable that the statement declares, if it declares one.
    void note(const Stmt& stmt) {
        if (stmt.variable && stmt.value && !assigned_.contains(stmt.variable.get()))
            known_[stmt.variable.get()] = lanes(stmt.value);
    }
    [[nodiscard]] Linears lanes(const Expr& expr) const { return lanes_of(expr, known_); }
    [[nodiscard]] Known arguments_of(const Node& call) const {
        Known arguments;
        for (std::size_t i = 0; i < call.operands.size(); ++i)
            arguments[call.function->parameters[i].get()] = lanes(call.operands[i]);
        return arguments;
    }

private:
    Known known_;
    std::set<const Variable*> assigned_;
};

void add_reads(const Function& function, Known arguments, int binding, std::vector<Read>& reads) {
    CallScope scope(function, std::move(arguments));
    const auto add = [&](const Expr& expr, const Location& at) {
        if (expr->op == Op::call)
            add_reads(*expr->function, scope.arguments_of(*expr), binding, reads);
        if (expr->op != Op::access || expr->picks[0] != binding || expr->member.ends_with("res"))
            return;
        const bool indexes = expr->member == "bufferIndex";
        reads.push_back({indexes ? scope.lanes(expr->operands[0]) : Linears(), at, !indexes});
    };
    visit(function.body, [&](const Stmt& stmt) {
        scope.note(stmt);
        for (const Expr& root : {stmt.target, stmt.value})
            visit(root, [&](const Expr& expr) { add(expr, stmt.at); });
    });
}

std::optional<Size> fixed_offset(const Linears& position) {
    const Linears offset = combined(Op::subtract, position, {own_position[0], own_position[1]});
    if (offset.empty() || varies(offset[0]) || varies(offset[1])) return std::nullopt;
    return Size{static_cast<int>(offset[0][0]), static_cast<int>(offset[1][0])};
}

/// Makes a copy of a function for each call, since its arguments decide where it reads.
class TapMarker : public Rewriter {
public:
    explicit TapMarker(const std::set<int>& bindings) : bindings_(bindings) {}

    FunctionPtr marked(const FunctionPtr& original, Known arguments) {
        CallScope outer = std::exchange(scope_, {*original, std::move(arguments)});
        const Location at = out.at;
        Block body = block(original->body);
        out.at = at;
        scope_ = std::move(outer);
        if (body == original->body) return original;
        return make_function(original->name, original->result, original->parameters,
                             std::move(body));
    }

    std::set<std::array<int, 3>> taps;  ///< A binding and an offset.

private:
    void statement(const Stmt& stmt) override {
        scope_.note(stmt);
        Rewriter::statement(stmt);
    }

    Expr expression(const Expr& expr) override {
        if (expr->op == Op::call) {
            Exprs operands;
            for (const Expr& operand : expr->operands) operands.push_back(expression(operand));
            return call(marked(expr->function, scope_.arguments_of(*expr)), std::move(operands));
        }
        const bool reads = expr->op == Op::access && expr->member == "bufferIndex" &&
                           bindings_.contains(expr->picks[0]);
        const std::optional<Size> offset =
            reads ? fixed_offset(scope_.lanes(expr->operands[0])) : std::nullopt;
        if (!offset) return parts_of(expr);
        taps.insert({expr->picks[0], offset->width, offset->height});
        return make(
            {.op = Op::access,
             .type = expr->type,
             .operands = {compose(ints(2), {integer(offset->width), integer(offset->height)})},
             .picks = expr->picks,
             .member = "tap"});
    }

    const std::set<int>& bindings_;
    CallScope scope_;
};

/// Each two of the block's pixels span `span` of the layer's.
std::optional<Size> reach_of(const FunctionPtr& block, int binding, int span) {
    if (block->weight >= most_weight) return std::nullopt;
    std::vector<Read> reads;
    add_reads(*block, {}, binding, reads);
    const int step = span / 2;
    std::array<int, 2> reach{};
    for (const Read& read : reads) {
        const Linears& at = read.position;
        if (at.size() != 2) return std::nullopt;
        for (const int axis : {0, 1}) {
            const double even = at[axis][0];
            const double odd = even + at[axis][3 + axis] - step;
            const double beyond =
                std::max(-std::min(even, odd), std::max(even, odd) - std::max(step - 1, 0));
            if (at[axis][1 + axis] != span || at[axis][2 - axis] != 0 || at[axis][4 - axis] != 0 ||
                beyond > farthest)
                return std::nullopt;
            reach[axis] = std::max(reach[axis], static_cast<int>(beyond));
        }
    }
    return Size{reach[0], reach[1]};
}

}  // namespace

std::optional<Size> reach_when_halving(const FunctionPtr& block, int binding) {
    return reach_of(block, binding, 4);
}

std::optional<Size> reach_when_doubling(const FunctionPtr& block, int binding) {
    return reach_of(block, binding, 1);
}

std::optional<int> pixels_read(const FunctionPtr& block, int binding) {
    if (block->weight >= most_weight) return std::nullopt;
    const FunctionPtr straight = unroll(block);
    if (has_loop(straight)) return std::nullopt;
    std::vector<Read> reads;
    add_reads(*straight, {}, binding, reads);
    return static_cast<int>(reads.size() + 3 * std::ranges::count(reads, true, &Read::blends));
}

std::vector<FixedRead> fixed_reads(const FunctionPtr& block, int binding) {
    std::vector<Read> reads;
    if (block->weight < most_weight) add_reads(*unroll(block), {}, binding, reads);
    std::vector<FixedRead> fixed;
    for (const Read& read : reads) {
        if (const std::optional<Size> offset = fixed_offset(read.position))
            fixed.push_back({*offset, read.at});
    }
    return fixed;
}

std::pair<FunctionPtr, std::size_t> mark_taps(const FunctionPtr& block,
                                              const std::set<int>& bindings) {
    TapMarker marker(bindings);
    FunctionPtr code = marker.marked(block, {});
    return {std::move(code), marker.taps.size()};
}

bool ends_by_setting_alike(const Function& block, int binding, int other) {
    bool returns = false;
    visit(block.body, [&](const Stmt& stmt) { returns |= stmt.kind == Stmt::Kind::finish; });
    std::map<int, VariablePtr> last;
    for (auto stmt = block.body.rbegin(); stmt != block.body.rend(); ++stmt) {
        if (stmt->kind != Stmt::Kind::run || stmt->value->op != Op::access ||
            stmt->value->member != "set")
            break;
        last.emplace(stmt->value->picks[0], stmt->value->operands[0]->variable);
    }
    return !returns && last[binding] && last[binding] == last[other];
}

}  // namespace baton::passes
