// Checks expressions, and turns their effects into statements, in the order that clang has them.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "compiler/lang/evaluate.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;

/// Deeper expressions go through a variable, which spares every later walk and the drivers'
/// parsers.
constexpr int deepest = 32;
/// The tag of a copy that needs no copy of its own.
constexpr int never_assigned = 1;

Operand read(Operand operand) {
    if (!operand.is_place || operand.type.is_array()) return operand;
    operand.is_place = false;
    if (operand.expr->closed) operand.expr = constant(operand.expr->type, evaluate(operand.expr));
    return operand;
}

}  // namespace

std::string a(const Type& type) {
    if (type.is_void()) return "nothing";
    const std::string name = type.name().empty() ? "struct" : type.name();
    return (name.starts_with("int") ? "an " : "a ") + name;
}

Expr Checker::simple(const Expr& expr) {
    return expr->depth == 1 && expr->op != Op::call ? expr : out_.let("t", expr);
}

void Checker::sequenced(std::span<Operand> earlier, const std::function<void()>& later) {
    Block added = out_.nested(later);
    for (Operand& operand : added.empty() ? std::span<Operand>() : earlier) {
        // An array stands for its address, which no effect changes.
        if (!operand.expr || operand.is_place || is_constant(operand.expr)) continue;
        const VariablePtr& variable = operand.expr->variable;
        if (operand.expr->op == Op::address || (variable && variable->tag == never_assigned))
            continue;
        const VariablePtr kept =
            make_variable("t", operand.expr->type, Variable::Storage::local, never_assigned);
        out_.add({.kind = Stmt::Kind::declare, .variable = kept, .value = operand.expr});
        operand.expr = use(kept);
    }
    std::ranges::move(added, std::back_inserter(out_.block));
}

Operand Checker::expression(const Syntax& syntax) {
    const Deeper deeper(*this, syntax.at());
    Operand operand = unspilled(syntax);
    if (operand.expr && !operand.is_place && operand.expr->depth > deepest)
        operand.expr = out_.let("t", operand.expr);
    return operand;
}

Operand Checker::value(const Syntax& syntax) {
    if (syntax.is(Kind::list)) error_at(syntax.at(), "expected a value, not a list");
    Operand operand = read(expression(syntax));
    if (operand.type.is_void()) error_at(syntax.start(), "this gives no value");
    return operand;
}

Operands Checker::values(std::span<const Syntax> list) {
    Operands operands;
    for (const Syntax& each : list) {
        Operand next;
        sequenced(operands, [&] { next = value(each); });
        operands.push_back(std::move(next));
    }
    return operands;
}

void Checker::discard(const Syntax& syntax) {
    if (syntax.is(Kind::nothing)) return;
    if (syntax.is(Kind::assignment)) {
        assignment(syntax, false);
    } else if ((syntax.is(Kind::prefix) || syntax.is(Kind::postfix)) &&
               syntax.token->is_any("++ --")) {
        increment(syntax, false);
    } else if (syntax.is(Kind::chain) && syntax.text() == ",") {
        for (const Syntax& each : syntax.parts) discard(each.is(Kind::link) ? each.parts[0] : each);
    } else {
        expression(syntax);
    }
}

Expr Checker::condition(const Syntax& syntax) {
    return truth(value(syntax), syntax.start());
}

Operand Checker::unspilled(const Syntax& syntax) {
    if (std::optional<Operand> outside = reference(syntax)) return *outside;
    switch (syntax.kind) {
        case Kind::number:
        case Kind::character:
            return literal(*syntax.token, setting_.doubles);
        case Kind::name:
            return name(syntax);
        case Kind::prefix:
            return prefix(syntax);
        case Kind::postfix:
            return increment(syntax, true);
        case Kind::chain:
            return chain(syntax);
        case Kind::assignment:
            return assignment(syntax, true);
        case Kind::conditional:
            return conditional(syntax);
        case Kind::member:
            return member(syntax);
        case Kind::subscript:
            return subscript(syntax);
        case Kind::call:
            return function_call(syntax);
        case Kind::cast:
            return cast(syntax);
        case Kind::vector:
            return vector(syntax);
        default:
            break;
    }
    const Syntax& measured = syntax.parts.at(0);
    Type type;
    out_.nested([&] {
        type = measured.is(Kind::type_name) ? type_name(measured) : expression(measured).type;
    });
    return rvalue(number(numeric(Scalar::u64), static_cast<double>(type.bytes())));
}

Operand Checker::name(const Syntax& syntax) {
    const std::string& text = syntax.text();
    if (const Symbol* symbol = find(text)) {
        if (symbol->kind == Symbol::Kind::broken) throw AlreadyReported();
        if (symbol->kind == Symbol::Kind::value) return symbol->operand;
        error_at(syntax.at(), "'{0}' is a function; call it, as in {0}(...)", text);
    }
    if (const Expr known = built_in_constant(text, setting_.doubles)) return rvalue(known);
    if (std::ranges::count(setting_.outside, text, &Outside::name) > 0)
        error_at(syntax.at(), "'{0}' is not declared; did you mean '@{0}'?", text);
    if (find_builtin(text) != nullptr && !find_builtin(text)->internal)
        error_at(syntax.at(), "'{0}' is a function; call it, as in {0}(...)", text);
    std::vector<std::string> known = names_of(Symbol::Kind::value);
    std::ranges::move(built_in_constant_names(), std::back_inserter(known));
    error_at(syntax.at(), "'{}' is not declared{}", text, hint_for(text, known));
}

Operand Checker::chain(const Syntax& syntax) {
    if (syntax.text() == ",") {
        for (const Syntax& each : std::span(syntax.parts).first(syntax.parts.size() - 1))
            discard(each.is(Kind::link) ? each.parts[0] : each);
        return read(expression(syntax.parts.back().parts[0]));
    }
    Operand left = value(syntax.parts[0]);
    for (const Syntax& link : std::span(syntax.parts).subspan(1)) {
        if (left.expr->depth > deepest) left.expr = out_.let("t", left.expr);
        if (link.token->is_any("&& ||") && !left.type.is_vector()) {
            left = logical(left, link);
            continue;
        }
        Operand right;
        sequenced({&left, 1}, [&] { right = value(link.parts[0]); });
        left = operation(link.text(), left, right, link.at());
    }
    return left;
}

Operand Checker::logical(const Operand& left, const Syntax& link) {
    const bool both = link.text() == "&&";
    Operand right;
    Block steps = out_.nested([&] { right = value(link.parts[0]); });
    if (right.type.is_vector()) {
        std::ranges::move(steps, std::back_inserter(out_.block));
        return operation(link.text(), left, right, link.at());
    }
    const Expr first = truth(left, link.at());
    if (steps.empty() && !right.type.is_array() && !right.type.is_pointer())
        return rvalue(
            binary(both ? Op::logical_and : Op::logical_or, first, truth(right, link.at())));
    const Expr result = out_.let("t", first);
    out_.when(both ? result : negation(result), [&] {
        out_.block = std::move(steps);
        out_.assign(result, truth(right, link.at()));
    });
    return rvalue(result);
}

Operand Checker::conditional(const Syntax& syntax) {
    Operand test = value(syntax.parts[0]);
    if (test.type.is_vector()) {
        Operands arms;
        sequenced({&test, 1}, [&] { arms = values(std::span(syntax.parts).subspan(1)); });
        const Type lanes = arms[0].type == arms[1].type && arms[0].type.is_numeric()
                               ? arms[0].type
                               : common_type(arms[0], arms[1], syntax.at());
        const Type type = lanes.with(test.type.count);
        if (test.type.has_reals() || (lanes.is_vector() && lanes != type) ||
            type.bytes() != test.type.bytes()) {
            error_at(syntax.at(), "{} cannot choose between two of {}; the test must be {}",
                     a(test.type), lanes.name(),
                     a(type.with(lanes.is_vector() ? lanes.count : type.count).truth()));
        }
        return rvalue(builtin("select", {convert(type, arms[1].expr), convert(type, arms[0].expr),
                                         convert(type.truth(), test.expr)}));
    }
    Stmt branch{.kind = Stmt::Kind::branch, .value = truth(test, syntax.parts[0].start())};
    Operand yes;
    Operand no;
    branch.body =
        out_.nested([&] { yes = decayed(read(expression(syntax.parts[1])), syntax.at()); });
    branch.other =
        out_.nested([&] { no = decayed(read(expression(syntax.parts[2])), syntax.at()); });
    if (yes.type.is_void() || no.type.is_void()) {
        out_.add(std::move(branch));
        return {};
    }
    const Type type = yes.type.is_numeric() && no.type.is_numeric()
                          ? common_type(yes, no, syntax.at())
                      : no.type.is_pointer() && !yes.type.is_pointer() ? no.type
                                                                       : yes.type;
    const Expr first = converted(yes, type, syntax.parts[1].start(), "the other side");
    const Expr second = converted(no, type, syntax.parts[2].start(), "the other side");
    if (branch.body.empty() && branch.other.empty())
        return {choose(branch.value, first, second), type};
    const Expr result = out_.let("t", zero(type.plain()));
    branch.body.push_back(
        {.kind = Stmt::Kind::assign, .target = result, .value = first, .at = out_.at});
    branch.other.push_back(
        {.kind = Stmt::Kind::assign, .target = result, .value = second, .at = out_.at});
    out_.add(std::move(branch));
    return {result, type};
}

Operand Checker::assignment(const Syntax& syntax, bool wanted) {
    const Deeper deeper(*this, syntax.at());
    Operand right = value(syntax.parts[1]);
    Operand place;
    sequenced({&right, 1}, [&] { place = writable(syntax.parts[0]); });
    if (syntax.text() != "=") {
        const std::string_view symbol =
            std::string_view(syntax.text()).substr(0, syntax.text().size() - 1);
        right = operation(symbol, read(place), right, syntax.at());
    }
    Expr result = converted(right, place.type, syntax.parts[1].start(), "the left side");
    if (wanted) result = out_.let("t", result);
    store(place.expr, result);
    return {result, place.type};
}

Operand Checker::increment(const Syntax& syntax, bool wanted) {
    const Operand place = writable(syntax.parts[0]);
    Operand before = read(place);
    if (wanted && syntax.is(Kind::postfix)) before.expr = out_.let("t", before.expr);
    const Operand one = rvalue(number(place.type.is_vector() ? place.type.lane() : ints(), 1));
    Expr after = converted(operation(syntax.text().substr(1), before, one, syntax.at()), place.type,
                           syntax.at(), "the variable");
    if (wanted && syntax.is(Kind::prefix)) after = out_.let("t", after);
    store(place.expr, after);
    return {syntax.is(Kind::prefix) ? after : before.expr, place.type};
}

Operand Checker::prefix(const Syntax& syntax) {
    const Token& mark = *syntax.token;
    if (mark.is_any("++ --")) return increment(syntax, true);
    if (mark.is("&")) {
        const Operand operand = expression(syntax.parts[0]);
        if (!operand.is_place)
            error_at(mark.at, "only a variable has an address; copy this to one first");
        return address_of(operand, mark.at);
    }
    const Operand operand = value(syntax.parts[0]);
    if (mark.is_any("* ->")) return dereferenced(decayed(operand, mark.at), mark.at);
    if (mark.is("!")) {
        return rvalue(operand.type.is_vector() ? binary(Op::equal, operand.expr, 0)
                                               : negation(truth(operand, mark.at)));
    }
    if (!operand.type.is_numeric() || (mark.is("~") && operand.type.has_reals()))
        error_at(mark.at, "'{}' does not work on {}", mark.text, a(operand.type));
    const Expr wide = convert(promoted(operand.type), operand.expr);
    return rvalue(mark.is("+") ? wide : unary(mark.is("-") ? Op::negate : Op::invert, wide));
}

Operand Checker::cast(const Syntax& syntax) {
    Type type = type_name(syntax.parts[0]);
    const Syntax& inner = syntax.parts[1];
    if (inner.is(Kind::list)) {
        if (type.is_void() || (type.is_record() && !type.record->complete))
            error_at(syntax.at(), "{} has no size here", type.name());
        const Expr made = initial_value(type, inner);
        if (frame_.scopes.empty() || type.is_numeric()) return {made, type};
        return {out_.let("t", made), type, true};
    }
    if (type.is_void()) {
        discard(inner);
        return {};
    }
    const Operand operand = decayed(value(inner), syntax.at());
    puns_ |= type.is_pointer() && type != operand.type && !is_constant(operand.expr);
    if (type.is_pointer() && operand.type.is_pointer()) return {operand.expr, type};
    if (operand.type.is_pointer() && type.is_scalar() && type.has_integers()) {
        // The offset is in the low bits, as it is in an address.
        const Expr number = reinterpret(numeric(Scalar::i64), select(operand.expr, {1, 0}));
        return {convert(type, number), type};
    }
    if (type.is_pointer() && operand.type.is_scalar() && operand.type.has_integers())
        return {select(reinterpret(ints(2), convert(numeric(Scalar::i64), operand.expr)), {1, 0}),
                type};
    return {converted(operand, type, inner.start(), "the cast's type"), type};
}

Operand Checker::vector(const Syntax& syntax) {
    const Type type = type_name(syntax.parts[0]);
    const std::span items = std::span(syntax.parts).subspan(1);
    const Operands pieces = values(items);
    if (pieces.size() == 1)
        return rvalue(converted(pieces[0], type, items[0].start(), "the cast's type"));
    Exprs parts;
    int lanes = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const int count = pieces[i].type.is_vector() ? pieces[i].type.count : 1;
        parts.push_back(converted(pieces[i], type.with(count), items[i].start(), "this part"));
        lanes += count;
    }
    if (lanes != type.count)
        error_at(syntax.at(), "{} takes {} values, or 1 for all, not {}", a(type), type.count,
                 lanes);
    return rvalue(compose(type, std::move(parts)));
}

}  // namespace baton::lang
