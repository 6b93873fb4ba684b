// Checks what can be pointed to or assigned: members, components and elements.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

/// Empty if the name selects no components. A float3's `hi` and `odd` reach a fourth one.
std::vector<int> components(std::string_view name, int lanes) {
    std::vector<int> picks;
    if (is_one_of(name, "lo hi even odd")) {
        const int half = (lanes + 1) / 2;
        for (int i = 0; i < half; ++i)
            picks.push_back(name == "lo"   ? i
                            : name == "hi" ? half + i
                                           : 2 * i + (name == "odd" ? 1 : 0));
        return picks;
    }
    const bool numbered = name.starts_with('s') || name.starts_with('S');
    const std::string letters = numbered ? lower_case(name.substr(1)) : std::string(name);
    for (const std::string_view set : {"xyzw", "rgba", "0123456789abcdef"}) {
        if (numbered != (set[0] == '0') || letters.find_first_not_of(set) != std::string::npos)
            continue;
        for (const char letter : letters) picks.push_back(static_cast<int>(set.find(letter)));
        break;
    }
    return picks;
}

Expr load(const Expr& pointer, const Type& type) {
    if (pointer->op == Op::address && pointer->variable->type == type)
        return use(pointer->variable);
    return make({.op = Op::load, .type = type, .operands = {pointer}});
}

/// Part of a struct or an array that a pointer points to is just a pointer further on.
Expr narrowed(const Expr& whole, const Expr& position) {
    const Type& type = whole->type;
    if (type.is_record()) {
        const int member = static_cast<int>(number_in(position));
        if (whole->op != Op::load) return select(whole, {member});
        return load(advanced(whole->operands[0], integer(1), type.offset_of(member)),
                    type.part(member));
    }
    if (whole->op != Op::load || type.is_vector()) return index(whole, position);
    return load(advanced(whole->operands[0], position, type.part(0).bytes()), type.part(0));
}

Expr address(const Expr& place) {
    if (place->op == Op::load) return place->operands[0];
    if (place->op == Op::variable)
        return make({.op = Op::address, .type = ints(2), .variable = place->variable});
    const Expr& whole = place->operands[0];
    if (place->op == Op::index)
        return advanced(address(whole), place->operands[1], place->type.bytes());
    return advanced(address(whole), integer(1), whole->type.offset_of(place->picks[0]));
}

}  // namespace

Expr advanced(const Expr& pointer, const Expr& count, std::int64_t bytes) {
    return pointer +
           compose(ints(2), {integer(0), convert(ints(), count) * static_cast<int>(bytes)});
}

Operand dereferenced(const Operand& pointer, const Location& at) {
    if (!pointer.type.is_pointer())
        error_at(at, "this is {}, not a pointer{}", a(pointer.type),
                 pointer.type.is_record() ? "; use '.'" : "");
    const Type& type = *pointer.type.element;
    if (type.is_void() || (type.is_record() && !type.record->complete) || type.bytes() == 0)
        error_at(at, "{} points to nothing that can be read; cast it first", a(pointer.type));
    return {load(pointer.expr, type.plain()), type, true,
            pointer.type.to_const ? "what this points to is const" : ""};
}

Operand Checker::member(const Syntax& syntax) {
    Operand whole = expression(syntax.parts[0]);
    const std::string& name = syntax.text();
    const Type type = whole.type;
    if (type.is_record()) {
        const std::vector<Record::Member>& members = type.record->members;
        const auto found = std::ranges::find(members, name, &Record::Member::name);
        if (found == members.end()) {
            std::vector<std::string> known;
            std::ranges::transform(members, std::back_inserter(known), &Record::Member::name);
            error_at(syntax.at(), "{} has no member '{}'{}", a(type), name,
                     suggestion(name, known));
        }
        if (found->read_only) whole.read_only = fmt::format("'{}' is const", name);
        return {narrowed(whole.expr, integer(static_cast<int>(found - members.begin()))),
                found->type, whole.is_place, whole.read_only};
    }
    if (!type.is_vector()) {
        error_at(syntax.at(), "{} has no '.{}'{}", a(type), name,
                 type.is_pointer() ? "; use '->' through a pointer" : "");
    }
    std::vector<int> picks = components(name, type.count);
    if (picks.empty() || !is_one_of(std::to_string(picks.size()), "1 2 3 4 8 16")) {
        error_at(syntax.at(),
                 "'{}' is neither a vector component nor a field; {} has xyzw, rgba or s0123", name,
                 a(type));
    }
    // Both lanes are then the same one, and the first of them wins in a store.
    const bool padded = type.count == 3 && is_one_of(name, "hi odd");
    if (padded) picks[1] = picks[0];
    if (std::ranges::max(picks) >= type.count)
        error_at(syntax.at(), "{} has no '.{}'", a(type), name);
    if (!padded && std::set(picks.begin(), picks.end()).size() < picks.size() &&
        whole.read_only.empty())
        whole.read_only =
            fmt::format("'.{}' names a component twice, so it cannot be assigned", name);
    const Expr result = select(whole.expr, picks);
    return {result, result->type, whole.is_place, whole.read_only};
}

Operand Checker::subscript(const Syntax& syntax) {
    Operand whole = expression(syntax.parts[0]);
    if (whole.type.is_pointer()) whole.is_place = false;
    Operand position;
    sequenced({&whole, 1}, [&] { position = value(syntax.parts[1]); });
    if (position.type.is_array() || position.type.is_pointer()) std::swap(whole, position);
    if (!whole.type.is_array() && !whole.type.is_vector() && !whole.type.is_pointer())
        error_at(syntax.at(), "{} cannot be indexed", a(whole.type));
    if (!position.type.is_scalar() || position.type.has_reals()) {
        error_at(syntax.parts[1].start(), "an index is a whole number, not {}{}", a(position.type),
                 position.type.is_scalar() ? "; cast it with (int)" : "");
    }
    if (whole.type.is_pointer())
        return dereferenced(operation("+", whole, position, syntax.at()), syntax.at());
    const Expr place = convert(ints(), position.expr);
    if (whole.type.is_array())
        return {narrowed(whole.expr, place), *whole.type.element, whole.is_place, whole.read_only};
    if (whole.expr->op == Op::select && whole.expr->operands[0]->type.is_vector()) {
        // An index into a swizzle picks one of its picks.
        const std::vector<int>& picks = whole.expr->picks;
        const Expr table = constant(ints(whole.type.count), {picks.begin(), picks.end()});
        return {index(whole.expr->operands[0], index(table, place)), whole.type.lane(),
                whole.is_place, whole.read_only};
    }
    return {index(whole.expr, place), whole.type.lane(), whole.is_place, whole.read_only};
}

Operand Checker::writable(const Syntax& syntax) {
    Operand place = expression(syntax);
    if (!place.read_only.empty()) error_at(syntax.start(), "{}", place.read_only);
    if (!place.is_place)
        error_at(syntax.start(), "this is not a variable, so it cannot be assigned");
    return place;
}

void Checker::store(const Expr& place, const Expr& value) {
    if (place->op == Op::select && place->picks.size() == 2 && place->picks[0] == place->picks[1])
        return store(select(place, {0}), part(value, 0));
    const Node* root = root_of(place);
    // A cast can take the const away, but there is nothing there to write.
    if (root->variable && root->variable->value) return;
    if (root->op != Op::load || root == &*place) return out_.assign(place, value);
    // Components of a vector that a pointer points to: read it, change it, and write it back.
    Exprs operands = place->operands;
    const Expr whole = operands[0];
    operands[0] = out_.let("t", whole);
    out_.assign(rebuilt(place, operands), value);
    store(whole, operands[0]);
}

Operand Checker::address_of(const Operand& operand, const Location& at) {
    const Expr& place = operand.expr;
    if (place->op == Op::select && place->picks.size() > 1)
        error_at(at, "a swizzle has no address; copy it to a variable first");
    return {address(operand.is_place ? place : out_.let("t", place)),
            pointer_to(operand.type, !operand.read_only.empty())};
}

Operand Checker::decayed(Operand operand, const Location& at) {
    if (!operand.type.is_array()) return operand;
    Operand pointer = address_of(operand, at);
    pointer.type.element = operand.type.element;
    return pointer;
}

}  // namespace baton::lang
