// Arithmetic on images that live on the compute device. As in Eigen, an expression is a lazy tree,
// and assigning it runs it, fused:
//
//     baton::Workspace workspace;
//     const baton::Array a(workspace, picture), b(workspace, other), mask(workspace, matte);
//     baton::Array out(workspace, picture.size);
//     out = clamp(a * gain + b * mask, 0.f, 1.f);
//
// Values are linear RGBA, and every operation applies to all four channels. A tree of the same
// shape is compiled once, whatever its scalars. A workspace and its arrays are for one thread at a
// time.
#pragma once

#include "baton/settings.hpp"

namespace baton {

class BATON_API Workspace {
public:
    /// Needs no GL context. Reads `mode.backend`, `device`, `schedule` and `cache_folder`.
    explicit Workspace(const Settings& settings = {});

    /// Blocks until every assignment has run.
    void finish() const;
    /// How many programs have been compiled, and how many kernels the last assignment launched.
    [[nodiscard]] int builds() const;
    [[nodiscard]] int last_launches() const;

private:
    friend class Array;
    struct State;
    std::shared_ptr<State> state_;
};

class Expression;

/// An image on the device. It keeps its workspace alive.
class BATON_API Array {
public:
    Array(const Workspace& workspace, const Image& image);
    /// All zeros.
    Array(const Workspace& workspace, Size size, Format format = Format::rgba32f);
    Array(const Array&) = delete;
    ~Array();

    /// Queues the kernels. Every array in the expression must have this one's size and workspace;
    /// this one may be among them.
    Array& operator=(const Expression& expression);
    Array& operator=(const Array& other);

    /// Blocks.
    [[nodiscard]] Image read() const;

    struct Storage;

private:
    friend class Expression;
    std::shared_ptr<Storage> storage_;
};

/// Refers to its arrays, and sees their contents as they are when it is assigned.
class BATON_API Expression {
public:
    Expression(const Array& array);
    Expression(float scalar);
    Expression(float red, float green, float blue, float alpha);

    /// OpenCL C for a float4, in which $0, $1 and so on stand for the operands.
    static Expression formula(std::string code, const std::vector<Expression>& operands);
    /// An effect, written as after `-e`, on `source`. `layers` are the other layers that it binds.
    static Expression effect(const std::string& step, const Expression& source,
                             const std::map<std::string, Expression>& layers = {});

    struct Node;

private:
    friend class Array;
    explicit Expression(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
    std::shared_ptr<const Node> node_;
};

#define BATON_UNARY(name, code)                   \
    inline Expression name(const Expression& a) { \
        return Expression::formula(code, {a});    \
    }
#define BATON_BINARY(name, code)                                       \
    inline Expression name(const Expression& a, const Expression& b) { \
        return Expression::formula(code, {a, b});                      \
    }
#define BATON_TERNARY(name, code)                                                           \
    inline Expression name(const Expression& a, const Expression& b, const Expression& c) { \
        return Expression::formula(code, {a, b, c});                                        \
    }

BATON_UNARY(operator-, "-$0")
BATON_UNARY(abs, "fabs($0)")
BATON_UNARY(sqrt, "sqrt($0)")
BATON_UNARY(exp, "exp($0)")
BATON_UNARY(log, "log($0)")
BATON_UNARY(sin, "sin($0)")
BATON_UNARY(cos, "cos($0)")
BATON_UNARY(tanh, "tanh($0)")
BATON_UNARY(floor, "floor($0)")
BATON_UNARY(ceil, "ceil($0)")
BATON_BINARY(operator+, "$0 + $1")
BATON_BINARY(operator-, "$0 - $1")
BATON_BINARY(operator*, "$0 * $1")
BATON_BINARY(operator/, "$0 / $1")
BATON_BINARY(min, "fmin($0, $1)")
BATON_BINARY(max, "fmax($0, $1)")
BATON_BINARY(pow, "pow($0, $1)")
// Comparisons give 1 or 0.
BATON_BINARY(operator<, "convert_float4(-($0 < $1))")
BATON_BINARY(operator<=, "convert_float4(-($0 <= $1))")
BATON_BINARY(operator>, "convert_float4(-($0 > $1))")
BATON_BINARY(operator>=, "convert_float4(-($0 >= $1))")
BATON_BINARY(equal, "convert_float4(-($0 == $1))")
BATON_TERNARY(clamp, "clamp($0, $1, $2)")
BATON_TERNARY(mix, "$0 + ($1 - $0) * $2")
/// `b` where `a` is not 0, else `c`.
BATON_TERNARY(where, "select($2, $1, $0 != 0.0f)")

#undef BATON_UNARY
#undef BATON_BINARY
#undef BATON_TERNARY

}  // namespace baton
