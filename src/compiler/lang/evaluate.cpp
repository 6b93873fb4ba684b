#include "compiler/lang/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "compiler/lang/builtins.hpp"
#include "compiler/lang/runtime.hpp"
#include "core/assert.hpp"

namespace baton::lang {
namespace {

using Kind = Stmt::Kind;

/// The low bits, extended as the type is.
std::uint64_t wrapped(std::uint64_t bits, Scalar scalar) {
    const int spare = 64 - 8 * bytes_of(scalar);
    return is_signed(scalar) ? static_cast<std::int64_t>(bits << spare) >> spare
                             : bits << spare >> spare;
}

/// Devices flush denormal floats on the way into arithmetic, and out of it.
double flushed(double number, Scalar scalar) {
    return scalar == Scalar::f32 && std::abs(number) < 0x1p-126 ? std::copysign(0.0, number)
                                                                : number;
}
double operand_of(std::uint64_t bits, Scalar scalar) {
    return flushed(number_of(bits, scalar), scalar);
}

template <class T>
bool compare(Op op, T a, T b) {
    switch (op) {
        case Op::less:
            return a < b;
        case Op::less_equal:
            return a <= b;
        case Op::greater:
            return a > b;
        case Op::greater_equal:
            return a >= b;
        default:
            return (a == b) == (op == Op::equal);
    }
}

std::uint64_t integer_operation(Op op, Scalar scalar, std::uint64_t a, std::uint64_t b) {
    const auto signed_a = static_cast<std::int64_t>(a);
    const auto signed_b = static_cast<std::int64_t>(b);
    const bool has_sign = is_signed(scalar);
    switch (op) {
        case Op::negate:
            return -a;
        case Op::invert:
            return ~a;
        case Op::add:
            return a + b;
        case Op::subtract:
            return a - b;
        case Op::multiply:
            return a * b;
        case Op::divide:
            return b == 0 ? 0 : !has_sign ? a / b : signed_b == -1 ? -a : signed_a / signed_b;
        case Op::remainder:
            return b == 0 ? 0 : !has_sign ? a % b : signed_b == -1 ? 0 : signed_a % signed_b;
        case Op::shift_left:
            return a << (b & 63U);
        case Op::shift_right:
            return has_sign ? signed_a >> (b & 63U) : a >> (b & 63U);
        case Op::bit_and:
            return a & b;
        case Op::bit_or:
            return a | b;
        case Op::bit_xor:
            return a ^ b;
        default:
            return a == 0 ? 1 : 0;
    }
}

std::uint64_t operation(const Node& node, std::uint64_t a, std::uint64_t b) {
    const Op op = node.op;
    const Scalar scalar = node.operands[0]->type.scalar;
    const double x = operand_of(a, scalar);
    const double y = operand_of(b, scalar);
    if (is_comparison(op)) {
        const bool holds = is_real(scalar)     ? compare(op, x, y)
                           : is_signed(scalar) ? compare<std::int64_t>(op, a, b)
                                               : compare(op, a, b);
        return !holds ? 0 : node.type.is_vector() ? -1 : 1;
    }
    if (!is_real(scalar)) return wrapped(integer_operation(op, scalar, a, b), scalar);
    const double result = op == Op::negate     ? -x
                          : op == Op::add      ? x + y
                          : op == Op::subtract ? x - y
                          : op == Op::multiply ? x * y
                                               : x / y;
    return bits_of(flushed(result, scalar), scalar);
}

std::uint64_t converted(std::uint64_t bits, Scalar from, Scalar to) {
    if (to == Scalar::boolean) return operand_of(bits, from) != 0 ? 1 : 0;
    if (!is_real(from) && !is_real(to)) return wrapped(bits, to);
    if (to == Scalar::f32 && !is_real(from)) {
        // Through a double, a long would be rounded twice.
        return bits_of(is_signed(from) ? static_cast<float>(static_cast<std::int64_t>(bits))
                                       : static_cast<float>(bits),
                       to);
    }
    // Devices reach the narrow integers through an int.
    const bool narrow = is_integer(to) && bytes_of(to) < 4;
    return narrow ? wrapped(bits_of(number_of(bits, from), Scalar::i32), to)
                  : bits_of(number_of(bits, from), to);
}

Value reinterpreted(const Value& value, Scalar from, const Type& to) {
    static_assert(std::endian::native == std::endian::little);
    std::array<std::byte, 128> bytes{};
    for (std::size_t i = 0; i < value.size(); ++i)
        std::memcpy(&bytes[i * bytes_of(from)], &value[i], bytes_of(from));
    Value result(to.count);
    for (std::size_t i = 0; i < result.size(); ++i) {
        std::memcpy(&result[i], &bytes[i * bytes_of(to.scalar)], bytes_of(to.scalar));
        result[i] = wrapped(result[i], to.scalar);
    }
    return result;
}

}  // namespace

std::uint64_t bits_of(double number, Scalar scalar) {
    if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(number);
    if (scalar == Scalar::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    if (scalar == Scalar::boolean) return number != 0 ? 1 : 0;
    if (std::isnan(number)) return 0;
    const int digits = 8 * bytes_of(scalar) - (is_signed(scalar) ? 1 : 0);
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - digits);
    if (number >= std::ldexp(1.0, digits)) return most;
    if (number >= 0) return static_cast<std::uint64_t>(number);
    if (!is_signed(scalar)) return 0;
    return number <= -std::ldexp(1.0, digits) ? ~most : static_cast<std::int64_t>(number);
}

double number_of(std::uint64_t bits, Scalar scalar) {
    if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
    if (scalar == Scalar::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return is_signed(scalar) ? static_cast<double>(static_cast<std::int64_t>(bits))
                             : static_cast<double>(bits);
}

Value Evaluator::operator()(const Expr& expr) {
    if (!expr->closed || expr->depth < 3) return compute(*expr);
    if (const auto known = known_.find(&*expr); known != known_.end()) return known->second;
    Value value = compute(*expr);
    return known_[&*expr] = std::move(value);
}

std::vector<int> Evaluator::locate(const Node& place) {
    std::vector<int> found(place.type.scalars());
    if (place.op != Op::select && place.op != Op::index) {
        std::iota(found.begin(), found.end(), 0);
        return found;
    }
    const Node& whole = *place.operands[0];
    const bool nested = whole.op == Op::select || whole.op == Op::index;
    const std::vector<int> within = nested ? locate(whole) : std::vector<int>();
    if (place.op == Op::select && whole.type.is_vector()) {
        found = place.picks;
    } else {
        const std::int64_t position =
            place.op == Op::select ? place.picks[0]
                                   : static_cast<std::int64_t>((*this)(place.operands[1])[0]);
        const auto held = std::clamp<std::int64_t>(position, 0, whole.type.parts() - 1);
        std::iota(found.begin(), found.end(), whole.type.scalars_before(static_cast<int>(held)));
    }
    for (int& each : found) each = nested ? within[each] : each;
    return found;
}

/// Reads part of a variable or a table without copying the whole.
Value Evaluator::pick(const Node& node) {
    const std::vector<int> positions = locate(node);
    const Expr* root = node.operands.data();
    while ((*root)->op == Op::select || (*root)->op == Op::index) root = (*root)->operands.data();
    const Variable* variable = (*root)->variable.get();
    Value computed;
    const Value& whole = variable != nullptr && variable->value ? variable->value->value
                         : variables_.contains(variable)        ? variables_[variable]
                                                                : (computed = (*this)(*root));
    Value result;
    result.reserve(positions.size());
    for (const int position : positions) result.push_back(whole.at(position));
    return result;
}

Value Evaluator::apply_builtin(const Node& node, const std::vector<Value>& operands) {
    const Builtin& row = *node.builtin;
    const Type generic = row.generic_of(node.operands);
    if (row.host == nullptr) return invoke(*definition_of(row, generic), operands);
    Value result(generic.count);
    for (std::size_t lane = 0; lane < result.size(); ++lane) {
        std::array<double, 3> in{};
        for (std::size_t i = 0; i < operands.size(); ++i)
            in.at(i) = operand_of(operands[i][lane], node.operands[i]->type.scalar);
        result[lane] =
            bits_of(flushed(row.host(in[0], in[1], in[2]), node.type.scalar), node.type.scalar);
    }
    return result;
}

Value Evaluator::compute(const Node& node) {
    const auto holds = [&](int operand) { return (*this)(node.operands[operand])[0] != 0; };
    switch (node.op) {
        case Op::constant:
            return node.value;
        case Op::variable:
            if (node.variable->value) return node.variable->value->value;
            return node.variable->storage == Variable::Storage::input
                       ? inputs_(*node.variable)
                       : variables_.at(node.variable.get());
        case Op::choose:
            return (*this)(node.operands[holds(0) ? 1 : 2]);
        case Op::logical_and:
            return {holds(0) && holds(1) ? 1U : 0U};
        case Op::logical_or:
            return {holds(0) || holds(1) ? 1U : 0U};
        case Op::select:
        case Op::index:
            return pick(node);
        default:
            BATON_ASSERT(node.op < Op::access);
    }
    std::vector<Value> in;
    in.reserve(node.operands.size());
    for (const Expr& operand : node.operands) in.push_back((*this)(operand));
    if (node.op == Op::call) return invoke(*node.function, std::move(in));
    if (node.op == Op::builtin) return apply_builtin(node, in);
    Value result;
    if (node.op == Op::compose) {
        for (const Value& part : in) result.insert(result.end(), part.begin(), part.end());
        result.resize(node.type.scalars(), result.empty() ? 0 : result[0]);
        return result;
    }
    const Scalar from = node.operands[0]->type.scalar;
    if (node.op == Op::reinterpret) return reinterpreted(in[0], from, node.type);
    for (std::size_t lane = 0; lane < in[0].size(); ++lane) {
        result.push_back(node.op == Op::convert ? converted(in[0][lane], from, node.type.scalar)
                                                : operation(node, in[0][lane], in.back()[lane]));
    }
    return result;
}

// Nothing recurses, so each variable needs only one place.
Value Evaluator::invoke(const Function& function, std::vector<Value> arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i)
        variables_[function.parameters[i].get()] = std::move(arguments[i]);
    Value result;
    execute(function.body, result);
    return result;
}

Stmt::Kind Evaluator::execute(const Block& block, Value& result) {
    for (const Stmt& stmt : block) {
        Kind left = Kind::run;
        if (stmt.kind == Kind::declare) {
            Value value = stmt.value ? (*this)(stmt.value) : Value(stmt.variable->type.scalars());
            variables_[stmt.variable.get()] = std::move(value);
        } else if (stmt.kind == Kind::assign) {
            const Value value = (*this)(stmt.value);
            const std::vector<int> positions = locate(*stmt.target);
            Value& whole = variables_.at(root_of(stmt.target)->variable.get());
            for (std::size_t i = 0; i < positions.size(); ++i) whole[positions[i]] = value[i];
        } else if (stmt.kind == Kind::branch) {
            left = execute((*this)(stmt.value)[0] != 0 ? stmt.body : stmt.other, result);
        } else if (stmt.kind == Kind::loop) {
            while (!stmt.value || (*this)(stmt.value)[0] != 0) {
                const Kind outcome = execute(stmt.body, result);
                if (outcome == Kind::finish) return outcome;
                if (outcome == Kind::leave) break;
                execute(stmt.other, result);
            }
        } else if (stmt.kind != Kind::run) {
            if (stmt.value) result = (*this)(stmt.value);
            left = stmt.kind;
        }
        if (left != Kind::run) return left;
    }
    return Kind::run;
}

}  // namespace baton::lang
