#include "compiler/passes/tables.hpp"

#include <algorithm>

#include "compiler/lang/rewrite.hpp"

namespace baton::passes {
namespace {

using namespace lang;

constexpr int most_scalars_in_text = 256;
constexpr int most_scalars_at_once = 64;

bool is_part(const Expr& expr) {
    return expr->op == Op::index || (expr->op == Op::select && expr->picks.size() == 1);
}

bool is_in_constant(const Expr& expr) {
    return is_part(expr) ? is_in_constant(expr->operands[0])
                         : is_constant(expr) || (expr->variable && expr->variable->value);
}

bool is_zero(const Expr& expr) {
    return is_constant(expr) && std::ranges::all_of(expr->value, std::logical_not());
}

/// Mesa takes minutes over an assignment of hundreds of scalars, and no time over a loop.
class CopyLoops : public Rewriter {
    /// The same place, with indices that the copy cannot change.
    Expr pinned(const Expr& place) {
        if (!is_part(place)) return place;
        const Expr whole = pinned(place->operands[0]);
        return place->op == Op::select ? select(whole, place->picks)
                                       : index(whole, out.let("at", place->operands[1]));
    }

    void copy(const Expr& to, const Expr& from) {
        const Type& type = to->type;
        if (type.scalars() <= most_scalars_at_once) return out.assign(to, from);
        for (int i = 0; type.is_record() && i < type.parts(); ++i) copy(part(to, i), part(from, i));
        if (type.is_record()) return;
        out.count("i", integer(0), integer(type.count), 1, Stmt::Unroll::too_large,
                  [&](const Expr& i) {
                      copy(index(to, i), is_zero(from) ? zero(type.part(0)) : index(from, i));
                  });
    }

    void statement(const Stmt& stmt) override {
        const bool copies =
            (stmt.variable || stmt.target) && stmt.value && is_in_constant(stmt.value);
        if (!copies || stmt.value->type.scalars() <= most_scalars_at_once)
            return Rewriter::statement(stmt);
        const Expr from = pinned(expression(stmt.value));
        if (stmt.variable) out.add({.kind = Stmt::Kind::declare, .variable = stmt.variable});
        copy(stmt.variable ? use(stmt.variable) : pinned(expression(stmt.target)), from);
    }
};

/// The constant that the node stands for, if it is large.
Expr large_table_in(const Expr& expr) {
    const Expr value = expr->variable ? expr->variable->value : is_constant(expr) ? expr : Expr();
    return value && value->type.scalars() > most_scalars_in_text ? value : Expr();
}

class TableReads : public Rewriter {
public:
    /// `starts` has the number of each table's first scalar, by the table's hash.
    TableReads(Expr buffer, std::map<std::uint64_t, int> starts)
        : buffer_(std::move(buffer)), starts_(std::move(starts)) {}

private:
    /// The number of the expression's first scalar in the buffer; null unless it is part of a
    /// table.
    Expr start_of(const Expr& expr) {
        if (const Expr table = large_table_in(expr)) return integer(starts_.at(table->hash));
        const Expr whole = is_part(expr) ? start_of(expr->operands[0]) : Expr();
        if (!whole) return {};
        if (expr->op == Op::select)
            return whole + expr->operands[0]->type.scalars_before(expr->picks[0]);
        return whole + convert(ints(), expression(expr->operands[1])) * expr->type.scalars();
    }

    Expr read(const Type& type, const Expr& start) {
        const auto body = [&](Builder& code, const Exprs& in) {
            if (type.is_scalar()) return scalar_at(type, in[0]);
            if (type.is_array()) {
                Expr copy = code.declare("copy", type);
                code.count("i", integer(0), integer(type.count), 1, Stmt::Unroll::too_large,
                           [&](const Expr& i) {
                               code.assign(index(copy, i),
                                           read(type.part(0), in[0] + i * type.part(0).scalars()));
                           });
                return copy;
            }
            Exprs parts;
            for (int i = 0; i < type.parts(); ++i)
                parts.push_back(read(type.part(i), in[0] + type.scalars_before(i)));
            return compose(type, parts);
        };
        const auto known = std::ranges::find(readers_, type, &Function::result);
        if (known != readers_.end()) return call(*known, {start});
        FunctionPtr reader = build_function("from_table", {{"start", ints()}}, body);
        return call(readers_.emplace_back(std::move(reader)), {start});
    }

    /// Each scalar has two words, the low one first.
    [[nodiscard]] Expr scalar_at(const Type& type, const Expr& number) const {
        const Expr low = index(buffer_, number * 2);
        if (type.bytes() < 4) return convert(type, low);
        return reinterpret(type, type.bytes() == 4
                                     ? low
                                     : compose(uints(2), {low, index(buffer_, number * 2 + 1)}));
    }

    Expr expression(const Expr& expr) override {
        const Expr start = start_of(expr);
        return start ? read(expr->type, start) : parts_of(expr);
    }

    Expr buffer_;
    std::map<std::uint64_t, int> starts_;
    std::vector<FunctionPtr> readers_;  ///< One for each type.
};

}  // namespace

FunctionPtr move_tables(const FunctionPtr& original,
                        const std::function<Expr(const Expr&)>& buffer_for) {
    FunctionPtr function = CopyLoops().function(original);
    Value all;
    std::map<std::uint64_t, int> starts;
    for (const FunctionPtr& each : functions_of(function)) {
        visit_expressions(each->body, [&](const Expr& expr) {
            const Expr table = large_table_in(expr);
            if (table && starts.emplace(table->hash, all.size()).second)
                all.insert(all.end(), table->value.begin(), table->value.end());
        });
    }
    if (all.empty()) return function;
    const Type type = array_of(numeric(Scalar::u64), static_cast<int>(all.size()));
    return TableReads(buffer_for(constant(type, std::move(all))), std::move(starts))
        .function(function);
}

}  // namespace baton::passes
