#include "compiler/lang/tree.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "compiler/lang/builtins.hpp"
#include "core/assert.hpp"

namespace baton::lang {
namespace {

using Kind = Stmt::Kind;
using Storage = Variable::Storage;

/// Walks a new function once, to check it and to gather its facts.
class Survey {
public:
    explicit Survey(Function& function) : function_(function) {
        for (const VariablePtr& parameter : function.parameters) declare(parameter);
        block(function.body, 1, false);
    }

private:
    void declare(const VariablePtr& variable) {
        BATON_ASSERT(variable->storage == Storage::local && !variable->type.is_pointer());
        const bool is_new = in_scope_.insert(variable.get()).second;
        BATON_ASSERT(is_new);
    }

    void use(const VariablePtr& variable, bool read, bool written) {
        if (variable->storage == Storage::local) {
            if (!in_scope_.contains(variable.get())) bug(variable->name + " is not in scope");
            return;
        }
        if (known_.insert(variable.get()).second) function_.globals.push_back(variable);
        if (read) function_.read.insert(variable.get());
        if (written) function_.written.insert(variable.get());
        function_.has_effects |= written;
        function_.varies |= variable->storage == Storage::input;
        function_.closed &=
            variable->storage == Storage::constant || variable->storage == Storage::input;
    }

    void call(const Function& callee, int depth) {
        function_.weight = std::min(function_.weight + callee.weight, std::int64_t{1} << 40);
        function_.depth = std::max(function_.depth, depth + callee.depth);
        function_.has_effects |= callee.has_effects;
        function_.closed &= callee.closed;
        if (!called_.insert(&callee).second) return;
        for (const VariablePtr& global : callee.globals)
            use(global, callee.read.contains(global.get()), callee.written.contains(global.get()));
    }

    void expression(const Expr& expr, int depth, bool written = false) {
        ++function_.weight;
        function_.depth = std::max(function_.depth, depth);
        const Op op = expr->op;
        if (expr->variable) use(expr->variable, !written, written);
        if (op == Op::call) call(*expr->function, depth);
        function_.has_effects |= has_effect(*expr) || (op == Op::load && written);
        function_.closed &= op != Op::access && op != Op::address && op != Op::load &&
                            (op != Op::builtin || !expr->builtin->needs_device);
        for (const Expr& operand : expr->operands) {
            const bool is_place = op == Op::builtin
                                      ? expr->builtin->writes
                                      : written && (op == Op::select || op == Op::index);
            expression(operand, depth + 1, is_place && &operand == expr->operands.data());
        }
    }

    void check(const Stmt& stmt, bool in_loop) const {
        const Type type = stmt.value ? stmt.value->type : Type{};
        switch (stmt.kind) {
            case Kind::declare:
                return BATON_ASSERT(!stmt.value || type == stmt.variable->type);
            case Kind::assign:
                return BATON_ASSERT(root_of(stmt.target) != nullptr && type == stmt.target->type);
            case Kind::run:
                return BATON_ASSERT(stmt.value);
            case Kind::branch:
                return BATON_ASSERT(type == boolean());
            case Kind::loop:
                for (const Stmt& step : stmt.other)
                    BATON_ASSERT(step.kind == Kind::assign || step.kind == Kind::run);
                return BATON_ASSERT(!stmt.value || type == boolean());
            case Kind::leave:
            case Kind::next:
                return BATON_ASSERT(in_loop);
            case Kind::finish:
                return BATON_ASSERT(type == function_.result);
        }
    }

    void block(const Block& statements, int depth, bool in_loop) {
        for (const Stmt& stmt : statements) {
            check(stmt, in_loop);
            ++function_.weight;
            if (stmt.variable) declare(stmt.variable);
            if (stmt.target) expression(stmt.target, depth + 1, true);
            if (stmt.value) expression(stmt.value, depth + 1);
            block(stmt.body, depth + 1, in_loop || stmt.kind == Kind::loop);
            block(stmt.other, depth + 1, in_loop);
        }
        for (const Stmt& stmt : statements) in_scope_.erase(stmt.variable.get());
    }

    Function& function_;
    std::unordered_set<const Variable*> in_scope_;
    std::unordered_set<const Variable*> known_;
    std::unordered_set<const Function*> called_;
};

class Fingerprint {
public:
    explicit Fingerprint(const Entry& entry) {
        add(entry.items, entry.resident, entry.fields.size());
        for (const auto* list : {&entry.fields, &entry.memories})
            for (const VariablePtr& each : *list) variable(each);
        for (const FunctionPtr& function : functions_of(entry.function)) {
            add(number_of(function.get()), function->parameters.size());
            for (const VariablePtr& parameter : function->parameters) variable(parameter);
            block(function->body);
        }
    }

    std::string text;

private:
    void add(auto... numbers) {
        ((text += std::to_string(static_cast<std::int64_t>(numbers)) + ' '), ...);
    }
    std::size_t number_of(const void* thing) {
        return numbers_.emplace(thing, numbers_.size()).first->second;
    }
    void type(const Type& each) {
        add(each.kind, each.scalar, each.count, each.record ? number_of(each.record.get()) : 0);
        if (each.is_array()) type(*each.element);
    }

    void variable(const VariablePtr& each) {
        const bool is_new = !numbers_.contains(each.get());
        add(number_of(each.get()));
        if (!is_new) return;
        add(each->storage, each->storage == Storage::image ? each->tag : 0);
        type(each->type);
        expression(each->value);
    }

    void expression(const Expr& expr) {
        if (!expr) return add(-1);
        add(expr->op, expr->operands.size(), expr->function ? number_of(expr->function.get()) : 0);
        type(expr->type);
        for (const std::uint64_t bits : expr->value) add(bits);
        for (const int pick : expr->picks) add(pick);
        if (expr->builtin != nullptr) text += expr->builtin->name;
        if (expr->variable) variable(expr->variable);
        for (const Expr& operand : expr->operands) expression(operand);
    }

    void block(const Block& statements) {
        add(statements.size());
        for (const Stmt& stmt : statements) {
            add(stmt.kind, stmt.unroll);
            if (stmt.variable) variable(stmt.variable);
            expression(stmt.target);
            expression(stmt.value);
            block(stmt.body);
            block(stmt.other);
        }
    }

    std::unordered_map<const void*, std::size_t> numbers_;
};

void add_functions(const FunctionPtr& function, std::set<const Function*>& seen,
                   std::vector<FunctionPtr>& found) {
    if (!seen.insert(function.get()).second) return;
    visit_expressions(function->body, [&](const Expr& expr) {
        if (expr->function) add_functions(expr->function, seen, found);
    });
    found.push_back(function);
}

}  // namespace

std::string_view symbol_of(Op op) {
    constexpr std::array<std::string_view, 21> symbols{
        "-", "~", "+",  "-", "*",  "/",  "%",  "<<", ">>", "&", "|",
        "^", "<", "<=", ">", ">=", "==", "!=", "!",  "&&", "||"};
    const int index = static_cast<int>(op) - static_cast<int>(Op::negate);
    return index >= 0 && index < std::ssize(symbols) ? symbols[index] : "";
}

FunctionPtr make_function(std::string name, Type result, std::vector<VariablePtr> parameters,
                          Block body) {
    auto function = std::make_shared<Function>(
        Function{std::move(name), std::move(result), std::move(parameters), std::move(body)});
    const Survey survey(*function);
    return function;
}

const Node* root_of(const Expr& place) {
    const Node* node = &*place;
    while (node->op == Op::select || node->op == Op::index) node = &*node->operands[0];
    return node->op == Op::variable || node->op == Op::load ? node : nullptr;
}

bool has_effect(const Node& node) {
    if (node.op == Op::call) return node.function->has_effects;
    return (node.op == Op::builtin || node.op == Op::access) && node.type.is_void();
}

void visit(const Expr& expr, const std::function<void(const Expr&)>& each) {
    if (!expr) return;
    each(expr);
    for (const Expr& operand : expr->operands) visit(operand, each);
}

void visit(const Block& block, const std::function<void(const Stmt&)>& each) {
    for (const Stmt& stmt : block) {
        each(stmt);
        visit(stmt.body, each);
        visit(stmt.other, each);
    }
}

void visit_expressions(const Block& block, const std::function<void(const Expr&)>& each) {
    visit(block, [&](const Stmt& stmt) {
        visit(stmt.target, each);
        visit(stmt.value, each);
    });
}

std::vector<FunctionPtr> functions_of(const FunctionPtr& function) {
    std::set<const Function*> seen;
    std::vector<FunctionPtr> found;
    add_functions(function, seen, found);
    return found;
}

void add_assigned(const Stmt& stmt, std::set<const Variable*>& assigned) {
    if (stmt.target && root_of(stmt.target)->variable)
        assigned.insert(root_of(stmt.target)->variable.get());
    for (const Block* block : {&stmt.body, &stmt.other})
        for (const Stmt& inner : *block) add_assigned(inner, assigned);
}

bool jumps_out(const Block& block, Stmt::Kind kind) {
    return std::ranges::any_of(block, [&](const Stmt& stmt) {
        return stmt.kind == kind || (stmt.kind == Kind::branch &&
                                     (jumps_out(stmt.body, kind) || jumps_out(stmt.other, kind)));
    });
}

std::string fingerprint(const Entry& entry) {
    return Fingerprint(entry).text;
}

}  // namespace baton::lang
