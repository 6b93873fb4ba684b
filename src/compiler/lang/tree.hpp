// The typed tree, which the checker and the planner build, passes rewrite, and printers write out.
//
// Every conversion is written out. Expressions change nothing, so they can be moved or dropped:
// whatever has an effect is a statement. Nodes are immutable, and shared freely between threads.
#pragma once

#include <functional>
#include <set>

#include "compiler/lang/token.hpp"
#include "compiler/lang/type.hpp"

namespace baton::lang {

/// The scalars of a value, in order: an integer extended to 64 bits, or the bits of a real.
using Value = std::vector<std::uint64_t>;

struct Builtin;
struct Function;
struct Node;
using FunctionPtr = std::shared_ptr<const Function>;

/// `==` is identity; compare `hash` for structure.
class Expr {
public:
    Expr() = default;
    explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

    const Node* operator->() const { return node_.get(); }
    const Node& operator*() const { return *node_; }
    explicit operator bool() const { return node_ != nullptr; }
    bool operator==(const Expr&) const = default;

private:
    std::shared_ptr<const Node> node_;
};
using Exprs = std::vector<Expr>;

struct Variable {
    enum class Storage {
        local,
        per_item,  ///< One for each work-item, seen by every function.
        shared,    ///< One for each work-group.
        constant,
        input,   ///< Known to the host in each frame. Hoisting turns these into fields.
        field,   ///< A scalar that the kernel is given by value.
        buffer,  ///< An array of unknown length in the device's memory.
        image,   ///< Only ever the first operand of a built-in.
    };

    std::string name;  ///< A hint for the printers, which make it valid and unique.
    Type type;
    Storage storage = Storage::local;
    Expr value{};  ///< The constant that it always holds, if it does.
    int tag = 0;   ///< For its maker: which input it is, or an image's format.
    /// Others write the buffer while a kernel runs; or a local's terms must not be regrouped.
    bool is_volatile = false;
    /// Its indices are in range even where the branch around them is not taken.
    bool is_never_overrun = false;
};
using VariablePtr = std::shared_ptr<const Variable>;

enum class Op {
    constant,
    variable,
    // Lane by lane, on operands of one type. A shift's count is less than the width.
    negate,
    invert,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor,
    // Comparisons and logic give `Type::truth`.
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    // On bools. The second operand, like an arm of `choose`, is evaluated only if it is needed.
    logical_not,
    logical_and,
    logical_or,
    choose,
    convert,      ///< Lane by lane, as a C cast does.
    reinterpret,  ///< The same bits as another type.
    compose,      ///< From all its parts; a vector also from smaller ones, or from one scalar.
    select,       ///< The lanes of a vector in `picks`, or that one member of a struct.
    index,        ///< Into an array or a vector.
    builtin,
    call,
    access,   ///< `@name.member(operands)`, which the planner replaces.
    address,  ///< A pointer to the start of `variable`. passes/pointers removes these two.
    load,     ///< What the operand points to.
};

/// How C writes an operator; empty for the other nodes.
std::string_view symbol_of(Op op);
inline bool is_comparison(Op op) {
    return op >= Op::less && op <= Op::not_equal;
}

struct Node {
    Op op = Op::constant;
    Type type{};
    Exprs operands{};
    Value value{};
    std::vector<int> picks{};  ///< For `access`, the binding.
    std::string member{};
    VariablePtr variable{};
    FunctionPtr function{};
    const Builtin* builtin = nullptr;

    // The members below are derived from those above.
    std::uint64_t hash = 0;
    int depth = 1;
    bool closed = true;   ///< It needs only constants and inputs, so the host can evaluate it.
    bool varies = false;  ///< It needs an input.
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
    enum class Kind {
        declare,  ///< `variable`, set to `value` if there is one.
        assign,   ///< `target = value`.
        run,      ///< `value`, for its effect.
        branch,   ///< If `value` then `body`, else `other`.
        loop,     ///< While any `value` holds: `body`, then the `assign`s and `run`s in `other`.
        leave,    ///< break
        next,     ///< continue
        finish,   ///< return `value`
    };
    /// `across_lanes` is for passes/widen: a count by ones whose iterations depend on no other.
    /// `too_large` marks `counter < constant`, or `<=`, where unrolling would exhaust registers.
    enum class Unroll { as_the_compiler_likes, fully, never, too_large, across_lanes };

    Kind kind = Kind::run;
    VariablePtr variable{};
    Expr target{};
    Expr value{};
    Block body{};
    Block other{};
    Location at{};
    Unroll unroll = Unroll::as_the_compiler_likes;
    bool counter = false;  ///< A declaration that only the loop after it uses.

    bool operator==(const Stmt&) const = default;
};

struct Function {
    std::string name;
    Type result;
    std::vector<VariablePtr> parameters;
    Block body;

    // The members below are derived from those above, and cover all that it calls.
    std::vector<VariablePtr> globals{};  ///< What it uses that is not local, in order of first use.
    std::set<const Variable*> read{};
    std::set<const Variable*> written{};
    bool has_effects = false;
    bool closed = true;  ///< As for a node, given its arguments.
    bool varies = false;
    std::int64_t weight = 0;  ///< The number of nodes, with every call inlined.
    int depth = 0;            ///< How deep a walk into it goes.
};

/// Asserts the tree's invariants, and fills in what follows from the body.
FunctionPtr make_function(std::string name, Type result, std::vector<VariablePtr> parameters,
                          Block body);

/// A kernel.
struct Entry {
    FunctionPtr function{};               ///< It has no parameters.
    std::vector<VariablePtr> fields{};    ///< The members of its first argument, the widest first.
    std::vector<VariablePtr> memories{};  ///< The buffers and images that follow that.
    int items = 1;                        ///< The size of a work-group, which is one-dimensional.
    /// How many work-groups should fit on a multiprocessor, so that some compute while others wait.
    /// It limits the registers of each.
    int resident = 3;
};

/// The `variable` or `load` that a place is part of; null if the expression is not a place.
const Node* root_of(const Expr& place);
/// True if running the expression as a statement does something.
bool has_effect(const Node& node);

/// Each visits parents first, and enters no function.
void visit(const Expr& expr, const std::function<void(const Expr&)>& each);
void visit(const Block& block, const std::function<void(const Stmt&)>& each);
void visit_expressions(const Block& block, const std::function<void(const Expr&)>& each);
/// The function and all that it calls, each once, callees first.
std::vector<FunctionPtr> functions_of(const FunctionPtr& function);
/// Adds the variables that the statement may assign to.
void add_assigned(const Stmt& stmt, std::set<const Variable*>& assigned);
/// True if the block has a `leave` or a `next`, as `kind` says, for a loop around it.
bool jumps_out(const Block& block, Stmt::Kind kind);

/// Equal for two kernels if they differ only in names.
std::string fingerprint(const Entry& entry);

}  // namespace baton::lang
