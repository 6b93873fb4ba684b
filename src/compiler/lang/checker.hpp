// The inside of the type checker, for check*.cpp alone.
//
// An expression with an effect adds statements to `out_` as it is checked, and gives a plain value.
// A function is checked when it is first called, once for each set of layers that it is given.
#pragma once

#include <deque>

#include "compiler/lang/build.hpp"
#include "compiler/lang/builtins.hpp"
#include "compiler/lang/check.hpp"
#include "compiler/lang/diagnostics.hpp"

namespace baton::lang {

/// A layer, at a level that may be known only when the kernel runs.
struct LayerRef {
    const Outside* outside = nullptr;
    Expr level{};
};

/// An expression as C sees it.
struct Operand {
    Expr expr{};  ///< Null if it is void, or a layer that a function was given.
    Type type{};
    bool is_place = false;
    std::string read_only{};  ///< The error for writing to it, if there is a particular one.
};
using Operands = std::vector<Operand>;

class Checker {
public:
    Checker(const SyntaxTree& file, const Setting& setting);
    Checker(const Checker&) = delete;
    Checker& operator=(const Checker&) = delete;
    ~Checker();

    std::vector<CheckedBlock> blocks();
    FunctionPtr function_named(const std::string& name);
    void add_scalars(const Syntax& syntax, Exprs& scalars);

private:
    struct Parameter {
        const Token* name = nullptr;
        Type type{};
        bool read_only = false;
        bool is_layer = false;
    };
    struct Instance {
        FunctionPtr function{};  ///< Null if it has an error.
        std::vector<Access> accesses{};
        bool uses_level = false;
    };
    struct Callable {
        const Token* name = nullptr;
        Type result{};
        std::vector<Parameter> parameters{};
        const Syntax* body = nullptr;
        bool in_progress = false;
        /// By the layers' bindings, and by `@Level` if it reads that.
        std::map<std::pair<std::vector<int>, std::optional<int>>, Instance> instances{};
    };
    struct Symbol {
        enum class Kind { value, type, function, layer, broken };
        Kind kind = Kind::broken;
        Operand operand{};  ///< A type sets only `type` and `read_only`.
        Callable* callable = nullptr;
        LayerRef layer{};
    };
    using Scope = std::map<std::string, Symbol, std::less<>>;
    struct Specified {
        Type type{};
        bool read_only = false;
        bool is_typedef = false;
        bool is_static = false;
        bool is_volatile = false;
    };
    /// A loop, or a switch, that `break` leaves.
    struct Enclosing {
        bool is_switch = false;
        Expr continued{};  ///< In a switch, a `continue` sets this for the loop around it.
    };
    /// What belongs to the function in hand.
    struct Frame {
        std::vector<Scope> scopes{};
        Type result{};
        std::vector<Enclosing> enclosing{};
        Instance instance{};
    };

    /// Counts one level of nesting, and one piece of work, against their limits.
    class Deeper {
    public:
        Deeper(Checker& checker, const Location& at);
        Deeper(const Deeper&) = delete;
        Deeper& operator=(const Deeper&) = delete;
        ~Deeper() { --checker_.depth_; }

    private:
        Checker& checker_;
    };

    // check.cpp: the file and its functions.
    void declare_function(const Syntax& declarator, const Specified& specified, const Syntax* body);
    const Instance& instantiate(Callable& callable, const std::vector<LayerRef>& layers,
                                const Location& at);
    Instance check_body(const Callable& callable, const std::vector<LayerRef>& layers);
    [[nodiscard]] Syntax with_references(Syntax syntax) const;
    Expr repeat_count(const Syntax& syntax);
    void add_blocks(const Syntax& kernel, std::vector<CheckedBlock>& blocks);
    [[nodiscard]] const Symbol* find(std::string_view name) const;
    void bind(const Token& name, Symbol symbol);
    [[nodiscard]] std::vector<std::string> names_of(Symbol::Kind kind) const;

    // check_declarations.cpp
    Specified specifiers(const Syntax& syntax);
    Specified named_type(const Syntax& word);
    Type record(const Syntax& syntax);
    void enumeration(const Syntax& syntax);
    /// An array with no size has 0 elements. The last `skip` derivations are left out.
    Specified derive(Specified specified, const Syntax& declarator, std::size_t skip = 0);
    Type type_name(const Syntax& syntax);
    void declaration(const Syntax& syntax);
    void variable(const Syntax& declarator, Specified specified);
    Expr initial_value(Type& type, const Syntax& syntax);
    struct Cursor;
    Expr initial_parts(Type& type, Cursor& items);
    Expr initial_part(const Type& type, Cursor& items);
    std::int64_t whole_constant(const Syntax& syntax, std::string_view what);

    // check_statements.cpp
    void statement(const Syntax& syntax);
    void statements(const Syntax& syntax);
    Block scoped(const Syntax& syntax);
    void loop(const Syntax& syntax);
    void cases(const Syntax& syntax);
    Expr arm_for(const Operand& value, const Syntax& body);
    void jump(const Syntax& syntax);
    void go_on(const Location& at);
    static bool can_fall_through(const Syntax& syntax);

    // check_expressions.cpp
    Operand expression(const Syntax& syntax);
    Operand unspilled(const Syntax& syntax);
    /// Checks an expression and reads it, so that only an array is still a place.
    Operand value(const Syntax& syntax);
    Operands values(std::span<const Syntax> list);
    void discard(const Syntax& syntax);
    Expr condition(const Syntax& syntax);
    Operand name(const Syntax& syntax);
    Operand chain(const Syntax& syntax);
    Operand logical(const Operand& left, const Syntax& link);
    Operand conditional(const Syntax& syntax);
    Operand assignment(const Syntax& syntax, bool wanted);
    Operand increment(const Syntax& syntax, bool wanted);
    Operand prefix(const Syntax& syntax);
    Operand cast(const Syntax& syntax);
    Operand vector(const Syntax& syntax);
    /// Runs `later`. If that adds statements, `earlier` is first copied to a variable.
    void sequenced(std::span<Operand> earlier, const std::function<void()>& later);
    /// An expression for the same value that is cheap to repeat.
    Expr simple(const Expr& expr);

    // check_places.cpp
    Operand member(const Syntax& syntax);
    Operand subscript(const Syntax& syntax);
    Operand writable(const Syntax& syntax);
    void store(const Expr& place, const Expr& value);
    Operand address_of(const Operand& operand, const Location& at);
    /// An array becomes a pointer to its first element.
    Operand decayed(Operand operand, const Location& at);

    // check_operators.cpp
    /// As an assignment converts. `what` completes "but ... is a TYPE".
    Expr converted(const Operand& from, const Type& to, const Location& at, std::string_view what);
    Expr truth(const Operand& operand, const Location& at);
    Operand operation(std::string_view symbol, Operand left, Operand right, const Location& at);
    Operand pointer_operation(Op op, const Operand& left, const Operand& right, const Location& at);

    // check_calls.cpp
    Operand function_call(const Syntax& syntax);
    Operand user_call(Callable& callable, const Syntax& syntax);
    Operand builtin_call(const Builtin& row, Operands arguments, const Location& at);
    std::optional<Operand> family_call(const Syntax& syntax);
    Operand vector_memory(const std::string& name, int lanes, Operands in, const Location& at);
    std::optional<Type> numeric_named(std::string_view name) const;

    // check_references.cpp
    [[nodiscard]] const Outside& outside_named(const Syntax& reference) const;
    std::optional<LayerRef> layer_in(const Syntax& syntax);
    /// If the syntax is something outside, or a member or call of it.
    std::optional<Operand> reference(const Syntax& syntax);
    Operand access(const LayerRef& target, const Outside::Member& member,
                   std::span<const Syntax> arguments, const Syntax& syntax);
    Expr at_level(const LayerRef& target, const Outside::Member& member, const Exprs& operands,
                  const Location& at);
    void note(const Access& access);

    const SyntaxTree& file_;
    const Setting& setting_;
    Diagnostics errors_;
    Scope globals_;
    std::deque<Callable> callables_;
    std::vector<std::shared_ptr<Record>> records_;
    Frame frame_;
    Builder out_;
    std::optional<int> level_;
    bool callables_allowed_ = true;
    bool puns_ = false;
    int depth_ = 0;  ///< The nesting of statements and expressions, through calls too.
    std::int64_t work_ = 0;
    std::map<const Token*, std::int64_t> variable_bytes_;
    std::int64_t all_bytes_ = 0;
};

/// "a float4", "an int".
std::string a(const Type& type);
Operand literal(const Token& token, bool doubles);
/// A comparison's bool is an int to C.
inline Operand rvalue(const Expr& expr) {
    return {expr->type == boolean() ? convert(ints(), expr) : expr,
            expr->type == boolean() ? ints() : expr->type};
}
/// The type that an operator's two numbers are converted to.
Type common_type(const Operand& left, const Operand& right, const Location& at);
/// `pointer`, moved by `count` times `bytes`.
Expr advanced(const Expr& pointer, const Expr& count, std::int64_t bytes);
Operand dereferenced(const Operand& pointer, const Location& at);

}  // namespace baton::lang
