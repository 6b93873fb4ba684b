// Checks types, variables and their initial values.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;

constexpr std::string_view constant_words = "const constant __constant";

/// From words such as "unsigned", "short" and "int".
Type integer_type(const std::vector<std::string>& words, const Location& at) {
    const auto has = [&](const char* word) { return std::ranges::count(words, word); };
    if (has("long") > 1) error_at(at, "{}", outside_the_subset("long long"));
    if (has("char") + has("short") + has("long") > 1 || has("signed") + has("unsigned") > 1 ||
        has("char") + has("int") > 1)
        error_at(at, "'{}' is not a type", join(words, " "));
    const int bytes = has("char") > 0 ? 1 : has("short") > 0 ? 2 : has("long") > 0 ? 8 : 4;
    return numeric(integer_of(bytes, has("unsigned") == 0));
}

void require_size(const Type& type, const Location& at) {
    if (type.is_void() || (type.is_record() && !type.record->complete))
        error_at(at, "{} has no size here", type.name());
    if (type.is_array() && type.count == 0) error_at(at, "this array needs a size");
}

void check_limits(const Type& type, std::int64_t bytes, const Location& at) {
    if (bytes > limits::object_bytes)
        error_at(at, "this is too large; the limit is {} KiB", limits::object_bytes >> 10);
    if (depth_of(type) > 32) error_at(at, "this type is nested more than 32 deep");
}

}  // namespace

/// The items of a list in braces. Inner braces may be left out, so a part takes as many as it
/// needs.
struct Checker::Cursor {
    std::span<const Syntax> items;
    std::optional<Operand> checked{};  ///< The first of them, once it has been looked at.

    void advance() {
        items = items.subspan(1);
        checked.reset();
    }
};

Checker::Specified Checker::named_type(const Syntax& word) {
    if (const Symbol* symbol = find(word.text())) {
        if (symbol->kind == Symbol::Kind::broken) throw AlreadyReported();
        if (symbol->kind != Symbol::Kind::type)
            error_at(word.at(), "'{}' is not a type", word.text());
        return {symbol->operand.type, !symbol->operand.read_only.empty()};
    }
    if (const std::optional<Type> type = built_in_type(word.text(), setting_.precision))
        return {*type};
    if (find("struct " + word.text()) != nullptr)
        error_at(word.at(), "'{0}' is not a type by itself; write 'struct {0}'", word.text());
    if (word.text() == "layer") error_at(word.at(), "only a function's parameter can be a layer");
    std::vector<std::string> known = names_of(Symbol::Kind::type);
    for (const char* stem : {"float", "int", "uint", "double"}) {
        for (const char* lanes : {"", "2", "3", "4"}) known.push_back(std::string(stem) + lanes);
    }
    error_at(word.at(), "'{}' is not a type{}", word.text(), hint_for(word.text(), known));
}

Checker::Specified Checker::specifiers(const Syntax& syntax) {
    Specified result;
    std::vector<std::string> integer_words;
    int types = 0;
    for (const Syntax& word : syntax.parts) {
        const Token& token = *word.token;
        result.read_only |= token.is_any(constant_words);
        result.is_typedef |= token.is("typedef");
        result.is_static |= token.is("static");
        result.is_volatile |= token.is("volatile");
        if (token.is_any("signed unsigned char short int long")) {
            integer_words.push_back(token.text);
        } else if (word.is(Kind::record)) {
            result.type = record(word);
            ++types;
        } else if (word.is(Kind::enumeration)) {
            enumeration(word);
            result.type = ints();
            ++types;
        } else if (!token.is_any(constant_words) &&
                   !token.is_any("typedef static inline global __global private __private restrict "
                                 "volatile")) {
            const Specified named = named_type(word);
            result.type = named.type;
            result.read_only |= named.read_only;
            ++types;
        }
    }
    if (types + (integer_words.empty() ? 0 : 1) != 1) error_at(syntax.at(), "this names two types");
    if (!integer_words.empty()) result.type = integer_type(integer_words, syntax.at());
    return result;
}

Type Checker::record(const Syntax& syntax) {
    const Syntax& body = syntax.parts[1];
    const bool defines = !body.is(Kind::nothing);
    const std::string tag =
        syntax.parts[0].is(Kind::nothing) ? "" : "struct " + syntax.parts[0].text();
    Scope& scope = frame_.scopes.empty() ? globals_ : frame_.scopes.back();
    const Symbol* known = tag.empty() || (defines && !scope.contains(tag)) ? nullptr : find(tag);
    Type type{.kind = Type::Kind::record};
    if (known != nullptr) {
        type = known->operand.type;
    } else {
        type.record = records_.emplace_back(std::make_shared<Record>(Record{tag}));
        if (!tag.empty()) scope[tag] = {Symbol::Kind::type, {.type = type}};
    }
    if (!defines) return type;
    Record& made = *type.record;
    if (made.complete || !made.members.empty()) error_at(syntax.at(), "'{}' is defined twice", tag);
    std::set<std::string> names;
    for (const Syntax& line : body.parts) {
        const Specified specified = specifiers(line.parts[0]);
        for (const Syntax& declarator : std::span(line.parts).subspan(1)) {
            if (!declarator.parts[0].is(Kind::nothing))
                error_at(declarator.at(),
                         "a member has no value of its own; give it with the variable");
            const Specified found = derive(specified, declarator);
            require_size(found.type, declarator.at());
            if (!names.insert(declarator.text()).second)
                error_at(declarator.at(), "there are two members named '{}'", declarator.text());
            made.add({.name = declarator.text(), .type = found.type, .read_only = found.read_only});
            check_limits(type, made.bytes, declarator.at());
        }
    }
    if (made.members.empty()) error_at(syntax.at(), "a struct needs a member");
    made.complete = true;
    return type;
}

void Checker::enumeration(const Syntax& syntax) {
    std::int64_t next = 0;
    for (const Syntax& item : syntax.parts[1].parts) {
        if (!item.parts[0].is(Kind::nothing))
            next = whole_constant(item.parts[0], "an enum's value");
        if (next < INT32_MIN || next > UINT32_MAX)
            error_at(item.at(), "this does not fit in 32 bits");
        const Type type = next > INT32_MAX ? uints() : ints();
        bind(*item.token, {Symbol::Kind::value, rvalue(number(type, static_cast<double>(next++)))});
    }
}

Checker::Specified Checker::derive(Specified specified, const Syntax& declarator,
                                   std::size_t skip) {
    for (const Syntax& step :
         std::span(declarator.parts).subspan(1, declarator.parts.size() - 1 - skip)) {
        if (step.is(Kind::parameters))
            error_at(step.at(), "a function cannot be pointed to, nor be part of something");
        std::int64_t bytes = 0;
        if (step.is(Kind::pointer)) {
            specified.type = pointer_to(specified.type, specified.read_only);
            specified.read_only = std::ranges::any_of(
                step.parts, [](const Syntax& word) { return word.token->is_any(constant_words); });
        } else {
            require_size(specified.type, step.at());
            const bool sized = !step.parts[0].is(Kind::nothing);
            const std::int64_t count =
                sized ? std::min(whole_constant(step.parts[0], "an array's size"),
                                 limits::object_bytes + 1)
                      : 0;
            if (sized && count < 1) error_at(step.at(), "an array has at least one element");
            bytes = count * specified.type.bytes();
            specified.type = array_of(specified.type, static_cast<int>(count));
        }
        check_limits(specified.type, bytes, step.at());
    }
    return specified;
}

Type Checker::type_name(const Syntax& syntax) {
    if (syntax.parts[1].token != nullptr)
        error_at(syntax.parts[1].at(), "expected ')' after the type");
    return derive(specifiers(syntax.parts[0]), syntax.parts[1]).type;
}

std::int64_t Checker::whole_constant(const Syntax& syntax, std::string_view what) {
    Operand operand;
    out_.nested([&] { operand = value(syntax); });
    if (!operand.type.is_scalar() || operand.type.has_reals())
        error_at(syntax.start(), "{} is a whole number, not {}", what, a(operand.type));
    if (!is_constant(operand.expr)) error_at(syntax.start(), "{} must be a constant", what);
    return static_cast<std::int64_t>(std::min(number_in(operand.expr), 0x1p62));
}

void Checker::declaration(const Syntax& syntax) {
    const std::span declarators = std::span(syntax.parts).subspan(1);
    // Taken at once, so that later uses of a name whose declaration is wrong say nothing more.
    const auto reserve = [&] {
        for (const Syntax& each : declarators)
            (frame_.scopes.empty() ? globals_ : frame_.scopes.back()).try_emplace(each.text());
    };
    const bool passed = errors_.attempt([&] {
        const Specified specified = specifiers(syntax.parts[0]);
        for (const Syntax& each : declarators) {
            if (specified.is_typedef) {
                const Specified found = derive(specified, each);
                if (found.type.is_record() && found.type.record->name.empty())
                    found.type.record->name = each.text();
                bind(*each.token,
                     {Symbol::Kind::type,
                      {.type = found.type, .read_only = found.read_only ? "const" : ""}});
            } else if (each.parts.back().is(Kind::parameters)) {
                declare_function(each, specified, nullptr);
            } else {
                variable(each, derive(specified, each));
            }
        }
    });
    if (!passed) reserve();
}

void Checker::variable(const Syntax& declarator, Specified specified) {
    const Token& name = *declarator.token;
    const Syntax& initial = declarator.parts[0];
    const bool global = frame_.scopes.empty();
    Type& type = specified.type;
    if (global && !specified.read_only && !(type.is_pointer() && type.to_const))
        error_at(name.at, "a variable outside a function must be 'constant'");
    if (!global && specified.is_static && !specified.read_only)
        error_at(name.at,
                 "a local variable cannot be static; a 'state' layer lasts between frames");
    if (global && initial.is(Kind::nothing)) error_at(name.at, "a constant needs a value");
    if (initial.is(Kind::nothing) || !type.is_array()) require_size(type, name.at);

    Expr start;
    const std::size_t before = out_.block.size();
    if (!initial.is(Kind::nothing) &&
        !errors_.attempt([&] { start = initial_value(type, initial); }))
        require_size(type, name.at);
    if (!start) start = zero(type.plain());
    Symbol symbol{Symbol::Kind::value, {.type = type, .is_place = true}};
    if (specified.read_only || global)
        symbol.operand.read_only = fmt::format("'{}' is const", name.text);

    if ((specified.read_only || global) && is_constant(start)) {
        symbol.operand.expr = use(std::make_shared<const Variable>(
            Variable{name.text, type.plain(), Variable::Storage::constant, start}));
    } else if (global) {
        // What is made of addresses has no value until the kernel runs, so it stands for itself.
        bool fixed = out_.block.size() == before;
        visit(start,
              [&](const Expr& each) { fixed &= each->op != Op::access && each->op != Op::call; });
        if (!fixed)
            error_at(initial.start(), "outside a function, a value must be made of constants");
        symbol.operand = {start, type};
    } else {
        all_bytes_ += type.bytes() - std::exchange(variable_bytes_[&name], type.bytes());
        if (type.bytes() > 128 && all_bytes_ > limits::local_bytes) {
            error_at(name.at, "with this, the variables take more than {} KiB; use a layer",
                     limits::local_bytes >> 10);
        }
        if (type.bytes() <= 128) all_bytes_ -= std::exchange(variable_bytes_[&name], 0);
        const auto local = std::make_shared<const Variable>(
            Variable{.name = name.text,
                     .type = start->type,
                     .is_volatile = specified.is_volatile && type.has_reals()});
        out_.add({.kind = Stmt::Kind::declare, .variable = local, .value = start, .at = out_.at});
        symbol.operand.expr = use(local);
    }
    bind(name, std::move(symbol));
}

Expr Checker::initial_value(Type& type, const Syntax& syntax) {
    const Deeper deeper(*this, syntax.at());
    if (!syntax.is(Kind::list)) {
        const Operand operand = value(syntax);
        if (type.is_array() && operand.type != type)
            error_at(syntax.start(), "an array's values stand in braces");
        return converted(operand, type, syntax.start(), "the variable");
    }
    Cursor items{syntax.parts};
    Expr result = type.is_scalar() || type.is_pointer() ? initial_part(type, items)
                                                        : initial_parts(type, items);
    // C lets an array or a struct drop what is too much.
    if (!items.items.empty() && type.is_vector())
        error_at(items.items[0].start(), "these are too many values for {}", a(type));
    if (type.is_array() && type.count == 0) error_at(syntax.at(), "this array needs a size");
    return result;
}

Expr Checker::initial_parts(Type& type, Cursor& items) {
    const bool open = type.is_array() && type.count == 0;
    Operands parts;
    int filled = 0;
    while (!items.items.empty() && (open || filled < type.parts())) {
        Expr next;
        sequenced(parts, [&] {
            if (!type.is_vector()) {
                next = initial_part(
                    type.is_record() ? type.record->members[filled].type : *type.element, items);
                return;
            }
            const Syntax& item = items.items[0];
            const Operand piece = value(item);
            next = converted(piece, type.with(piece.type.is_vector() ? piece.type.count : 1),
                             item.start(), "this part");
            if (filled + next->type.count > type.count)
                error_at(item.start(), "these are too many values for {}", a(type));
            items.advance();
        });
        filled += type.is_vector() ? next->type.count : 1;
        parts.push_back({next, next->type});
    }
    if (open) {
        type.count = filled;
        if (filled == 0) return {};
        check_limits(type, type.bytes(), out_.at);
    }
    Exprs all;
    for (const Operand& each : parts) all.push_back(each.expr);
    for (Expr blank; filled < type.parts(); ++filled) {
        if (!blank || type.is_record()) blank = zero(type.part(filled));
        all.push_back(blank);
    }
    return compose(type.plain(), std::move(all));
}

Expr Checker::initial_part(const Type& type, Cursor& items) {
    if (items.items.empty()) return zero(type.plain());
    const Syntax& item = items.items[0];
    Type own = type;
    Expr result;
    if (item.is(Kind::list)) {
        result = initial_value(own, item);
    } else {
        if (!items.checked) items.checked = value(item);
        if ((type.is_array() || type.is_record()) && items.checked->type != type)
            return initial_parts(own, items);
        result = converted(*items.checked, type, item.start(), "this part");
    }
    items.advance();
    return result;
}

}  // namespace baton::lang
