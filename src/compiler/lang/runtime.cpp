#include "compiler/lang/runtime.hpp"

#include <map>
#include <mutex>

#include "compiler/lang/build.hpp"
#include "compiler/lang/check.hpp"
#include "compiler/lang/preprocess.hpp"
#include "core/assert.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

/// The generic types of cl/runtime/builtins.cl.
std::map<std::string, Type> types_for(const Type& generic) {
    const int bytes = bytes_of(generic.scalar);
    return {{"T", generic},
            {"S", generic.lane()},
            {"I", generic.with(Scalar::i32)},
            {"U", generic.with(integer_of(bytes, false))},
            {"M", generic.with(integer_of(bytes, true))}};
}

class File {
public:
    explicit File(const std::string& path)
        : syntax_(
              preprocess(std::make_shared<const Source>(Source{path, std::string(embedded(path))}),
                         {}, {})
                  .code,
              {"T", "S", "I", "U", "M"}) {}

    /// Null if the file has none of that name.
    FunctionPtr find(const std::string& name, const Type& generic) {
        const std::pair key{name, generic.name()};
        if (const auto known = functions_.find(key); known != functions_.end())
            return known->second;
        Setting setting{.doubles = true, .internal = true, .types = types_for(generic)};
        for (const auto& [table, type] : {std::pair{"table", floats()}, {"list", ints()}})
            setting.outside.push_back({.name = table, .members = {{"", type, {{ints()}}}}});
        try {
            FunctionPtr function = check_function(syntax_, setting, name);
            return functions_[key] = std::move(function);
        } catch (const Error& error) {
            bug(error.what());
        }
    }

private:
    SyntaxTree syntax_;
    std::map<std::pair<std::string, std::string>, FunctionPtr> functions_;
};

/// What is checked stays for the life of the process. Checking one function can fold a call of
/// another, so the lock is recursive.
struct Runtime {
    std::recursive_mutex mutex;
    File builtins{"cl/runtime/builtins.cl"};
    File maths{"cl/runtime/maths.cl"};
    File kernels{"cl/runtime/kernels.cl"};
    std::map<std::pair<const Builtin*, std::string>, FunctionPtr> definitions;
};
Runtime& the_runtime() {
    // Never destroyed, because a build may still be running when the process exits.
    static auto* const runtime = new Runtime;
    return *runtime;
}

FunctionPtr find_definition(const Builtin& row, const Type& generic) {
    for (const std::string& family :
         {generic.lane().name(), std::string(generic.has_reals() ? "real" : "integer"),
          std::string("any")}) {
        const std::string name = fmt::format("{}_{}", family, row.name);
        for (File* file : {&the_runtime().builtins, &the_runtime().maths}) {
            if (FunctionPtr found = file->find(name, generic)) return found;
        }
    }
    bug(fmt::format("{} has no definition for {}", row.name, generic.name()));
}

/// `any` and `all` look at the top bit of each lane.
FunctionPtr reduction(std::string_view name, const Type& type) {
    std::vector<std::pair<std::string, Type>> parameters{{"a", type}};
    if (name == "dot") parameters.emplace_back("b", type);
    return build_function(
        fmt::format("{}_{}", name, type.name()), parameters, [&](Builder&, const Exprs& in) {
            Expr total;
            for (int lane = 0; lane < type.count; ++lane) {
                const Expr term = name == "dot" ? part(in[0], lane) * part(in[1], lane)
                                                : convert(promoted(type.lane()), part(in[0], lane));
                total = !total ? term
                               : binary(name == "dot"   ? Op::add
                                        : name == "any" ? Op::bit_or
                                                        : Op::bit_and,
                                        total, term);
            }
            return name == "dot" ? total : convert(ints(), binary(Op::less, total, 0));
        });
}

/// Tests give -1 in a vector, and `select` looks at the top bit there.
FunctionPtr vector_definition(const Builtin& row, const Type& generic) {
    const std::vector<Type> types = row.signatures(generic)[0];
    Exprs like;
    for (std::size_t i = 1; i < types.size(); ++i) like.push_back(zero(types[i]));
    return lane_by_lane(
        fmt::format("{}_{}", row.name, generic.name()), like, generic.count, [&](const Exprs& in) {
            if (row.name == "select") return choose(binary(Op::less, in[2], 0), in[1], in[0]);
            const Expr result = builtin(row.name, in);
            return row.forms[0] == 'B' ? convert(types[0].lane(), unary(Op::negate, result))
                                       : result;
        });
}

}  // namespace

FunctionPtr definition_of(const Builtin& builtin, const Type& generic) {
    const std::lock_guard lock(the_runtime().mutex);
    FunctionPtr& known = the_runtime().definitions[{&builtin, generic.name()}];
    if (!known) {
        known = is_one_of(builtin.name, "dot any all")  ? reduction(builtin.name, generic)
                : generic.is_vector() && !builtin.whole ? vector_definition(builtin, generic)
                                                        : find_definition(builtin, generic);
    }
    return known;
}

FunctionPtr runtime_function(std::string_view name) {
    const std::lock_guard lock(the_runtime().mutex);
    FunctionPtr function = the_runtime().kernels.find(std::string(name), floats());
    if (!function) bug(fmt::format("cl/runtime/kernels.cl has no {}", name));
    return function;
}

Expr runtime(std::string_view name, Exprs operands) {
    return call(runtime_function(name), std::move(operands));
}

}  // namespace baton::lang
