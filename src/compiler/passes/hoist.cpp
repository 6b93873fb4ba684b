#include "compiler/passes/hoist.hpp"

#include <algorithm>
#include <unordered_map>

#include "compiler/lang/builtins.hpp"
#include "compiler/lang/rewrite.hpp"
#include "compiler/passes/prune.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;
using Storage = Variable::Storage;

/// The host evaluates by recursion, and a kernel fills an array element by element.
constexpr int deepest = 200;
constexpr int most_scalars = 128;

/// True if the node is closed once its operands are.
bool can_close(const Node& node) {
    return node.op < Op::access && (!node.function || node.function->closed) &&
           (node.builtin == nullptr || !node.builtin->needs_device);
}

class Hoister : public Rewriter {
public:
    explicit Hoister(std::int64_t budget) : budget_(budget) {}

    /// The function with some of its arguments known to the host, and no longer passed.
    FunctionPtr specialised(const FunctionPtr& original, const Exprs& known) {
        std::vector<std::uint64_t> hashes;
        for (const Expr& each : known) hashes.push_back(each ? each->hash : 0);
        FunctionPtr& made = specialised_[{original, hashes}];
        if (made) return made;
        auto outer = std::exchange(known_, {});
        const Location at = std::exchange(out.at, {});
        std::vector<VariablePtr> parameters;
        Block body = out.nested([&] {
            for (std::size_t i = 0; i < known.size(); ++i) {
                const VariablePtr& parameter = original->parameters[i];
                if (!known[i]) {
                    parameters.push_back(parameter);
                    continue;
                }
                out.add(
                    {.kind = Kind::declare, .variable = parameter, .value = delivered(known[i])});
                known_[parameter.get()] = known[i];
            }
            for (Stmt& stmt : block(original->body)) out.block.push_back(std::move(stmt));
        });
        known_ = std::move(outer);
        out.at = at;
        return made = make_function(original->name, original->result, parameters, std::move(body));
    }

    std::vector<Field> fields;

private:
    /// The same value as a closed expression; null if it differs from pixel to pixel.
    Expr closed_form(const Expr& expr) const {
        if (expr->closed) return expr;
        if (expr->op == Op::variable) {
            const auto found = known_.find(expr->variable.get());
            return found == known_.end() ? Expr() : found->second;
        }
        if (!can_close(*expr)) return {};
        Exprs operands;
        for (const Expr& operand : expr->operands) {
            operands.push_back(closed_form(operand));
            if (!operands.back() || operands.back()->depth > deepest) return {};
        }
        return rebuilt(expr, std::move(operands));
    }

    /// A closed value, from fields. With `optional`, null if there is no room.
    Expr delivered(const Expr& value, bool optional = false) {
        const Type& type = value->type;
        if (is_constant(value)) return value;
        if (!type.is_scalar()) {
            Exprs parts;
            for (int i = 0; i < type.parts(); ++i) {
                parts.push_back(delivered(part(value, i), optional));
                if (!parts.back()) return {};
            }
            const bool same = std::ranges::count(parts, parts[0]) == type.parts();
            return compose(type, same && type.is_vector() ? Exprs{parts[0]} : parts);
        }
        Expr& field = by_hash_[value->hash];
        if (field) return field;
        const Type wide = promoted(type);
        if (value->op != Op::variable) {
            if (optional && budget_ < wide.bytes()) return {};
            budget_ -= wide.bytes();
        }
        const std::string name = value->op == Op::variable ? value->variable->name : hint_;
        fields.push_back({make_variable(name, wide, Storage::field), convert(wide, value)});
        return field = convert(type, use(fields.back().variable));
    }

    Expr expression(const Expr& expr) override {
        if (const Expr value = expr->type.is_numeric() ? closed_form(expr) : Expr()) {
            // What is made of constants alone is left for the driver to fold.
            const Expr field =
                value->varies || is_constant(value) ? delivered(value, true) : Expr();
            if (field) return field;
        }
        Exprs operands;
        if (expr->op != Op::call) {
            for (const Expr& operand : expr->operands) operands.push_back(expression(operand));
            return rebuilt(expr, std::move(operands));
        }
        Exprs known;
        for (const Expr& operand : expr->operands) {
            Expr value = operand->type.is_numeric() ? closed_form(operand) : Expr();
            known.push_back(value && delivered(value, true) ? value : Expr());
        }
        const bool gains =
            expr->function->varies ||
            std::ranges::any_of(known, [](const Expr& each) { return each && each->varies; });
        for (std::size_t i = 0; i < known.size(); ++i) {
            if (!gains || !known[i]) operands.push_back(expression(expr->operands[i]));
        }
        return call(gains ? specialised(expr->function, known) : expr->function,
                    std::move(operands));
    }

    Expr place(const Expr& target) {
        if (target->operands.empty()) return target;
        Exprs operands{place(target->operands[0])};
        if (target->op == Op::index) operands.push_back(expression(target->operands[1]));
        return rebuilt(target, std::move(operands));
    }

    using Outcome = std::vector<std::pair<VariablePtr, Expr>>;

    /// What the statement leaves in each variable from outside it, if the host can run it.
    std::optional<Outcome> outcome_of(const Stmt& stmt) const {
        if (stmt.kind == Kind::branch &&
            (jumps_out(stmt.body, Kind::leave) || jumps_out(stmt.body, Kind::next) ||
             jumps_out(stmt.other, Kind::leave) || jumps_out(stmt.other, Kind::next)))
            return std::nullopt;
        if (stmt.kind == Kind::branch && !closed_form(stmt.value)) return std::nullopt;
        const Block alone{stmt};
        std::set<const Variable*> seen;
        std::vector<VariablePtr> outer;
        Exprs arguments;
        bool closed = true;
        visit(alone, [&](const Stmt& each) {
            closed &= each.kind != Kind::finish;
            seen.insert(each.variable.get());
        });
        visit_expressions(alone, [&](const Expr& expr) {
            closed &= can_close(*expr);
            if (!closed || !expr->variable || expr->closed ||
                !seen.insert(expr->variable.get()).second)
                return;
            outer.push_back(expr->variable);
            arguments.push_back(closed_form(expr));
            closed = arguments.back() && arguments.back()->depth <= deepest;
        });
        if (!closed) return std::nullopt;
        std::set<const Variable*> assigned;
        add_assigned(stmt, assigned);
        Outcome outcome;
        for (const VariablePtr& variable : outer) {
            if (!assigned.contains(variable.get())) continue;
            if (variable->type.scalars() > most_scalars) return std::nullopt;
            const Block body{stmt, {.kind = Kind::finish, .value = use(variable)}};
            outcome.emplace_back(
                variable,
                call(make_function(variable->name, variable->type, outer, body), arguments));
        }
        return outcome;
    }

    void forget(const Stmt& stmt) {
        std::set<const Variable*> assigned;
        add_assigned(stmt, assigned);
        for (const Variable* variable : assigned) known_.erase(variable);
    }

    void remember(const VariablePtr& variable, const Expr& value) {
        known_.erase(variable.get());
        if (value && variable->storage == Storage::local) known_[variable.get()] = value;
    }

    /// Returns false, having added nothing, if the statement has to stay.
    bool replace(const Outcome& outcome) {
        Block assignments;
        for (const auto& [variable, value] : outcome) {
            hint_ = variable->name;
            const Expr field = value->varies ? delivered(value, true) : Expr();
            if (!field) return false;
            assignments.push_back({.kind = Kind::assign, .target = use(variable), .value = field});
        }
        for (Stmt& stmt : assignments) out.add(std::move(stmt));
        return true;
    }

    void compound(const Stmt& stmt) {
        Stmt result{.kind = stmt.kind, .at = stmt.at, .unroll = stmt.unroll};
        if (stmt.kind == Kind::loop) forget(stmt);
        if (stmt.value) result.value = expression(stmt.value);
        forget(stmt);
        result.body = block(stmt.body);
        forget(stmt);
        result.other = block(stmt.other);
        forget(stmt);
        out.add(std::move(result));
    }

    void statement(const Stmt& stmt) override {
        const bool is_compound = stmt.kind == Kind::branch || stmt.kind == Kind::loop;
        const bool is_partial = stmt.target && stmt.target->op != Op::variable;
        const std::optional<Outcome> outcome =
            is_compound || is_partial ? outcome_of(stmt) : std::nullopt;
        if (is_compound) {
            if (!outcome || !replace(*outcome)) compound(stmt);
        } else {
            const VariablePtr& variable =
                stmt.target ? root_of(stmt.target)->variable : stmt.variable;
            hint_ = variable ? variable->name : "value";
            Stmt result = stmt;
            if (stmt.target) result.target = place(stmt.target);
            if (stmt.value) result.value = expression(stmt.value);
            out.add(std::move(result));
            if (variable)
                remember(variable, stmt.value && !is_partial ? closed_form(stmt.value) : Expr());
        }
        for (const auto& [variable, value] : outcome.value_or(Outcome())) remember(variable, value);
    }

    std::int64_t budget_;
    std::string hint_ = "value";
    /// The variables of the function in hand whose values the host knows at this point.
    std::unordered_map<const Variable*, Expr> known_;
    std::unordered_map<std::uint64_t, Expr> by_hash_;
    std::map<std::pair<FunctionPtr, std::vector<std::uint64_t>>, FunctionPtr> specialised_;
};

Hoisted hoisted(const FunctionPtr& function, std::int64_t budget) {
    Hoister hoister(budget);
    Hoisted result{prune(hoister.specialised(function, {})), std::move(hoister.fields)};
    std::erase_if(result.fields, [&](const Field& field) {
        return !result.function->read.contains(field.variable.get());
    });
    return result;
}

}  // namespace

Hoisted hoist(const FunctionPtr& function, std::int64_t budget) {
    // Most fields are only steps towards others, and are pruned, so the first try has no limit.
    const FunctionPtr pruned = prune(function);
    Hoisted result = hoisted(pruned, std::numeric_limits<std::int64_t>::max());
    std::int64_t bytes = 0;
    for (const Field& field : result.fields) bytes += field.variable->type.bytes();
    if (bytes <= budget) return result;
    for (const VariablePtr& global : pruned->globals)
        budget -= global->storage == Storage::input ? global->type.bytes() : 0;
    return hoisted(pruned, budget);
}

}  // namespace baton::passes
