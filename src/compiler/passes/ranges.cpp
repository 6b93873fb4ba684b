#include "compiler/passes/ranges.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "compiler/lang/build.hpp"
#include "compiler/lang/runtime.hpp"
#include "core/text.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;

/// Inside a guarded loop, a bounded one of up to this many iterations is counted by its bound. A
/// longer one is guarded too, so that only the iterations that it really takes count.
constexpr double short_loop = 32;

void add_terms(const Expr& test, Exprs& terms) {
    if (test->op != Op::logical_and) return terms.push_back(test);
    for (const Expr& operand : test->operands) add_terms(operand, terms);
}

/// Through conversions, which `Analysis::counted` makes sure lose nothing.
Expr unconverted(const Expr& expr, std::vector<Scalar>& types) {
    types.push_back(expr->type.scalar);
    return expr->op == Op::convert ? unconverted(expr->operands[0], types) : expr;
}

bool is_zero(const Interval& a) {
    return a.within(0, 0);
}

bool is_finite(const Interval& a) {
    return a.within(-DBL_MAX, DBL_MAX);
}

/// See `Facts::foldable`. `same` says that the two operands are one expression.
bool is_foldable(Op op, const Interval& a, const Interval& b, bool same) {
    if (op == Op::multiply) return (is_zero(a) && !is_finite(b)) || (is_zero(b) && !is_finite(a));
    if (op == Op::divide) return (same || is_zero(a)) && (!is_finite(b) || b.has(0));
    return same && (op == Op::subtract ? !is_finite(a) : is_comparison(op) && a.nan);
}

class Analysis {
public:
    Analysis(const FunctionPtr& top, const AccessRanges& accesses, std::int64_t iterations)
        : accesses_(accesses), limit_(static_cast<double>(iterations)) {
        for (const FunctionPtr& function : functions_of(top)) {
            visit(function->body, [&](const Stmt& stmt) {
                if (stmt.kind == Kind::run && stmt.value->op == Op::access)
                    set_bindings_.insert(stmt.value->picks[0]);
            });
        }
    }

    Range invoke(const Function& function, const std::vector<Range>& arguments) {
        for (std::size_t i = 0; i < arguments.size(); ++i)
            variables_[function.parameters[i].get()] = arguments[i];
        Range outer = std::exchange(returned_, {});
        block(function.body);
        const Range result = std::exchange(returned_, std::move(outer));
        return result.empty() ? anything(function.result) : result;
    }

    Facts facts;

private:
    void note(const Node& node, bool safe) {
        facts.safe.try_emplace(&node, true).first->second &= safe;
    }

    Range operation(const Node& node, const std::vector<Range>& in) {
        const Scalar scalar = node.operands[0]->type.scalar;
        const Interval whole = anything(scalar);
        const bool same = in.size() == 2 && node.operands[0]->hash == node.operands[1]->hash;
        const bool square = node.op == Op::multiply && same;
        Range result;
        for (std::size_t lane = 0; lane < in[0].size(); ++lane) {
            const Interval& last = in.back()[lane];
            Interval each =
                square ? squared(last, scalar) : operated(node.op, scalar, in[0][lane], last);
            if (is_real(scalar) && is_foldable(node.op, in[0][lane], last, same))
                facts.foldable.insert(&node);
            if (is_comparison(node.op)) {
                if (node.type.is_vector()) each = {-each.high, -each.low};
            } else if (is_integer(scalar)) {
                const bool fits = each.within(whole.low, whole.high);
                const bool divides = node.op == Op::divide || node.op == Op::remainder;
                note(node,
                     divides ? !last.has(0) && !last.has(-1) && !last.rough : fits && !each.rough);
                if (!fits) each = whole;
            }
            result.push_back(each);
        }
        return result;
    }

    Range built_in(const Node& node, const std::vector<Range>& in) {
        const Builtin& row = *node.builtin;
        const Type generic = row.generic_of(node.operands);
        for (int lane = 0; is_one_of(row.name, "dot mad fma") && lane < generic.count; ++lane) {
            if (is_foldable(Op::multiply, in[0][lane], in[1][lane], false))
                facts.foldable.insert(&node);
        }
        if (row.name == "dot") {
            const bool square = node.operands[0]->hash == node.operands[1]->hash;
            Interval sum;
            for (int lane = 0; lane < generic.count; ++lane) {
                sum = operated(
                    Op::add, generic.scalar, sum,
                    square ? squared(in[0][lane], generic.scalar)
                           : operated(Op::multiply, generic.scalar, in[0][lane], in[1][lane]));
            }
            return {sum};
        }
        if (is_one_of(row.name, "mix native_divide degrees radians"))
            return invoke(*definition_of(row, generic), in);
        Range result = anything(node.type);
        for (std::size_t lane = 0; lane < result.size() && !row.whole; ++lane) {
            Range operands;
            for (const Range& each : in) operands.push_back(each[lane]);
            result[lane] = applied(row, generic.scalar, operands).value_or(result[lane]);
        }
        return result;
    }

    Range structure(const Node& node, const std::vector<Range>& in) {
        if (node.op == Op::index)
            note(node, in[1][0].within(0, node.operands[0]->type.count - 1) && !in[1][0].rough);
        if (!node.type.is_numeric() || !node.operands[0]->type.is_numeric())
            return anything(node.type);
        Range result;
        if (node.op == Op::select) {
            for (const int pick : node.picks) result.push_back(in[0][pick]);
        } else if (node.op == Op::index) {
            for (const Interval& lane : in[0]) result = joined(result, {lane});
        } else {
            for (const Range& each : in) result.insert(result.end(), each.begin(), each.end());
            result.resize(node.type.count, Interval(result[0]));
        }
        return result;
    }

    Range range(const Expr& expr) {
        const Node& node = *expr;
        if (node.op == Op::constant) {
            Range result = anything(node.type);
            for (int lane = 0; lane < std::ssize(result); ++lane) {
                const double value = number_in(expr, lane);
                if (std::isnan(value)) continue;
                result[lane] = {value, value, false, value != 0 && std::abs(value) < 0x1p-126};
            }
            return result;
        }
        if (node.op == Op::variable) {
            const auto known = variables_.find(node.variable.get());
            return known == variables_.end() ? anything(node.type) : known->second;
        }
        std::vector<Range> in;
        in.reserve(node.operands.size());
        for (const Expr& operand : node.operands) in.push_back(range(operand));
        switch (node.op) {
            case Op::choose:
                return in[0][0].low == 1    ? in[1]
                       : in[0][0].high == 0 ? in[2]
                                            : joined(in[1], in[2]);
            case Op::convert:
                for (Interval& lane : in[0])
                    lane = converted(lane, node.operands[0]->type.scalar, node.type.scalar);
                return in[0];
            case Op::reinterpret:
                return anything(node.type);
            case Op::compose:
            case Op::select:
            case Op::index:
                return structure(node, in);
            case Op::builtin:
                return built_in(node, in);
            case Op::call:
                return invoke(*node.function, in);
            case Op::access:
                return access(node, in);
            default:
                return operation(node, in);
        }
    }

    /// What a block has set can be read back, even in an earlier iteration of a loop.
    Range access(const Node& node, const std::vector<Range>& in) {
        const int binding = node.picks[0];
        if (node.member == "set") facts.written[binding] = joined(facts.written[binding], in[0]);
        if (node.type.is_void()) return {};
        Range given = accesses_(node);
        if (!node.member.empty() || !node.operands.empty()) return given;
        if (loops_in_hand_ > 0 && set_bindings_.contains(binding)) return anything(node.type);
        return facts.written.contains(binding) ? joined(given, facts.written[binding]) : given;
    }

    void assign(const Stmt& stmt) {
        const Range value = range(stmt.value);
        range(stmt.target);
        const Node* root = root_of(stmt.target);
        const auto known = variables_.find(root->variable.get());
        if (known == variables_.end() || !root->type.is_numeric()) return;
        Range& lanes = known->second;
        if (root == &*stmt.target) {
            lanes = value;
        } else if (stmt.target->op == Op::select) {
            for (std::size_t i = 0; i < value.size(); ++i) lanes[stmt.target->picks[i]] = value[i];
        } else {
            lanes = joined(lanes, Range(lanes.size(), value[0]));
        }
    }

    std::map<const Variable*, Range> assigned_by(const Stmt& stmt) {
        std::set<const Variable*> assigned;
        add_assigned(stmt, assigned);
        std::map<const Variable*, Range> before;
        for (const Variable* variable : assigned) {
            if (variables_.contains(variable)) before[variable] = variables_[variable];
        }
        return before;
    }

    void branch(const Stmt& stmt) {
        const Interval test = range(stmt.value)[0];
        if (test.low == test.high) return block(test.low == 1 ? stmt.body : stmt.other);
        std::map<const Variable*, Range> other = assigned_by(stmt);
        block(stmt.body);
        for (auto& [variable, lanes] : other) std::swap(lanes, variables_[variable]);
        block(stmt.other);
        for (const auto& [variable, lanes] : other)
            variables_[variable] = joined(variables_[variable], lanes);
    }

    /// If `term` compares a counter that only the loop's step moves, and always towards its end:
    /// sets the counter's range inside the loop, and gives the most iterations. Else infinity.
    double counted(const Stmt& loop, const Expr& term, int side,
                   const std::map<const Variable*, Range>& before) {
        if (term->op < Op::less || term->op > Op::greater_equal) return INFINITY;
        std::vector<Scalar> types;
        const Expr counter = unconverted(term->operands[side], types);
        if (counter->op != Op::variable || !before.contains(counter->variable.get()))
            return INFINITY;
        const auto moves = [&](const Stmt& stmt) {
            std::set<const Variable*> assigned;
            add_assigned(stmt, assigned);
            return assigned.contains(counter->variable.get());
        };
        if (std::ranges::any_of(loop.body, moves) || std::ranges::count_if(loop.other, moves) != 1)
            return INFINITY;
        const Expr sum = unconverted(std::ranges::find_if(loop.other, moves)->value, types);
        if ((sum->op != Op::add && sum->op != Op::subtract) ||
            unconverted(sum->operands[0], types)->hash != counter->hash)
            return INFINITY;

        // A loop that counts down is the mirror of one that counts up.
        const bool up = (term->op <= Op::less_equal) == (side == 0);
        const auto mirrored = [](const Interval& a, bool keep) {
            return keep ? a : Interval{-a.high, -a.low, a.nan, a.rough};
        };
        const Interval step = mirrored(range(sum->operands[1])[0], up == (sum->op == Op::add));
        const Interval start = mirrored(before.at(counter->variable.get())[0], up);
        const Interval end = mirrored(range(term->operands[1 - side])[0], up);
        const bool real = std::ranges::any_of(types, is_real);
        const bool strict = !real && (term->op == Op::less || term->op == Op::greater);
        const double last = end.high - (strict ? 1 : 0);
        const Interval reached = mirrored({start.low, std::max(start.high, last + step.high)}, up);
        const bool loses = std::ranges::any_of(types, [&](Scalar scalar) {
            // A float stops moving once its step is lost in rounding.
            const double most = is_real(scalar) ? step.low * 0x1p20 : 0x1p53;
            return !reached.within(std::max(anything(scalar).low, -most),
                                   std::min(anything(scalar).high, most));
        });
        const bool truncates = sum->type.has_reals() && !counter->type.has_reals();
        // A GL driver may let NaN pass any comparison.
        if (step.low <= 0 || step.nan || start.nan || end.nan || loses || truncates)
            return INFINITY;
        const bool rough = real || start.rough || end.rough || step.rough;
        variables_[counter->variable.get()] = {
            mirrored({start.low, std::max(last, start.low), false, rough}, up)};
        return std::max(std::floor((last - start.low) / step.low * (real ? 1.1 : 1)) + 1, 0.0);
    }

    void loop(const Stmt& stmt) {
        const std::map<const Variable*, Range> before = assigned_by(stmt);
        const auto forget = [&] {
            for (const auto& [variable, lanes] : before)
                variables_[variable] = anything(variable->type);
        };
        forget();
        ++loops_in_hand_;
        const double iterations_before = std::exchange(iterations_, 0);
        const std::size_t first_inner = loops_.size();
        const bool once = !stmt.body.empty() && stmt.body.back().kind == Kind::leave &&
                          !jumps_out(stmt.body, Kind::next);
        double trips = once ? 1 : INFINITY;
        Exprs terms;
        if (stmt.value) {
            range(stmt.value);
            add_terms(stmt.value, terms);
        }
        for (const Expr& term : terms) {
            for (const int side : {0, 1}) {
                if (std::isinf(trips)) trips = counted(stmt, term, side, before);
            }
        }
        block(stmt.body);
        block(stmt.other);
        forget();
        --loops_in_hand_;

        const double total = trips * (1 + iterations_);
        const bool guarded = total > limit_;
        if (guarded) {
            int& cost = facts.unbounded[&stmt];
            cost = std::max(cost, 1 + static_cast<int>(std::min(iterations_, short_loop)));
            for (; loops_.size() > first_inner; loops_.pop_back())
                facts.unbounded.try_emplace(loops_.back(), 1);
        } else if (total > short_loop) {
            loops_.push_back(&stmt);
        }
        iterations_ = iterations_before + (guarded ? 0 : total);
    }

    void block(const Block& statements) {
        for (const Stmt& stmt : statements) {
            if (stmt.kind == Kind::declare) {
                Range value = stmt.value ? range(stmt.value) : anything(stmt.variable->type);
                variables_[stmt.variable.get()] = std::move(value);
            } else if (stmt.kind == Kind::assign) {
                assign(stmt);
            } else if (stmt.kind == Kind::branch) {
                branch(stmt);
            } else if (stmt.kind == Kind::loop) {
                loop(stmt);
            } else if (stmt.value) {
                const Range value = range(stmt.value);
                if (stmt.kind == Kind::finish) returned_ = joined(returned_, value);
            }
        }
    }

    std::set<int> set_bindings_;
    const AccessRanges& accesses_;
    double limit_;
    std::unordered_map<const Variable*, Range> variables_;
    Range returned_;
    double iterations_ = 0;  ///< Counts unguarded loops inside the current loop.
    int loops_in_hand_ = 0;
    std::vector<const Stmt*> loops_;  ///< The long ones that have no guard so far.
};

}  // namespace

Facts find_ranges(const FunctionPtr& function, const AccessRanges& accesses,
                  std::int64_t iterations) {
    Analysis analysis(function, accesses, iterations);
    analysis.invoke(*function, {});
    return std::move(analysis.facts);
}

}  // namespace baton::passes
