// Checks statements, and brings C's loops and switches down to one kind of loop.
#include <algorithm>

#include "compiler/lang/checker.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;
using Jump = Stmt::Kind;

bool has_break(const Syntax& syntax) {
    if (syntax.is(Kind::jump)) return syntax.text() == "break";
    return (syntax.is(Kind::block) || syntax.is(Kind::if_else)) &&
           std::ranges::any_of(syntax.parts, has_break);
}

void append(Block& to, Block more) {
    std::ranges::move(more, std::back_inserter(to));
}

}  // namespace

bool Checker::can_fall_through(const Syntax& syntax) {
    if (syntax.is(Kind::jump)) return syntax.text() != "return";
    if (syntax.is(Kind::if_else))
        return can_fall_through(syntax.parts[1]) || can_fall_through(syntax.parts[2]);
    if (syntax.is(Kind::block)) return std::ranges::all_of(syntax.parts, can_fall_through);
    if (syntax.is(Kind::cases)) {
        // A switch's cases may cover every value, even without a default.
        const Syntax& body = syntax.parts[1];
        const auto last =
            std::ranges::find(body.parts.rbegin(), body.parts.rend(), Kind::label, &Syntax::kind);
        return has_break(body) || std::all_of(body.parts.rbegin(), last, can_fall_through);
    }
    if (!syntax.is(Kind::loop) || has_break(syntax.parts[3])) return true;
    const Syntax& test = syntax.parts[1];
    const bool endless = test.is(Kind::nothing) || test.text() == "true" ||
                         (test.is(Kind::number) && test.text() != "0");
    return !endless && (syntax.text() != "do" || can_fall_through(syntax.parts[3]));
}

void Checker::statements(const Syntax& syntax) {
    for (const Syntax& each : syntax.parts) errors_.attempt([&] { statement(each); });
}

Block Checker::scoped(const Syntax& syntax) {
    return out_.nested([&] { errors_.attempt([&] { statement(syntax); }); });
}

void Checker::statement(const Syntax& syntax) {
    if (syntax.is(Kind::nothing)) return;
    const Deeper deeper(*this, syntax.at());
    out_.at = syntax.at();
    if (syntax.is(Kind::declaration)) return declaration(syntax);
    if (syntax.is(Kind::expression)) return discard(syntax.parts[0]);
    if (syntax.is(Kind::jump)) return jump(syntax);
    if (syntax.is(Kind::label))
        error_at(syntax.at(), "'{}' must stand directly in a switch", syntax.text());
    if (syntax.is(Kind::if_else)) {
        Stmt branch{.kind = Jump::branch, .value = zero(boolean()), .at = syntax.at()};
        errors_.attempt([&] { branch.value = condition(syntax.parts[0]); });
        branch.body = scoped(syntax.parts[1]);
        branch.other = scoped(syntax.parts[2]);
        return out_.add(std::move(branch));
    }
    const std::size_t enclosing = frame_.enclosing.size();
    frame_.scopes.emplace_back();
    errors_.attempt([&] {
        syntax.is(Kind::loop)    ? loop(syntax)
        : syntax.is(Kind::cases) ? cases(syntax)
                                 : statements(syntax);
    });
    frame_.scopes.pop_back();
    frame_.enclosing.resize(enclosing);
}

void Checker::loop(const Syntax& syntax) {
    const std::size_t before = out_.block.size();
    statement(syntax.parts[0]);
    const bool one_counter =
        syntax.parts[0].is(Kind::declaration) && out_.block.size() == before + 1;

    Stmt made{.kind = Jump::loop, .at = syntax.at()};
    const auto piece = [&](const std::function<void()>& work) {
        out_.at = syntax.at();
        return out_.nested([&] { errors_.attempt(work); });
    };
    Block test = piece([&] {
        if (!syntax.parts[1].is(Kind::nothing)) made.value = condition(syntax.parts[1]);
    });
    Block step = piece([&] { discard(syntax.parts[2]); });
    frame_.enclosing.emplace_back();
    made.body = scoped(syntax.parts[3]);
    out_.at = syntax.at();

    const bool tests_last = syntax.text() == "do";
    if (made.value && (tests_last || !test.empty())) {
        append(test, piece([&] {
                   out_.when(negation(std::exchange(made.value, {})),
                             [&] { out_.jump(Jump::leave); });
               }));
    }
    if (tests_last) std::swap(step, test);
    if (std::ranges::all_of(step, [](const Stmt& each) { return each.kind == Jump::assign; })) {
        made.other = std::move(step);
    } else if (!jumps_out(made.body, Jump::next)) {
        append(made.body, std::move(step));
    } else {
        // `continue` must reach a step that no target's `for` can hold, so it opens the next
        // iteration.
        const Expr again = out_.let("again", zero(boolean()));
        Block start = piece([&] {
            out_.when(again, [&] { out_.block = std::move(step); });
            out_.assign(again, number(boolean(), 1));
            append(out_.block, std::move(test));
            if (made.value)
                out_.when(negation(std::exchange(made.value, {})), [&] { out_.jump(Jump::leave); });
        });
        test = std::move(start);
    }
    append(test, std::move(made.body));
    made.body = std::move(test);
    if (one_counter && out_.block.size() == before + 1) out_.block.back().counter = true;
    out_.add(std::move(made));
}

/// The number of the label that the value jumps to, or one past the last.
Expr Checker::arm_for(const Operand& value, const Syntax& body) {
    const Type type = promoted(value.type);
    const Expr chosen = simple(convert(type, value.expr));
    std::map<std::uint64_t, int> arms;
    std::optional<int> otherwise;
    int labels = 0;
    for (const Syntax& label : body.parts) {
        if (!label.is(Kind::label)) continue;
        bool fresh = !otherwise;
        if (label.text() == "default") {
            otherwise = labels;
        } else {
            const auto wanted =
                static_cast<std::uint64_t>(whole_constant(label.parts[0], "a case"));
            const Expr typed = convert(type, constant(numeric(Scalar::i64), {wanted}));
            fresh = arms.emplace(typed->value[0], labels).second;
        }
        if (!fresh) error_at(label.at(), "the switch has this {} already", label.text());
        ++labels;
    }
    Expr arm = out_.let("arm", integer(otherwise.value_or(labels)));
    for (const auto& [bits, number] : arms) {
        out_.when(binary(Op::equal, chosen, constant(type, {bits})),
                  [&, label = number] { out_.assign(arm, integer(label)); });
    }
    return arm;
}

/// A loop of one iteration, which `break` leaves. Each arm runs if the jump was to it or to one
/// above.
void Checker::cases(const Syntax& syntax) {
    const Operand operand = value(syntax.parts[0]);
    if (!operand.type.is_scalar() || operand.type.has_reals())
        error_at(syntax.parts[0].start(), "a switch takes a whole number, not {}", a(operand.type));
    const Expr arm = arm_for(operand, syntax.parts[1]);
    const Expr continued = use(make_variable("continued", boolean()));
    frame_.enclosing.push_back({true, continued});

    Stmt once{.kind = Jump::loop, .at = syntax.at()};
    int labels = 0;
    for (const Syntax& each : syntax.parts[1].parts) {
        if (each.is(Kind::label) || once.body.empty()) {
            labels += each.is(Kind::label) ? 1 : 0;
            once.body.push_back(
                {.kind = Jump::branch, .value = binary(Op::less, arm, labels), .at = each.at()});
        }
        for (Stmt& stmt : each.is(Kind::label) ? Block() : scoped(each)) {
            // Later arms see what this one declares.
            if (stmt.kind == Jump::declare) {
                out_.add({.kind = Jump::declare,
                          .variable = stmt.variable,
                          .value = zero(stmt.variable->type)});
                stmt = {.kind = Jump::assign,
                        .target = use(stmt.variable),
                        .value = stmt.value,
                        .at = stmt.at};
            }
            once.body.back().body.push_back(std::move(stmt));
        }
    }
    frame_.enclosing.pop_back();
    std::erase_if(once.body, [](const Stmt& branch) { return branch.body.empty(); });
    once.body.push_back({.kind = Jump::leave});
    std::set<const Variable*> assigned;
    add_assigned(once, assigned);
    const bool continues = assigned.contains(continued->variable.get());
    if (continues)
        out_.add(
            {.kind = Jump::declare, .variable = continued->variable, .value = zero(boolean())});
    out_.add(std::move(once));
    if (continues) out_.when(continued, [&] { go_on(syntax.at()); });
}

void Checker::go_on(const Location& at) {
    if (std::ranges::all_of(frame_.enclosing, &Enclosing::is_switch))
        error_at(at, "'continue' must stand in a loop");
    const Enclosing& inner = frame_.enclosing.back();
    if (inner.is_switch) out_.assign(inner.continued, number(boolean(), 1));
    out_.jump(inner.is_switch ? Jump::leave : Jump::next);
}

void Checker::jump(const Syntax& syntax) {
    const Syntax& result = syntax.parts[0];
    if (syntax.text() != "return" && !result.is(Kind::nothing))
        error_at(result.start(), "expected ';' after '{}'", syntax.text());
    if (syntax.text() == "continue") return go_on(syntax.at());
    if (syntax.text() == "break") {
        if (frame_.enclosing.empty())
            error_at(syntax.at(), "'break' must stand in a loop or a switch");
        return out_.jump(Jump::leave);
    }
    if (!frame_.result.is_void()) {
        if (result.is(Kind::nothing))
            error_at(syntax.at(), "this must return {}", a(frame_.result));
        return out_.finish(converted(value(result), frame_.result, result.start(), "the result"));
    }
    if (!result.is(Kind::nothing) && !expression(result).type.is_void()) {
        error_at(result.start(),
                 "nothing can be returned here; a pass gives its result with @dst.set(value)");
    }
    out_.finish();
}

}  // namespace baton::lang
