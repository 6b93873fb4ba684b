#include "compiler/emit/printer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/lang/evaluate.hpp"
#include "core/assert.hpp"
#include "core/text.hpp"

namespace baton::emit {
namespace {

using namespace lang;
using Kind = Stmt::Kind;

int binding_of(Op op) {
    constexpr std::array bindings{10, 10, 11, 11, 11, 9, 9, 6, 4, 5, 8, 8, 8, 8, 7, 7, 12, 3, 2};
    return bindings.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::add));
}

}  // namespace

std::string Printer::bound(const Text& text, int least) {
    return text.binding >= least ? text.text : "(" + text.text + ")";
}

std::string Printer::member_name(const Type& type, int index) {
    return fmt::format("{}_{}_", identifier(type.record->members[index].name), index);
}

std::string Printer::type_name(const Type& type) {
    if (type.is_void()) return "void";
    if (type.is_scalar() || (type.is_vector() && !numeric_name(type).empty()))
        return numeric_name(type);
    if (const auto known = std::ranges::find(structs_, type); known != structs_.end())
        return names.global(&*known, "");
    std::string members;
    for (int i = 0; type.is_record() && i < type.parts(); ++i)
        members +=
            fmt::format("    {} {};\n", type_name(as_member(type.part(i))), member_name(type, i));
    if (!type.is_record())
        members = fmt::format("    {} at[{}];\n", type_name(as_member(type.part(0))), type.count);
    const std::string& name = names.global(&structs_.emplace_back(type), type.name());
    declarations += struct_declaration(name, members);
    return name;
}

std::string Printer::struct_declaration(std::string_view name, std::string_view members) {
    return fmt::format("\ntypedef struct {{\n{}}} {};\n", members, name);
}

Printer::Text Printer::cast(const Type& type, const Text& operand) {
    return {fmt::format("({}){}", type_name(type), bound(operand, prefix_binding)), prefix_binding};
}

Printer::Text Printer::scalar(std::uint64_t bits, Scalar type, bool in_table) {
    const double value = number_of(bits, type);
    const int binding = std::signbit(value) ? prefix_binding : Text().binding;
    if (type == Scalar::boolean) return {bits != 0 ? "true" : "false"};
    if (is_real(type)) {
        // A NaN or a denormal may be a mask, so it keeps its bits where that can be said.
        const bool odd =
            std::isnan(value) || (value != 0 && std::abs(value) < 0x1p-126 && type == Scalar::f32);
        if (odd && !in_table && type == Scalar::f32) {
            const Expr mask(std::make_shared<const Node>(Node{.type = uints(), .value = {bits}}));
            return special({.op = Op::reinterpret, .type = floats(), .operands = {mask}}).value();
        }
        if (!std::isfinite(value)) return {special_number(value, type), prefix_binding};
        std::string text = type == Scalar::f32 ? fmt::format("{}", static_cast<float>(value))
                                               : fmt::format("{}", value);
        if (text.find_first_of(".e") == std::string::npos) text += ".0";
        return {text + std::string(type == Scalar::f32 ? "f" : double_suffix()), binding};
    }
    const std::string_view suffix = type == Scalar::u32   ? "u"
                                    : type == Scalar::i64 ? "l"
                                    : type == Scalar::u64 ? "ul"
                                                          : "";
    if (!is_signed(type)) {
        const Text text{fmt::format("{}{}", bits, suffix)};
        return type < Scalar::i32 ? cast(numeric(type), text) : text;
    }
    // The most negative number has no literal.
    const auto whole = static_cast<std::int64_t>(bits);
    if (type >= Scalar::i32 && bits == bits_of(-INFINITY, type))
        return {fmt::format("({}{} - 1)", whole + 1, suffix)};
    const Text text{fmt::format("{}{}", whole, suffix), binding};
    return type < Scalar::i32 ? cast(numeric(type), text) : text;
}

Printer::Text Printer::constant(const Type& type, std::span<const std::uint64_t> value,
                                bool in_table) {
    if (type.is_scalar()) return scalar(value[0], type.scalar, in_table);
    const bool filled =
        type.is_vector() && has_vector(type) && std::ranges::count(value, value[0]) == type.count;
    std::vector<std::string> parts;
    for (int i = 0; i < (filled ? 1 : type.parts()); ++i) {
        const Type part = type.part(i);
        parts.push_back(
            constant(part, value.subspan(type.scalars_before(i), part.scalars()), in_table).text);
    }
    return composite(type, parts, in_table);
}

std::string Printer::table(const Variable& variable) {
    return constant(variable.type, variable.value->value, true).text;
}

Printer::Text Printer::variable(const Variable& variable) {
    return {variable.storage == Variable::Storage::local ? names.local(&variable, variable.name)
                                                         : names.global(&variable, variable.name)};
}

Printer::Text Printer::invocation(std::string_view name, const Exprs& operands) {
    std::vector<std::string> parts;
    for (const Expr& each : operands) parts.push_back(expression(each).text);
    return {fmt::format("{}({})", name, join(parts, ", "))};
}

bool Printer::is_plain_array(const Node& node) {
    return node.variable && (node.variable->storage == Variable::Storage::buffer ||
                             node.variable->storage == Variable::Storage::shared);
}

bool Printer::is_padded(const Node& node) const {
    return (node.op == Op::select || node.op == Op::index) && !node.operands[0]->type.is_vector() &&
           !is_plain_array(*node.operands[0]) && as_member(node.type) != node.type;
}

Printer::Text Printer::selection(const Node& node) {
    const Expr& whole = node.operands[0];
    const Type& type = whole->type;
    // A cast or a literal would take in what follows it.
    const std::string text =
        is_padded(*whole) ? selection(*whole).text : operand(whole, Text().binding);
    if (type.is_record()) return {text + "." + member_name(type, node.picks[0])};
    const bool wrapped = type.is_array() ? !is_plain_array(*whole) : !has_vector(type);
    if (node.op == Op::index || wrapped) {
        const std::string position = node.op == Op::index ? expression(node.operands[1]).text
                                                          : std::to_string(node.picks[0]);
        return {fmt::format("{}{}[{}]", text, wrapped ? ".at" : "", position)};
    }
    const bool numbered = type.count > 4 || node.picks.size() > 4;
    std::string lanes = numbered ? "s" : "";
    for (const int pick : node.picks) lanes += (numbered ? "0123456789abcdef" : "xyzw")[pick];
    return {text + "." + lanes};
}

Printer::Text Printer::expression(const Expr& expr) {
    const Node& node = *expr;
    if (std::optional<Text> text = special(node)) return *text;
    std::vector<std::string> parts;
    switch (node.op) {
        case Op::constant:
            return constant(node.type, node.value, false);
        case Op::variable:
            return variable(*node.variable);
        case Op::choose:
            return {fmt::format("{} ? {} : {}", operand(node.operands[0], 2),
                                operand(node.operands[1], 2), operand(node.operands[2], 1)),
                    1};
        case Op::convert:
            return cast(node.type, expression(node.operands[0]));
        case Op::select:
        case Op::index:
            return {selection(node).text + (is_padded(node) ? ".xyz" : "")};
        case Op::compose:
            for (const Expr& each : node.operands) parts.push_back(expression(each).text);
            return composite(node.type, parts, false);
        case Op::call:
            parts = hidden_arguments(*node.function);
            for (const Expr& each : node.operands) parts.push_back(expression(each).text);
            return {fmt::format("{}({})", names.global(node.function.get(), node.function->name),
                                join(parts, ", "))};
        default:
            BATON_ASSERT(!symbol_of(node.op).empty());
    }
    if (node.operands.size() == 1)
        return {std::string(symbol_of(node.op)) + operand(node.operands[0], prefix_binding + 1),
                prefix_binding};
    // Only sums and products are left to precedence, which nobody has to look up.
    const int binding = binding_of(node.op);
    const bool is_logical = node.op == Op::logical_and || node.op == Op::logical_or;
    const int least = is_logical                                ? 7
                      : is_comparison(node.op) || binding >= 10 ? std::max(binding, 10)
                                                                : prefix_binding;
    return {fmt::format("{} {} {}", operand(node.operands[0], least), symbol_of(node.op),
                        operand(node.operands[1], std::max(least, binding + 1))),
            binding};
}

std::string Printer::declarator(const Variable& variable) {
    return type_name(variable.type) + " " + names.local(&variable, variable.name);
}

std::string Printer::assignment(const Stmt& stmt) {
    const Node& value = *stmt.value;
    const bool updates = value.op >= Op::add && value.op <= Op::divide &&
                         value.operands[0]->hash == stmt.target->hash;
    const std::string target = expression(stmt.target).text;
    if (!updates) return target + " = " + expression(stmt.value).text;
    return fmt::format("{} {}= {}", target, symbol_of(value.op),
                       expression(value.operands[1]).text);
}

std::string Printer::simple_statement(const Stmt& stmt) {
    if (stmt.kind == Kind::assign) return assignment(stmt);
    const std::string value = stmt.value ? expression(stmt.value).text : "";
    if (stmt.kind == Kind::declare)
        return declarator(*stmt.variable) + (stmt.value ? " = " + value : "");
    if (stmt.kind == Kind::finish) return stmt.value ? "return " + value : "return";
    return stmt.kind == Kind::run ? value : stmt.kind == Kind::leave ? "break" : "continue";
}

std::string Printer::branch(const Stmt& stmt, int indent) {
    const std::string margin(indent, ' ');
    std::string text;
    const Stmt* arm = &stmt;
    for (;; arm = arm->other.data()) {
        text += fmt::format("if ({}) {{\n", expression(arm->value).text);
        text += block(arm->body, indent + 4) + margin + "}";
        if (arm->other.size() != 1 || arm->other[0].kind != Kind::branch) break;
        text += " else ";
    }
    if (!arm->other.empty()) text += " else {\n" + block(arm->other, indent + 4) + margin + "}";
    return text;
}

std::string Printer::loop(const Stmt& stmt, const Stmt* counter, int indent) {
    const std::string margin(indent, ' ');
    const std::string hint = unrolling(stmt.unroll);
    const std::string start = counter != nullptr ? simple_statement(*counter) : "";
    std::vector<std::string> steps;
    for (const Stmt& step : stmt.other) steps.push_back(simple_statement(step));
    const std::string head =
        fmt::format("{}for ({}; {}; {}) {{\n", hint.empty() ? "" : hint + "\n" + margin, start,
                    stmt.value ? loop_test(stmt) : "", join(steps, ", "));
    return head + block(stmt.body, indent + 4) + margin + "}";
}

std::string Printer::block(const Block& statements, int indent) {
    std::string text;
    for (auto stmt = statements.begin(); stmt != statements.end(); ++stmt) {
        const bool counts =
            stmt->counter && stmt + 1 != statements.end() && stmt[1].kind == Kind::loop;
        const Stmt* counter = counts ? &*stmt++ : nullptr;
        text.append(indent, ' ');
        text += stmt->kind == Kind::branch ? branch(*stmt, indent)
                : stmt->kind == Kind::loop ? loop(*stmt, counter, indent)
                                           : simple_statement(*stmt) + ";";
        text += '\n';
    }
    return text;
}

}  // namespace baton::emit
