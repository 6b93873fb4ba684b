// Makes nodes of the typed tree. Each maker asserts its operands' types, and folds constants.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::lang {

/// Fills in what follows from the node, and simplifies it.
Expr make(Node node);
/// A copy of the node with other operands.
Expr rebuilt(const Expr& expr, Exprs operands);

Expr constant(const Type& type, Value value);
/// Every lane is `value`.
Expr number(const Type& type, double value);
inline Expr integer(int value) {
    return number(ints(), value);
}
Expr zero(const Type& type);
inline bool is_constant(const Expr& expr) {
    return expr->op == Op::constant;
}
/// True for a constant whose every lane is `value`.
bool is_all(const Expr& expr, double value);
/// One lane of a numeric constant.
double number_in(const Expr& expr, int lane = 0);

VariablePtr make_variable(std::string name, Type type,
                          Variable::Storage storage = Variable::Storage::local, int tag = 0);
Expr use(const VariablePtr& variable);
inline Expr per_item(std::string name, Type type) {
    return use(make_variable(std::move(name), std::move(type), Variable::Storage::per_item));
}

Expr unary(Op op, const Expr& operand);
/// A scalar beside a vector fills one.
Expr binary(Op op, const Expr& left, const Expr& right);
Expr choose(const Expr& test, const Expr& yes, const Expr& no);
/// A scalar also fills a vector.
Expr convert(const Type& type, const Expr& operand);
Expr reinterpret(const Type& type, const Expr& operand);
Expr compose(const Type& type, Exprs parts);
Expr select(const Expr& whole, std::vector<int> picks);
Expr index(const Expr& whole, const Expr& position);
/// A lane, element or member. Of a scalar, the scalar.
Expr part(const Expr& whole, int position);
/// In the built-in's first form.
Expr builtin(std::string_view name, Exprs operands);
Expr call(const FunctionPtr& function, Exprs operands);

inline Expr operator+(const Expr& a, const Expr& b) {
    return binary(Op::add, a, b);
}
inline Expr operator-(const Expr& a, const Expr& b) {
    return binary(Op::subtract, a, b);
}
inline Expr operator*(const Expr& a, const Expr& b) {
    return binary(Op::multiply, a, b);
}
inline Expr operator/(const Expr& a, const Expr& b) {
    return binary(Op::divide, a, b);
}
inline Expr operator+(const Expr& a, int b) {
    return a + number(a->type, b);
}
inline Expr operator-(const Expr& a, int b) {
    return a - number(a->type, b);
}
inline Expr operator*(const Expr& a, int b) {
    return a * number(a->type, b);
}
inline Expr operator/(const Expr& a, int b) {
    return a / number(a->type, b);
}
inline Expr binary(Op op, const Expr& a, int b) {
    return binary(op, a, number(a->type, b));
}
inline Expr negation(const Expr& test) {
    return unary(Op::logical_not, test);
}
/// True if 0 <= `position` < `count`, for ints.
Expr is_within(const Expr& position, const Expr& count);

/// Appends statements to a block.
class Builder {
public:
    using Body = std::function<void()>;

    /// Declares a variable, and gives it as an expression.
    Expr let(std::string name, const Expr& value);
    Expr declare(std::string name, const Type& type);
    void assign(const Expr& target, const Expr& value);
    void run(const Expr& value);
    void when(const Expr& test, const Body& body, const Body& otherwise = {});
    /// An int from `first`, in steps of `step`, while it is below `end`.
    void count(std::string name, const Expr& first, const Expr& end, int step, Stmt::Unroll unroll,
               const std::function<void(const Expr&)>& body);
    void jump(Stmt::Kind kind, const Expr& value = {});
    void finish(const Expr& value = {}) { jump(Stmt::Kind::finish, value); }
    /// A branch on a constant becomes its arm.
    void add(Stmt stmt);
    /// What `body` adds, as a block of its own.
    Block nested(const Body& body);

    Block block;
    Location at;  ///< Given to the statements that follow.
};

/// A function that `body` writes from its parameters, and whose result it returns, if any.
FunctionPtr build_function(std::string name,
                           const std::vector<std::pair<std::string, Type>>& parameters,
                           const std::function<Expr(Builder&, const Exprs&)>& body);

/// A function of vectors of `lanes`, or scalars, that applies `each` to their lanes.
FunctionPtr lane_by_lane(std::string name, const Exprs& like, int lanes,
                         const std::function<Expr(const Exprs&)>& each);

}  // namespace baton::lang
