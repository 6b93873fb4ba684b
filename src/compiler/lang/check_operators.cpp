// OpenCL C's conversions, and its operators on two values.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "core/assert.hpp"

namespace baton::lang {
namespace {

std::string cure_for(const Type& from, const Type& to) {
    if (!from.is_vector() || !to.is_numeric()) return "";
    if (from.count == to.count) return fmt::format("; use convert_{}(...)", to.name());
    if (from.count > to.count && to.count <= 4)
        return fmt::format("; pick components, as with .{}",
                           std::string("xyzw").substr(0, to.count));
    return from.count < to.count ? fmt::format("; add the rest, as in ({})(value, ...)", to.name())
                                 : "";
}

bool is_null(const Operand& operand) {
    return operand.type.is_scalar() && operand.type.has_integers() && is_constant(operand.expr) &&
           operand.expr->value[0] == 0;
}

bool can_point_to(const Type& from, const Type& to) {
    const bool only_sign = from.is_scalar() && to.is_scalar() && from.has_integers() &&
                           to.has_integers() && from.bytes() == to.bytes();
    return from == to || from.is_void() || to.is_void() || only_sign;
}

/// A scalar may not be of a higher rank than the vector beside it, unless it is a whole constant
/// that fits.
Type vector_beside(const Operand& scalar, const Type& vector, const Location& at) {
    if (scalar.type.scalar <= vector.scalar) return vector;
    if (scalar.type.has_integers() && is_constant(scalar.expr) &&
        number_in(convert(vector.lane(), scalar.expr)) == number_in(scalar.expr))
        return vector;
    const std::string fix = vector.has_integers() && scalar.type.has_reals()
                                ? fmt::format("use convert_{}(...) on the vector",
                                              vector.with(scalar.type.scalar).name())
                            : vector.has_reals() && is_constant(scalar.expr)
                                ? "end the number with f"
                                : fmt::format("cast the scalar with ({})", vector.lane().name());
    error_at(at, "{} and {} do not mix; {}", a(vector), a(scalar.type), fix);
}

Op op_for(std::string_view symbol) {
    for (auto op = Op::add; op <= Op::logical_or; op = static_cast<Op>(static_cast<int>(op) + 1)) {
        if (symbol_of(op) == symbol) return op;
    }
    bug("unknown operator");
}

/// The count is taken modulo the width.
Expr shifted(Op op, const Operand& left, const Operand& right, const Location& at) {
    const Type type = promoted(left.type);
    if (right.type.is_vector() && right.type.count != type.count)
        error_at(at, "{} cannot be shifted by {}", a(left.type), a(right.type));
    const Expr count = convert(type.with(right.type.count), right.expr);
    return binary(op, convert(type, left.expr),
                  binary(Op::bit_and, count, 8 * bytes_of(type.scalar) - 1));
}

/// The rows of a mat2, mat3 or mat4, or 0. A parameter's mat3 is a pointer to its first row.
int matrix_rows(const Type& type) {
    if (type.is_array() || type.is_pointer()) {
        const Type row = type.part(0);
        return row.is_vector() && row.has_reals() && row.count == 3 ? 3 : 0;
    }
    return !type.is_vector() || !type.has_reals() ? 0
           : type.count == 16                     ? 4
           : type.count == 4                      ? 2
                                                  : 0;
}

/// OpenCL C has no matrices, so '*' cannot mean their product.
void refuse_matrix_product(const Type& left, const Type& right, const Location& at) {
    for (const auto& [matrix, other] : {std::pair{left, right}, {right, left}}) {
        const int rows = matrix_rows(matrix);
        const bool is_point = rows == 4 && other.count == 3;
        if (rows == 3 && matrix_rows(other) == 3)
            error_at(at,
                     "'*' does not multiply matrices; #include \"matrix.h\", and use "
                     "mat3mul(first, second, result)");
        if (rows == 0 || !other.is_vector() || (other.count != rows && !is_point)) continue;
        error_at(at,
                 "'*' does not multiply a mat{} and a vector; #include \"matrix.h\", and use {}",
                 rows,
                 is_point ? "mat4vec3mul(m, point) or mat43vec3mul(m, direction)"
                          : fmt::format("mat{}vecmul(m, v)", rows));
    }
}

}  // namespace

Type common_type(const Operand& left, const Operand& right, const Location& at) {
    const Type& first = left.type;
    const Type& second = right.type;
    if (!first.is_numeric() || !second.is_numeric())
        error_at(at, "{} and {} do not mix", a(first), a(second));
    if (first.is_scalar() && second.is_scalar())
        return numeric(std::max({first.scalar, second.scalar, Scalar::i32}));
    if (first.is_scalar()) return vector_beside(left, second, at);
    if (second.is_scalar()) return vector_beside(right, first, at);
    if (first == second) return first;
    const bool narrow_first =
        std::pair(first.count, second.scalar) < std::pair(second.count, first.scalar);
    error_at(at, "{} and {} do not mix{}", a(first), a(second),
             narrow_first ? cure_for(second, first) : cure_for(first, second));
}

Expr Checker::converted(const Operand& from, const Type& to, const Location& at,
                        std::string_view what) {
    if (from.type == to && !to.is_void()) return from.expr;
    if (from.type.is_scalar() && to.is_numeric()) return convert(to, from.expr);
    if (to.is_pointer()) {
        if (is_null(from)) return zero(ints(2));
        const Operand pointer = decayed(from, at);
        if (pointer.type.is_pointer() && can_point_to(*pointer.type.element, *to.element)) {
            puns_ |= pointer.type != to;
            return pointer.expr;
        }
    }
    if (to == boolean() && (from.type.is_pointer() || from.type.is_array())) return truth(from, at);
    const bool needs_address = to.is_pointer() && *to.element == from.type;
    error_at(at, "this is {}, but {} is {}{}", a(from.type), what, a(to),
             needs_address ? "; put & before a variable" : cure_for(from.type, to));
}

Expr Checker::truth(const Operand& operand, const Location& at) {
    if (operand.type.is_scalar()) return convert(boolean(), operand.expr);
    if (operand.type.is_pointer() || operand.type.is_array())
        return binary(Op::not_equal, part(decayed(operand, at).expr, 0), 0);
    error_at(at, "a condition is one number, not {}{}", a(operand.type),
             operand.type.is_vector() ? "; use any(...) or all(...)" : "");
}

Operand Checker::pointer_operation(Op op, const Operand& left, const Operand& right,
                                   const Location& at) {
    const Operand& pointer = left.type.is_pointer() ? left : right;
    const Operand& other = left.type.is_pointer() ? right : left;
    const std::int64_t stride = std::max<std::int64_t>(pointer.type.element->bytes(), 1);
    const bool counts = other.type.is_scalar() && !other.type.has_reals();
    if (counts && (op == Op::add || (op == Op::subtract && left.type.is_pointer())))
        return {advanced(pointer.expr, other.expr, op == Op::add ? stride : -stride), pointer.type};
    if ((!is_comparison(op) && op != Op::subtract) || (!other.type.is_pointer() && !is_null(other)))
        error_at(at, "'{}' does not work on {} and {}", symbol_of(op), a(left.type), a(right.type));
    const Expr first = left.type.is_pointer() ? left.expr : zero(ints(2));
    const Expr second = right.type.is_pointer() ? right.expr : zero(ints(2));
    if (op == Op::subtract)
        return rvalue(
            convert(numeric(Scalar::i64), part(first - second, 1) / static_cast<int>(stride)));
    if (op != Op::equal && op != Op::not_equal)
        return rvalue(binary(op, part(first, 1), part(second, 1)));
    return rvalue(builtin(op == Op::equal ? "all" : "any", {binary(op, first, second)}));
}

Operand Checker::operation(std::string_view symbol, Operand left, Operand right,
                           const Location& at) {
    const Op op = op_for(symbol);
    if (op == Op::multiply) refuse_matrix_product(left.type, right.type, at);
    left = decayed(std::move(left), at);
    right = decayed(std::move(right), at);
    if (left.type.is_pointer() || right.type.is_pointer())
        return pointer_operation(op, left, right, at);
    for (const Type& type : {left.type, right.type}) {
        if (!type.is_numeric() || (type.has_reals() && op >= Op::remainder && op <= Op::bit_xor)) {
            error_at(at, "'{}' does not work on {}{}", symbol, a(type),
                     !type.is_numeric()    ? ""
                     : op == Op::remainder ? "; use fmod(x, y)"
                     : op == Op::bit_xor   ? "; for a power, use pow(x, y)"
                                           : "");
        }
    }
    if (op == Op::shift_left || op == Op::shift_right) return rvalue(shifted(op, left, right, at));
    for (Operand* each : {&left, &right}) {
        if (setting_.option && each->type == ints(2) &&
            (left.type.has_reals() || right.type.has_reals()))
            *each = rvalue(convert(floats(2), each->expr));
    }
    const Type type = common_type(left, right, at);
    const Expr first = convert(type, left.expr);
    const Expr second = convert(type, right.expr);
    if (op < Op::logical_and) return rvalue(binary(op, first, second));
    return rvalue(binary(op == Op::logical_and ? Op::bit_and : Op::bit_or,
                         binary(Op::not_equal, first, 0), binary(Op::not_equal, second, 0)));
}

}  // namespace baton::lang
