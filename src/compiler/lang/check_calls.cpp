// Checks calls: of the file's own functions, and of built-ins, whose overloads rank as clang's do.
#include <algorithm>
#include <cmath>

#include "compiler/lang/checker.hpp"
#include "compiler/lang/evaluate.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;

/// From 0 for the same type; -1 if there is no conversion.
int distance(const Type& from, const Type& to) {
    if (from == to) return 0;
    if (!from.is_scalar() || !to.is_numeric()) return -1;
    if (to.is_vector()) return 3;
    const bool promotes =
        promoted(from) == to || (from.scalar == Scalar::f32 && to.scalar == Scalar::f64);
    return promotes ? 1 : 2;
}

struct Overload {
    Type generic;
    std::vector<Type> types;  ///< The result, then the parameters.
    std::vector<int> distances;

    [[nodiscard]] bool beats(const Overload& other) const {
        return std::ranges::equal(distances, other.distances, std::less_equal()) &&
               distances != other.distances;
    }
};

bool has_lanes(const Builtin& row, int lanes) {
    if (row.name == "cross") return lanes == 3 || lanes == 4;
    return !row.whole || row.family != Builtin::Family::reals || lanes <= 4;
}

std::vector<Overload> overloads_for(const Builtin& row, const Operands& arguments) {
    int lanes = 1;
    for (const Operand& each : arguments) {
        const Type& type = each.type.is_pointer() ? *each.type.element : each.type;
        if (type.is_vector()) lanes = type.count;
    }
    std::vector<Overload> found;
    for (int i = 0; i <= static_cast<int>(Scalar::f64) && has_lanes(row, lanes); ++i) {
        const Type generic = numeric(static_cast<Scalar>(i), lanes);
        if (!row.takes(generic.scalar)) continue;
        for (std::vector<Type>& types : row.signatures(generic)) {
            if (types.size() != arguments.size() + 1) continue;
            if (std::ranges::count(found, types, &Overload::types) > 0) continue;
            Overload overload{generic, std::move(types), {}};
            for (std::size_t k = 0; k < arguments.size(); ++k)
                overload.distances.push_back(distance(arguments[k].type, overload.types[k + 1]));
            if (std::ranges::count(overload.distances, -1) == 0)
                found.push_back(std::move(overload));
        }
    }
    return found;
}

std::string signature(std::string_view name, const Operands& arguments) {
    std::vector<std::string> types;
    for (const Operand& each : arguments) types.push_back(each.type.name());
    return fmt::format("{}({})", name, join(types, ", "));
}

[[noreturn]] void no_overload(const Builtin& row, const Operands& arguments, const Location& at) {
    const std::string_view name = row.name;
    const auto reals =
        std::ranges::find_if(arguments, [](const Operand& each) { return each.type.has_reals(); });
    const std::size_t count = row.signatures(floats())[0].size() - 1;
    std::string fix;
    if (name == "fract" && arguments.size() == 1) {
        fix = "OpenCL C's fract also takes a pointer for the whole part, so write x - floor(x)";
    } else if (name == "atan" && arguments.size() == 2) {
        fix = "use atan2(y, x)";
    } else if (arguments.size() != count) {
        fix = fmt::format("it takes {} argument{}", count, count == 1 ? "" : "s");
    } else if (name == "abs" && reals != arguments.end()) {
        fix = "abs is for integers, so use fabs";
    } else if (name == "fabs" && reals == arguments.end()) {
        fix = "fabs is for floats, so use abs";
    } else if (reals == arguments.end() && !row.takes(Scalar::i32) && row.takes(Scalar::f32)) {
        fix = "it takes floats, so write 2.0f for 2, and cast or convert an integer";
    } else if (std::ranges::all_of(arguments, &Type::is_scalar, &Operand::type) &&
               has_lanes(row, 1) && row.forms.find_first_of("PQ(") == row.forms.npos &&
               row.takes(arguments[0].type.scalar)) {
        fix = reals != arguments.end() ? "give all of them one type, as by writing 1.0f for 1"
                                       : "give all of them one type, with a cast";
    } else {
        const Type& first = (reals != arguments.end() ? *reals : arguments[0]).type;
        const Scalar scalar = first.is_numeric() && row.takes(first.scalar) ? first.scalar
                              : row.takes(Scalar::f32)                      ? Scalar::f32
                                                                            : Scalar::i32;
        const int lanes = first.is_numeric() && has_lanes(row, first.count) ? first.count : 3;
        Operands like;
        const auto signatures = row.signatures(numeric(scalar, lanes));
        for (const Type& type : signatures[0]) like.push_back({.type = type});
        like.erase(like.begin());
        fix = "there is " + signature(name, like);
    }
    error_at(at, "there is no {}; {}", signature(name, arguments), fix);
}

/// Scalars only.
Expr saturated(const Type& to, const Expr& from) {
    const int digits = 8 * bytes_of(to.scalar) - (is_signed(to.scalar) ? 1 : 0);
    const Expr most = number(to, INFINITY);
    const Expr least = number(to, -INFINITY);
    const Type& type = from->type;
    Expr result = convert(to, from);
    if (type.has_reals()) {
        result = choose(binary(Op::greater, from, convert(type, least)), result, least);
        result =
            choose(binary(Op::less, from, number(type, std::ldexp(1.0, digits))), result, most);
        return choose(convert(boolean(), builtin("isnan", {from})), zero(to), result);
    }
    if (number_in(number(type, -INFINITY)) < number_in(least))
        result = choose(binary(Op::less, from, convert(type, least)), least, result);
    if (number(type, INFINITY)->value[0] > most->value[0])
        result = choose(binary(Op::greater, from, convert(type, most)), most, result);
    return result;
}

/// `options` are what follows the type in a name such as convert_int4_sat_rte.
Expr conversion(const Type& to, std::string_view options, Expr from, const Location& at) {
    const bool saturates = options.starts_with("_sat");
    const std::string_view rounding = options.substr(saturates ? 4 : 0);
    const bool known = rounding.empty() || is_one_of(rounding, "_rte _rtz _rtp _rtn");
    if (!known || (to.has_reals() && (saturates || (!rounding.empty() && rounding != "_rte"))))
        error_at(at, "there is no convert_{}{}", to.name(), options);
    if (from->type.count != to.count) {
        error_at(at, "convert_{} cannot take {}; the number of components stays the same",
                 to.name(), a(from->type));
    }
    if (from->type.has_reals() && !to.has_reals() && is_one_of(rounding, "_rte _rtp _rtn"))
        from = builtin(rounding == "_rte" ? "rint" : rounding == "_rtp" ? "ceil" : "floor", {from});
    if (!saturates) return convert(to, from);
    const FunctionPtr function =
        lane_by_lane("saturated_" + to.name(), {from}, to.count,
                     [&](const Exprs& in) { return saturated(to.lane(), in[0]); });
    return is_constant(from) ? constant(to, evaluate(call(function, {from})))
                             : call(function, {from});
}

}  // namespace

std::optional<Type> Checker::numeric_named(std::string_view name) const {
    const auto generic = setting_.types.find(std::string(name));
    const std::optional<Type> type =
        generic != setting_.types.end() ? generic->second : built_in_type(name, setting_.precision);
    return type && type->is_numeric() && *type != boolean() ? type : std::nullopt;
}

Operand Checker::vector_memory(const std::string& name, int lanes, Operands in,
                               const Location& at) {
    const bool stores = name.starts_with("vstore");
    const std::size_t count = stores ? 3 : 2;
    const Operand pointer = in.size() == count ? decayed(in.back(), at) : Operand{};
    if (!pointer.type.is_pointer() || !pointer.type.element->is_scalar() ||
        !in[count - 2].type.is_scalar()) {
        error_at(at, "there is no {}; it takes {}an index, and a pointer to scalars",
                 signature(name, in), stores ? "a vector, " : "");
    }
    const Type type = pointer.type.element->with(lanes);
    const std::int64_t bytes = type.lane().bytes();
    const Expr vector = stores ? simple(converted(in[0], type, at, "what is stored")) : Expr();
    const Expr start = out_.let("t", advanced(pointer.expr, in[count - 2].expr, lanes * bytes));
    Exprs parts;
    for (int lane = 0; lane < lanes; ++lane) {
        const Operand place =
            dereferenced({advanced(start, integer(lane), bytes), pointer.type}, at);
        if (stores && !place.read_only.empty()) error_at(at, "{}", place.read_only);
        if (stores) store(place.expr, part(vector, lane));
        parts.push_back(place.expr);
    }
    return stores ? Operand{} : rvalue(compose(type, parts));
}

/// The built-ins that have a type or a count in their name.
std::optional<Operand> Checker::family_call(const Syntax& syntax) {
    const std::string& name = syntax.parts[0].text();
    const Location& at = syntax.parts[0].at();
    const std::span arguments = std::span(syntax.parts).subspan(1);
    for (const std::string_view stem : {"vload", "vstore"}) {
        if (name.starts_with(stem) && is_one_of(name.substr(stem.size()), "2 3 4 8 16"))
            return vector_memory(name, std::stoi(name.substr(stem.size())), values(arguments), at);
    }
    const std::vector<std::string_view> pieces = split(name, '_');
    const bool converts = pieces[0] == "convert";
    if (pieces.size() < 2 || (!converts && (pieces[0] != "as" || pieces.size() > 2))) return {};
    const std::optional<Type> to = numeric_named(pieces[1]);
    if (!to) return {};
    const Operands in = values(arguments);
    if (in.size() != 1 || !in[0].type.is_numeric())
        error_at(at, "there is no {}; it takes one scalar or vector", signature(name, in));
    const Expr from = rvalue(in[0].expr).expr;
    if (converts) return rvalue(conversion(*to, name.substr(8 + pieces[1].size()), from, at));
    if (from->type.bytes() != to->bytes()) {
        error_at(at, "{} keeps the bits, and {} has {} bytes, not {}", name, a(from->type),
                 from->type.bytes(), to->bytes());
    }
    return rvalue(reinterpret(*to, from));
}

Operand Checker::builtin_call(const Builtin& row, Operands arguments, const Location& at) {
    for (Operand& each : arguments) each = decayed(std::move(each), at);
    const std::vector<Overload> overloads = overloads_for(row, arguments);
    const auto best = std::ranges::find_if(overloads, [&](const Overload& one) {
        return std::ranges::all_of(
            overloads, [&](const Overload& other) { return &one == &other || one.beats(other); });
    });
    if (best == overloads.end()) no_overload(row, arguments, at);

    const std::vector<Type> first = row.signatures(best->generic)[0];
    Exprs in;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Expr& given = arguments[i].expr;
        in.push_back(first[i + 1].is_pointer()
                         ? given
                         : convert(first[i + 1], convert(best->types[i + 1], given)));
    }
    for (const auto& [name, op] : {std::pair{"isequal", Op::equal},
                                   {"isnotequal", Op::not_equal},
                                   {"isgreater", Op::greater},
                                   {"isgreaterequal", Op::greater_equal},
                                   {"isless", Op::less},
                                   {"islessequal", Op::less_equal}}) {
        if (row.name == name) return rvalue(binary(op, in[0], in[1]));
    }
    if (!first.back().is_pointer()) {
        const Expr result = builtin(row.name, in);
        out_.run(result);
        return result->type.is_void() ? Operand{} : rvalue(result);
    }
    const Operand place = dereferenced(arguments[1], at);
    if (!place.read_only.empty()) error_at(at, "{}", place.read_only);
    const Expr x = out_.let("t", in[0]);
    const std::string_view name = row.name;
    const Expr second = out_.let("t", builtin(name == "fract"    ? "floor"
                                              : name == "modf"   ? "trunc"
                                              : name == "sincos" ? "cos"
                                                                 : "exponent_of",
                                              {x}));
    store(place.expr, second);
    if (name == "frexp") return rvalue(builtin("ldexp", {x, unary(Op::negate, second)}));
    return rvalue(builtin(name == "fract"  ? "above_floor"
                          : name == "modf" ? "beyond_whole"
                                           : "sin",
                          {x}));
}

Operand Checker::user_call(Callable& callable, const Syntax& syntax) {
    const Token& name = *syntax.parts[0].token;
    const std::size_t count = callable.parameters.size();
    if (!callables_allowed_) error_at(name.at, "an option can call only built-in functions");
    if (syntax.parts.size() - 1 != count) {
        error_at(name.at, "'{}' takes {} argument{}, not {}", name.text, count,
                 count == 1 ? "" : "s", syntax.parts.size() - 1);
    }
    std::vector<LayerRef> layers;
    Operands arguments;
    for (std::size_t i = 0; i < count; ++i) {
        const Parameter& parameter = callable.parameters[i];
        const Syntax& given = syntax.parts[i + 1];
        const std::string what = fmt::format("argument {} of '{}'", i + 1, name.text);
        Expr next;
        sequenced(arguments, [&] {
            if (!parameter.is_layer) {
                next = converted(value(given), parameter.type, given.start(), what);
                return;
            }
            const std::optional<LayerRef> layer = layer_in(given);
            if (!layer) error_at(given.start(), "{} is a layer, such as @src", what);
            layers.push_back(*layer);
            if (!is_constant(layer->level)) next = layer->level;
        });
        if (next) arguments.push_back({next, next->type});
    }
    const Instance& instance = instantiate(callable, layers, name.at);
    for (const Access& each : instance.accesses) note(each);
    frame_.instance.uses_level |= instance.uses_level;
    const Type& type = callable.result;
    // After an error the caller is still checked, but never built.
    if (!instance.function)
        return {type.is_void() ? Expr() : use(make_variable("unknown", type.plain())), type};

    Exprs operands;
    for (const Operand& each : arguments) operands.push_back(each.expr);
    const Expr result = call(instance.function, std::move(operands));
    if (!type.is_void()) return {has_effect(*result) ? out_.let("t", result) : result, type};
    // It may do nothing but loop for ever, which is then still an error.
    out_.add({.kind = Stmt::Kind::run, .value = result});
    return {};
}

Operand Checker::function_call(const Syntax& syntax) {
    const Syntax& callee = syntax.parts[0];
    if (!callee.is(Kind::name)) {
        expression(callee);
        error_at(syntax.at(), "this is not a function, so it cannot be called");
    }
    const std::string& name = callee.text();
    const Symbol* symbol = find(name);
    if (symbol != nullptr && symbol->kind == Symbol::Kind::broken) throw AlreadyReported();
    if (symbol != nullptr && symbol->kind == Symbol::Kind::function)
        return user_call(*symbol->callable, syntax);
    // A variable named `length` or `step` leaves the built-in of that name usable.
    const Builtin* row = find_builtin(name);
    if (row != nullptr && (!row->internal || setting_.internal))
        return builtin_call(*row, values(std::span(syntax.parts).subspan(1)), callee.at());
    if (std::optional<Operand> result = family_call(syntax)) return *result;
    if (symbol != nullptr)
        error_at(callee.at(), "'{}' is {}, not a function", name, a(symbol->operand.type));

    std::vector<std::string> known = names_of(Symbol::Kind::function);
    for (const Builtin& each : builtins()) {
        if (!each.internal) known.emplace_back(each.name);
    }
    const std::string error = fmt::format(
        "'{}' is not a built-in of the subset, nor defined here{}", name, hint_for(name, known));
    errors_.add(located_error(callee.at(), error));
    // The call's arguments may have mistakes of the same kind.
    for (const Syntax& argument : std::span(syntax.parts).subspan(1))
        errors_.attempt([&] { expression(argument); });
    throw AlreadyReported();
}

}  // namespace baton::lang
