// The part of printing that all C-like targets share: statements, operators and structs.
#pragma once

#include <list>

#include "compiler/emit/emit.hpp"
#include "compiler/emit/namer.hpp"
#include "core/handle.hpp"

namespace baton::emit {

class Printer : public Pinned {
protected:
    using Expr = lang::Expr;
    using Node = lang::Node;
    using Type = lang::Type;

    /// A higher `binding` holds tighter; the default is that of a call or a name.
    struct Text {
        std::string text;
        int binding = 13;
    };
    static constexpr int prefix_binding = 12;

    // ---- What each target says in its own way.

    /// Empty for a vector that needs a struct declared for it.
    virtual std::string numeric_name(const Type& type) = 0;
    virtual std::string struct_declaration(std::string_view name, std::string_view members);
    [[nodiscard]] virtual std::string_view double_suffix() const { return ""; }
    /// False if a vector of this type is a struct that holds an array, as every array is.
    [[nodiscard]] virtual bool has_vector(const Type& type) const = 0;
    /// The type that holds a value inside a struct or an array. It may have a fourth lane.
    [[nodiscard]] virtual Type as_member(const Type& type) const { return type; }
    /// An infinity or a NaN, as a constant expression.
    virtual std::string special_number(double value, lang::Scalar scalar) = 0;
    virtual Text scalar(std::uint64_t bits, lang::Scalar scalar, bool in_table);
    virtual Text cast(const Type& type, const Text& operand);
    /// A vector, a struct or an array from its parts. `in_table` if it is a constant's value.
    virtual Text composite(const Type& type, const std::vector<std::string>& parts,
                           bool in_table) = 0;
    /// Conversions, reinterpretations and built-ins, and any other node that needs care. Nothing
    /// leaves the node to this class.
    virtual std::optional<Text> special(const Node& node) = 0;
    virtual Text variable(const lang::Variable& variable);
    /// What a call passes besides the function's parameters.
    virtual std::vector<std::string> hidden_arguments(const lang::Function&) { return {}; }
    virtual std::string unrolling(lang::Stmt::Unroll unroll) = 0;
    virtual std::string loop_test(const lang::Stmt& loop) { return expression(loop.value).text; }
    virtual std::string declarator(const lang::Variable& variable);
    virtual std::string assignment(const lang::Stmt& stmt);

    // ---- What they build on.

    std::string type_name(const Type& type);
    Text expression(const Expr& expr);
    /// In brackets, unless it binds at least as tightly as `least`.
    static std::string bound(const Text& text, int least);
    std::string operand(const Expr& expr, int least) { return bound(expression(expr), least); }
    /// `name(operands)`.
    Text invocation(std::string_view name, const lang::Exprs& operands);
    /// The value of a constant variable.
    std::string table(const lang::Variable& variable);
    std::string block(const lang::Block& statements, int indent);

    Namer names;
    std::string declarations;  ///< Declares the types that have been named.

private:
    Text constant(const Type& type, std::span<const std::uint64_t> value, bool in_table);
    Text selection(const Node& node);
    /// True for an array in memory, which no struct wraps.
    static bool is_plain_array(const Node& node);
    /// True for a member or element that `as_member` has given a fourth lane.
    [[nodiscard]] bool is_padded(const Node& node) const;
    std::string member_name(const Type& type, int index);
    /// Without its semicolon.
    std::string simple_statement(const lang::Stmt& stmt);
    std::string branch(const lang::Stmt& stmt, int indent);
    std::string loop(const lang::Stmt& stmt, const lang::Stmt* counter, int indent);

    std::list<Type> structs_;
};

}  // namespace baton::emit
