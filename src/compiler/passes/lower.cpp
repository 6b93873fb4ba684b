#include "compiler/passes/lower.hpp"

#include <algorithm>
#include <array>

#include "compiler/lang/rewrite.hpp"
#include "compiler/lang/runtime.hpp"

namespace baton::passes {
namespace {

using namespace lang;

/// Narrow lanes are computed as 32 bits, unsigned where an int could overflow.
Expr scalar_operation(Op op, const Type& result, Exprs in) {
    const Type& given = in[0]->type;
    const bool wraps = op == Op::multiply || op == Op::shift_left || !is_signed(given.scalar);
    const Type type = given.bytes() >= 4 ? given : wraps ? uints() : ints();
    for (Expr& each : in) each = convert(type, each);
    const Expr value = in.size() == 1 ? unary(op, in[0]) : binary(op, in[0], in[1]);
    return is_comparison(op) ? choose(value, number(result, -1), zero(result))
                             : convert(result, value);
}

/// Lanes of another size are cut from, or joined into, unsigned integers, the low bits first.
Expr reshaped(const Expr& from, const Type& to) {
    const int size = bytes_of(from->type.scalar);
    const int wanted = bytes_of(to.scalar);
    const Type wide = numeric(integer_of(std::max({size, wanted, 4}), false));
    Exprs lanes;
    for (int lane = 0; lane < to.count; ++lane) {
        Expr bits;
        for (int byte = lane * wanted; byte < (lane + 1) * wanted && byte < size * from->type.count;
             byte += size) {
            Expr piece = convert(
                wide, reinterpret(numeric(integer_of(size, false)), part(from, byte / size)));
            if (byte % size != 0) piece = binary(Op::shift_right, piece, 8 * (byte % size));
            bits =
                bits ? binary(Op::bit_or, bits, binary(Op::shift_left, piece, 8 * (byte % wanted)))
                     : piece;
        }
        lanes.push_back(
            bits ? reinterpret(to.lane(), convert(numeric(integer_of(wanted, false)), bits))
                 : zero(to.lane()));
    }
    return compose(to, lanes);
}

Expr by_lanes(const Node& node, const Exprs& in) {
    if (node.op == Op::reinterpret) return reshaped(in[0], node.type);
    Exprs lanes;
    if (node.op == Op::compose) {
        for (const Expr& piece : in)
            for (int lane = 0; lane < piece->type.count; ++lane) lanes.push_back(part(piece, lane));
        lanes.resize(node.type.count, Expr(lanes[0]));
        return compose(node.type, lanes);
    }
    for (int lane = 0; lane < node.type.count; ++lane) {
        Exprs scalars;
        for (const Expr& each : in)
            scalars.push_back(part(each, node.op == Op::select ? node.picks[lane] : lane));
        lanes.push_back(node.op == Op::select ? scalars[0]
                        : node.op == Op::convert
                            ? convert(node.type.lane(), scalars[0])
                            : scalar_operation(node.op, node.type.lane(), scalars));
    }
    return compose(node.type, lanes);
}

std::string name_for(const Node& node) {
    constexpr std::array<std::string_view, 26> names{
        "",       "",           "negate",  "invert",        "add",   "subtract",  "multiply",
        "divide", "remainder",  "left",    "right",         "and",   "or",        "xor",
        "less",   "less_equal", "greater", "greater_equal", "equal", "not_equal", "",
        "",       "",           "",        "convert",       "as"};
    std::string name(node.op == Op::compose  ? "make"
                     : node.op == Op::select ? "lanes_"
                                             : names.at(static_cast<std::size_t>(node.op)));
    for (const int pick : node.picks) name += "0123456789abcdef"[pick];
    return name + "_" + node.type.name();
}

class Lowering : public Rewriter {
public:
    explicit Lowering(const Ability& has) : has_(has) {}

private:
    [[nodiscard]] bool is_printable(const Node& node) const {
        const bool basic =
            node.op == Op::constant || node.op == Op::variable || node.op == Op::choose ||
            node.op == Op::index || node.op == Op::call ||
            (node.op == Op::select && (node.picks.size() == 1)) ||
            (node.op == Op::compose && std::ssize(node.operands) == node.type.parts());
        return basic || has_(node);
    }

    /// One function for each name and list of types.
    Expr through(const std::string& name, const Exprs& operands,
                 const std::function<Expr(Builder&, const Exprs&)>& body) {
        std::string key = name;
        std::vector<std::pair<std::string, Type>> parameters;
        for (const Expr& operand : operands) {
            key += " " + operand->type.name();
            parameters.emplace_back(std::string(1, static_cast<char>('a' + parameters.size())),
                                    operand->type);
        }
        FunctionPtr& known = helpers_[key];
        if (!known) known = function(build_function(name, parameters, body));
        return call(known, operands);
    }

    Expr expression(const Expr& original) override {
        Expr expr = parts_of(original);
        if (is_printable(*expr)) return expr;
        if (expr->op == Op::builtin) {
            const Builtin& row = *expr->builtin;
            return call(function(definition_of(row, row.generic_of(expr->operands))),
                        expr->operands);
        }
        return through(name_for(*expr), expr->operands,
                       [&](Builder&, const Exprs& in) { return by_lanes(*expr, in); });
    }

    void statement(const Stmt& stmt) override {
        if (!stmt.target || is_printable(*stmt.target)) return Rewriter::statement(stmt);
        const Expr whole = expression(stmt.target->operands[0]);
        const auto set_lanes = [&](Builder& code, const Exprs& in) {
            for (int lane = 0; lane < stmt.value->type.count; ++lane)
                code.assign(part(in[0], stmt.target->picks[lane]), part(in[1], lane));
            return in[0];
        };
        out.assign(whole, through("with_" + name_for(*stmt.target), {whole, expression(stmt.value)},
                                  set_lanes));
    }

    const Ability& has_;
    std::map<std::string, FunctionPtr> helpers_;
};

}  // namespace

std::vector<Entry> lower(std::vector<Entry> entries, const Ability& has) {
    Lowering lowering(has);
    for (Entry& entry : entries) entry.function = lowering.function(entry.function);
    return entries;
}

}  // namespace baton::passes
