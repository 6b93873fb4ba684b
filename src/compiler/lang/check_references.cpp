// Checks `@name`, its members, and layers as values.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;

const Outside::Member* member_of(const Outside& outside, std::string_view name) {
    const auto found = std::ranges::find(outside.members, name, &Outside::Member::name);
    return found == outside.members.end() ? nullptr : &*found;
}

std::vector<std::string> member_names(const Outside& outside) {
    std::vector<std::string> names;
    for (const Outside::Member& member : outside.members) {
        if (!member.name.empty() && member.refusal.empty()) names.push_back(member.name);
    }
    return names;
}

bool is_level_call(const Syntax& syntax) {
    return syntax.is(Kind::call) && syntax.parts[0].is(Kind::member) &&
           syntax.parts[0].text() == "level";
}

}  // namespace

void Checker::note(const Access& access) {
    std::vector<Access>& known = frame_.instance.accesses;
    const auto same = [&](const Access& each) {
        return each.binding == access.binding && each.member == access.member;
    };
    if (std::ranges::none_of(known, same)) known.push_back(access);
}

const Outside& Checker::outside_named(const Syntax& reference) const {
    const std::string& name = reference.parts[0].text();
    const auto found = std::ranges::find(setting_.outside, name, &Outside::name);
    if (found != setting_.outside.end()) return *found;
    if (is_one_of(name, "KERNEL WRITEBACK"))
        error_at(reference.at(), "@{} cannot stand inside another pass", name);
    std::vector<std::string> known{"@KERNEL", "@WRITEBACK"};
    for (const Outside& each : setting_.outside) known.push_back("@" + each.name);
    const std::string near = nearest("@" + name, known);
    error_at(reference.at(), "'@{}' is not bound; {}", name,
             near.empty() ? "add a #bind line for it" : "did you mean '" + near + "'?");
}

/// In a block that runs for each level, a pyramid's name means the level in hand.
std::optional<LayerRef> Checker::layer_in(const Syntax& syntax) {
    if (syntax.is(Kind::name) || syntax.is(Kind::reference)) {
        const Symbol* symbol = find(syntax.is(Kind::name) ? syntax.text() : syntax.parts[0].text());
        if (symbol != nullptr && symbol->kind == Symbol::Kind::layer) return symbol->layer;
        if (syntax.is(Kind::name) || syntax.parts[0].text() == "Level") return std::nullopt;
        const Outside& outside = outside_named(syntax);
        if (outside.levels.empty()) return std::nullopt;
        const bool pyramid = outside.levels.size() > 1;
        frame_.instance.uses_level |= pyramid;
        return LayerRef{&outside, integer(pyramid ? level_.value_or(0) : 0)};
    }
    if (!is_level_call(syntax)) return std::nullopt;
    std::optional<LayerRef> layer = layer_in(syntax.parts[0].parts[0]);
    if (!layer) return std::nullopt;
    if (syntax.parts.size() != 2) error_at(syntax.at(), "'level' takes one whole number");
    const Syntax& given = syntax.parts[1];
    layer->level = simple(converted(value(given), ints(), given.start(), "a level"));
    return layer;
}

/// A level that is not a constant is clamped, and chosen when the kernel runs.
Expr Checker::at_level(const LayerRef& target, const Outside::Member& member, const Exprs& operands,
                       const Location& at) {
    const Outside& outside = *target.outside;
    const auto node_for = [&](int binding) {
        std::string name = member.name;
        if (binding < 0) name = outside.name + (name.empty() ? "" : "." + name);
        note({binding, name, at});
        return make({.op = Op::access,
                     .type = member.type,
                     .operands = operands,
                     .picks = {binding},
                     .member = name});
    };
    if (outside.levels.empty()) return node_for(outside.binding);
    const int last = static_cast<int>(outside.levels.size()) - 1;
    if (is_constant(target.level)) {
        const auto level = static_cast<int>(number_in(target.level));
        if (level < 0 || level > last)
            error_at(at, "'@{}' has no level {}; its last is {}", outside.name, level, last);
        return node_for(outside.levels[level]);
    }
    if (member.type.is_void()) error_at(at, "the level that is written must be a constant");
    Expr result = node_for(outside.levels[last]);
    for (int level = last - 1; level >= 0; --level)
        result = choose(binary(Op::less_equal, target.level, level),
                        node_for(outside.levels[level]), result);
    return result;
}

Operand Checker::access(const LayerRef& target, const Outside::Member& member,
                        std::span<const Syntax> arguments, const Syntax& syntax) {
    const Outside& outside = *target.outside;
    const Location& at = syntax.start();
    const std::string written = "@" + outside.name + (member.name.empty() ? "" : "." + member.name);
    if (!member.refusal.empty()) error_at(at, "{}", member.refusal);
    if (member.parameters && !syntax.is(Kind::call))
        error_at(at, "'{0}' is called, as in {0}(...)", written);
    if (!member.parameters && syntax.is(Kind::call))
        error_at(at, "'{}' is a value and cannot be called", written);
    if (member.constant) return {integer(*member.constant), ints(), false, outside.assigned};

    std::vector<Type> types = member.parameters.value_or(std::vector<Type>());
    const bool between_levels =
        outside.levels.size() > 1 && arguments.size() == 2 && member.name.ends_with("eSample");
    if (between_levels) types.push_back(floats());
    if (arguments.size() != types.size()) {
        std::vector<std::string> names;
        std::ranges::transform(types, std::back_inserter(names), &Type::name);
        error_at(at, "'{}' takes ({}), not {} argument{}", written, join(names, ", "),
                 arguments.size(), arguments.size() == 1 ? "" : "s");
    }
    // A write counts from its name on, so `@dst.set(@dst)` reads what it has begun to write.
    if (member.type.is_void()) at_level(target, member, {}, at);
    const Operands given = values(arguments);
    Exprs operands;
    for (std::size_t i = 0; i < given.size(); ++i) {
        operands.push_back(converted(given[i], types[i], arguments[i].start(),
                                     fmt::format("what '{}' takes", written)));
        if (between_levels || (target.level && !is_constant(target.level)))
            operands[i] = simple(operands[i]);
    }
    if (between_levels) {
        const Expr last = number(floats(), static_cast<double>(outside.levels.size()) - 1);
        const Expr level = out_.let("level", builtin("clamp", {operands[1], zero(floats()), last}));
        const Expr finer = out_.let("finer", convert(ints(), level));
        return rvalue(builtin("mix", {at_level({&outside, finer}, member, {operands[0]}, at),
                                      at_level({&outside, finer + 1}, member, {operands[0]}, at),
                                      convert(member.type, level - convert(floats(), finer))}));
    }
    const Expr result = at_level(target, member, operands, at);
    if (!member.type.is_void()) return {result, member.type, false, outside.assigned};
    out_.run(result);
    return {};
}

std::optional<Operand> Checker::reference(const Syntax& syntax) {
    const bool called = syntax.is(Kind::call) && !is_level_call(syntax);
    const Syntax& head = called ? syntax.parts[0] : syntax;
    const Syntax& base = head.is(Kind::member) ? head.parts[0] : head;
    if (base.is(Kind::reference) && base.parts[0].text() == "Level" &&
        std::ranges::count(setting_.outside, "Level", &Outside::name) == 0) {
        if (&base != &syntax) return std::nullopt;
        frame_.instance.uses_level = true;
        return rvalue(integer(level_.value_or(0)));
    }
    const bool is_swizzle = head.is(Kind::member) && !called &&
                            !is_one_of(head.text(), "xres yres res bound levels coverage");
    if (is_swizzle && is_level_call(base)) return std::nullopt;
    std::optional<LayerRef> target = layer_in(base);
    if (!target && base.is(Kind::reference)) target = LayerRef{&outside_named(base)};
    if (!target) return std::nullopt;

    const Outside& outside = *target->outside;
    const std::span arguments = std::span(syntax.parts).subspan(called ? 1 : syntax.parts.size());
    const Outside::Member* whole = member_of(outside, "");
    const Outside::Member* named = head.is(Kind::member) ? member_of(outside, head.text()) : whole;
    if (named != nullptr) {
        // `@x.level(n)` is a call to the parser, and a value here.
        const Syntax value{Kind::name, base.token};
        return access(*target, *named, arguments,
                      called || !syntax.is(Kind::call) ? syntax : value);
    }
    if (!head.is(Kind::member)) {
        error_at(base.at(), "'@{}' has many values; use one of: {}", outside.name,
                 join(member_names(outside), ", "));
    }
    if (!called && whole != nullptr && whole->type.is_vector() && !whole->parameters)
        return std::nullopt;
    if (head.text() == "set") error_at(head.at(), "'@{}' is read-only", outside.name);
    error_at(head.at(), "'@{}' has no '{}'{}", outside.name, head.text(),
             suggestion(head.text(), member_names(outside)));
}

}  // namespace baton::lang
