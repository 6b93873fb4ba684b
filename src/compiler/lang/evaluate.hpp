// Runs trees on the host: to fold constants, and to compute sizes and kernels' fields each frame.
#pragma once

#include <unordered_map>

#include "compiler/lang/tree.hpp"

namespace baton::lang {

/// A real is rounded. An integer is cut towards zero and saturates, and NaN gives 0.
std::uint64_t bits_of(double number, Scalar scalar);
double number_of(std::uint64_t bits, Scalar scalar);

/// Indices are clamped, and an integer divided by 0 is 0. Loops run until they end.
class Evaluator {
public:
    using Inputs = std::function<Value(const Variable&)>;
    explicit Evaluator(Inputs inputs = {}) : inputs_(std::move(inputs)) {}

    /// The expression must be closed. What several share is evaluated once, so they must outlive
    /// the evaluator.
    Value operator()(const Expr& expr);

private:
    Value compute(const Node& node);
    Value pick(const Node& node);
    Value apply_builtin(const Node& node, const std::vector<Value>& operands);
    Value invoke(const Function& function, std::vector<Value> arguments);
    /// The scalars of a variable that a place stands for.
    std::vector<int> locate(const Node& place);
    /// How the block was left: by a jump of that kind, or else `run`.
    Stmt::Kind execute(const Block& block, Value& result);

    Inputs inputs_;
    std::unordered_map<const Variable*, Value> variables_;
    std::unordered_map<const Node*, Value> known_;
};

inline Value evaluate(const Expr& expr) {
    return Evaluator()(expr);
}

}  // namespace baton::lang
