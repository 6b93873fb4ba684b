#include "compiler/lang/build.hpp"

#include <algorithm>

#include "compiler/lang/builtins.hpp"
#include "compiler/lang/evaluate.hpp"
#include "core/assert.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

using Storage = Variable::Storage;

void check(const Node& node) {
    const Exprs& operands = node.operands;
    const auto all_are = [&](const Type& type) {
        return std::ranges::all_of(operands, [&](const Expr& each) { return each->type == type; });
    };
    BATON_ASSERT(!node.type.is_pointer());
    if (is_comparison(node.op)) {
        BATON_ASSERT(all_are(operands[0]->type) && node.type == operands[0]->type.truth());
    } else if (!symbol_of(node.op).empty()) {
        BATON_ASSERT(node.type.is_numeric() && all_are(node.type));
        BATON_ASSERT((node.op >= Op::logical_not) == (node.type == boolean()));
    } else if (node.op == Op::choose) {
        BATON_ASSERT(operands[0]->type == boolean() && operands[1]->type == operands[2]->type);
    } else if (node.op == Op::convert) {
        BATON_ASSERT(operands[0]->type.is_numeric() && operands[0]->type.count == node.type.count);
    } else if (node.op == Op::reinterpret) {
        BATON_ASSERT(operands[0]->type.bytes() == node.type.bytes());
    } else if (node.op == Op::compose) {
        int scalars = 0;
        for (int i = 0; i < std::ssize(operands); ++i) {
            const Type& type = operands[i]->type;
            BATON_ASSERT((node.type.is_vector() ? type.lane() : type) == node.type.part(i));
            scalars += type.scalars();
        }
        BATON_ASSERT(scalars == node.type.scalars() || (node.type.is_vector() && scalars == 1));
    } else if (node.op == Op::index) {
        BATON_ASSERT(operands[1]->type == ints());
    } else if (node.op == Op::call) {
        const auto type_of = [](const auto& each) { return each->type; };
        BATON_ASSERT(std::ranges::equal(operands, node.function->parameters, {}, type_of, type_of));
    }
}

void derive(Node& node) {
    node.hash = hash_bytes(node.member);
    const auto mix = [&](auto more) {
        node.hash = (node.hash ^ static_cast<std::uint64_t>(more)) * 0x9e3779b97f4a7c15U;
        node.hash ^= node.hash >> 29U;
    };
    mix(node.op);
    mix(static_cast<int>(node.type.scalar) + 16 * node.type.count);
    for (const void* thing : std::initializer_list<const void*>{
             node.variable.get(), node.function.get(), node.builtin, node.type.record.get()})
        mix(reinterpret_cast<std::uintptr_t>(thing));
    std::ranges::for_each(node.value, mix);
    std::ranges::for_each(node.picks, mix);

    const Storage storage = node.variable ? node.variable->storage : Storage::constant;
    node.depth = 1;
    node.varies = storage == Storage::input || (node.function && node.function->varies);
    node.closed = (storage == Storage::input || storage == Storage::constant) &&
                  node.op < Op::access && (!node.function || node.function->closed) &&
                  (node.builtin == nullptr || !node.builtin->needs_device);
    for (const Expr& operand : node.operands) {
        mix(operand->hash);
        node.depth = std::max(node.depth, operand->depth + 1);
        node.closed &= operand->closed;
        node.varies |= operand->varies;
    }
}

/// Takes lanes or a member straight from what the whole is made of, where that repeats no work.
Expr simplify_select(const Node& node) {
    const Expr& whole = node.operands[0];
    std::vector<int> picks = node.picks;
    if (whole->type.is_record())
        return whole->op == Op::compose ? whole->operands[picks[0]] : Expr();
    if (std::ssize(picks) == whole->type.count && std::ranges::is_sorted(picks) &&
        std::ranges::adjacent_find(picks) == picks.end())
        return whole;
    if (whole->op == Op::select && whole->operands[0]->type.is_vector()) {
        for (int& pick : picks) pick = whole->picks[pick];
        return select(whole->operands[0], picks);
    }
    if (whole->op != Op::compose) return {};
    if (whole->operands.size() == 1) return convert(node.type, whole->operands[0]);
    const auto [low, high] = std::ranges::minmax(picks);
    int first = 0;
    for (const Expr& piece : whole->operands) {
        if (low >= first && high < first + piece->type.count) {
            for (int& pick : picks) pick -= first;
            return piece->type.is_scalar() ? convert(node.type, piece) : select(piece, picks);
        }
        first += piece->type.count;
    }
    return {};
}

/// The vector whose lanes these are, in order; or null.
Expr simplify_compose(const Node& node) {
    const Exprs& parts = node.operands;
    if (parts.size() == 1 && parts[0]->type == node.type) return parts[0];
    for (int i = 0; i < std::ssize(parts); ++i) {
        if (parts[i]->op != Op::select || parts[i]->picks != std::vector{i} ||
            parts[i]->operands[0]->hash != parts[0]->operands[0]->hash)
            return {};
    }
    const bool whole = std::ssize(parts) == node.type.count && node.type.is_vector();
    return whole && parts[0]->operands[0]->type == node.type ? parts[0]->operands[0] : Expr();
}

/// Only what is exact for every value.
Expr simplify(const Node& node) {
    const Exprs& in = node.operands;
    switch (node.op) {
        case Op::select:
            return simplify_select(node);
        case Op::compose:
            return simplify_compose(node);
        case Op::choose:
            return is_constant(in[0]) ? in[in[0]->value[0] != 0 ? 1 : 2] : Expr();
        case Op::logical_and:
        case Op::logical_or:
            if (!is_constant(in[0])) return {};
            return in[(in[0]->value[0] != 0) == (node.op == Op::logical_and) ? 1 : 0];
        case Op::equal:
        case Op::not_equal:
            // Two layers of one size, as a rule.
            return node.type.is_scalar() && in[0]->type.has_integers() && in[0]->closed &&
                           in[0]->hash == in[1]->hash
                       ? number(node.type, node.op == Op::equal ? 1 : 0)
                       : Expr();
        case Op::logical_not:
            return in[0]->op == Op::logical_not ? in[0]->operands[0] : Expr();
        case Op::convert:
            if (node.type == boolean() && in[0]->op == Op::convert &&
                in[0]->operands[0]->type == boolean())
                return in[0]->operands[0];
            [[fallthrough]];
        case Op::reinterpret:
            return in[0]->type == node.type ? in[0] : Expr();
        case Op::add:
        case Op::multiply: {
            const double neutral = node.op == Op::add ? 0 : 1;
            if (node.type.has_reals()) return {};
            return is_all(in[1], neutral) ? in[0] : is_all(in[0], neutral) ? in[1] : Expr();
        }
        case Op::subtract:
        case Op::divide:
            return node.type.has_integers() && is_all(in[1], node.op == Op::divide ? 1 : 0)
                       ? in[0]
                       : Expr();
        default:
            return {};
    }
}

}  // namespace

Expr make(Node node) {
    check(node);
    if (Expr simpler = simplify(node)) return simpler;
    derive(node);
    const bool folds = node.closed && !node.operands.empty() && node.op != Op::call &&
                       std::ranges::all_of(node.operands, is_constant);
    Expr expr(std::make_shared<const Node>(std::move(node)));
    return folds ? constant(expr->type, evaluate(expr)) : expr;
}

Expr rebuilt(const Expr& expr, Exprs operands) {
    if (operands == expr->operands) return expr;
    Node node = *expr;
    node.operands = std::move(operands);
    return make(std::move(node));
}

Expr constant(const Type& type, Value value) {
    BATON_ASSERT(std::ssize(value) == type.scalars());
    return make({.op = Op::constant, .type = type, .value = std::move(value)});
}

Expr number(const Type& type, double value) {
    return constant(type, Value(type.count, bits_of(value, type.scalar)));
}

Expr zero(const Type& type) {
    return constant(type, Value(type.scalars()));
}

bool is_all(const Expr& expr, double value) {
    return is_constant(expr) && expr->value == number(expr->type, value)->value;
}

double number_in(const Expr& expr, int lane) {
    return number_of(expr->value.at(lane), expr->type.scalar);
}

VariablePtr make_variable(std::string name, Type type, Storage storage, int tag) {
    return std::make_shared<const Variable>(
        Variable{.name = std::move(name), .type = std::move(type), .storage = storage, .tag = tag});
}

Expr use(const VariablePtr& variable) {
    return make({.op = Op::variable, .type = variable->type, .variable = variable});
}

Expr unary(Op op, const Expr& operand) {
    return make({.op = op, .type = operand->type, .operands = {operand}});
}

Expr binary(Op op, const Expr& left, const Expr& right) {
    const int lanes = std::max(left->type.count, right->type.count);
    const Type type = left->type.with(lanes);
    return make({.op = op,
                 .type = is_comparison(op) ? type.truth() : type,
                 .operands = {convert(type, left), convert(right->type.with(lanes), right)}});
}

Expr choose(const Expr& test, const Expr& yes, const Expr& no) {
    return make({.op = Op::choose, .type = yes->type, .operands = {test, yes, no}});
}

Expr convert(const Type& type, const Expr& operand) {
    if (operand->type == type) return operand;
    if (operand->type.is_scalar() && type.is_vector())
        return compose(type, {convert(type.lane(), operand)});
    return make({.op = Op::convert, .type = type, .operands = {operand}});
}

Expr reinterpret(const Type& type, const Expr& operand) {
    return make({.op = Op::reinterpret, .type = type, .operands = {operand}});
}

Expr compose(const Type& type, Exprs parts) {
    if (type.is_scalar()) return parts.at(0);
    return make({.op = Op::compose, .type = type, .operands = std::move(parts)});
}

Expr select(const Expr& whole, std::vector<int> picks) {
    const Type& type = whole->type;
    BATON_ASSERT((type.is_vector() || type.is_record()) && std::ranges::max(picks) < type.parts());
    return make(
        {.op = Op::select,
         .type = type.is_record() ? type.part(picks[0]) : type.with(static_cast<int>(picks.size())),
         .operands = {whole},
         .picks = std::move(picks)});
}

Expr index(const Expr& whole, const Expr& position) {
    return make({.op = Op::index, .type = whole->type.part(0), .operands = {whole, position}});
}

Expr part(const Expr& whole, int position) {
    if (whole->type.is_scalar()) return whole;
    return whole->type.is_array() ? index(whole, integer(position)) : select(whole, {position});
}

Expr builtin(std::string_view name, Exprs operands) {
    const Builtin* row = find_builtin(name);
    if (row == nullptr) bug(fmt::format("there is no built-in named {}", name));
    const Type type = row->result_for(operands);
    return make({.op = Op::builtin, .type = type, .operands = std::move(operands), .builtin = row});
}

Expr call(const FunctionPtr& function, Exprs operands) {
    return make({.op = Op::call,
                 .type = function->result,
                 .operands = std::move(operands),
                 .function = function});
}

Expr is_within(const Expr& position, const Expr& count) {
    return binary(Op::less, convert(uints(), position), convert(uints(), count));
}

Expr Builder::let(std::string name, const Expr& value) {
    Expr variable = declare(std::move(name), value->type);
    block.back().value = value;
    return variable;
}

Expr Builder::declare(std::string name, const Type& type) {
    const VariablePtr variable = make_variable(std::move(name), type);
    add({.kind = Stmt::Kind::declare, .variable = variable});
    return use(variable);
}

void Builder::assign(const Expr& target, const Expr& value) {
    add({.kind = Stmt::Kind::assign, .target = target, .value = value});
}

void Builder::run(const Expr& value) {
    if (value && has_effect(*value)) add({.kind = Stmt::Kind::run, .value = value});
}

void Builder::when(const Expr& test, const Body& body, const Body& otherwise) {
    Stmt branch{.kind = Stmt::Kind::branch, .value = test};
    branch.body = nested(body);
    branch.other = nested(otherwise);
    add(std::move(branch));
}

void Builder::count(std::string name, const Expr& first, const Expr& end, int step,
                    Stmt::Unroll unroll, const std::function<void(const Expr&)>& body) {
    const Expr counter = let(std::move(name), first);
    block.back().counter = true;
    Stmt loop{.kind = Stmt::Kind::loop, .value = binary(Op::less, counter, end), .unroll = unroll};
    loop.body = nested([&] { body(counter); });
    loop.other = nested([&] { assign(counter, counter + step); });
    add(std::move(loop));
}

void Builder::jump(Stmt::Kind kind, const Expr& value) {
    add({.kind = kind, .value = value});
}

void Builder::add(Stmt stmt) {
    if (stmt.kind == Stmt::Kind::branch && is_constant(stmt.value)) {
        std::ranges::move(stmt.value->value[0] != 0 ? stmt.body : stmt.other,
                          std::back_inserter(block));
        return;
    }
    if (!stmt.at.source) stmt.at = at;
    block.push_back(std::move(stmt));
}

Block Builder::nested(const Body& body) {
    Block outer = std::exchange(block, {});
    try {
        if (body) body();
    } catch (...) {
        block = std::move(outer);
        throw;
    }
    return std::exchange(block, std::move(outer));
}

FunctionPtr build_function(std::string name,
                           const std::vector<std::pair<std::string, Type>>& parameters,
                           const std::function<Expr(Builder&, const Exprs&)>& body) {
    std::vector<VariablePtr> variables;
    Exprs arguments;
    arguments.reserve(parameters.size());
    for (const auto& [hint, type] : parameters)
        arguments.push_back(use(variables.emplace_back(make_variable(hint, type))));
    Builder out;
    const Expr result = body(out, arguments);
    if (result) out.finish(result);
    return make_function(std::move(name), result ? result->type : Type{}, std::move(variables),
                         std::move(out.block));
}

FunctionPtr lane_by_lane(std::string name, const Exprs& like, int lanes,
                         const std::function<Expr(const Exprs&)>& each) {
    std::vector<std::pair<std::string, Type>> parameters;
    for (const Expr& operand : like)
        parameters.emplace_back(std::string(1, static_cast<char>('a' + parameters.size())),
                                operand->type);
    return build_function(std::move(name), parameters, [&](Builder&, const Exprs& arguments) {
        Exprs results;
        for (int lane = 0; lane < lanes; ++lane) {
            Exprs scalars;
            for (const Expr& argument : arguments) scalars.push_back(part(argument, lane));
            results.push_back(each(scalars));
        }
        return compose(results[0]->type.with(lanes), results);
    });
}

}  // namespace baton::lang
