// Builds the kernels of a chain of deformers.
#include <algorithm>

#include "compiler/lang/builtins.hpp"
#include "compiler/plan/attributes.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

using namespace lang;
using effect::Binding;
using Role = Resource::Role;

class PointKernel {
public:
    PointKernel(const PointRequest& request, const PointProgram& program, Assembly& assembly)
        : request_(request),
          program_(program),
          assembly_(assembly),
          count_(assembly.input({HostValue::Kind::width}, "points")) {}

    void build(const PointGroup& group) {
        Kernel kernel{.items = std::min(256, request_.target.max_items)};
        kernel.block = {kernel.items, 1};
        out_.assign(point_, builtin("group_x", {}) * kernel.items + builtin("item_number", {}));
        out_.when(binary(Op::greater_equal, point_, count_), [&] { out_.finish(); });
        Location at;
        for (const Operation& operation : group) {
            if (operation.kind == Operation::Kind::block) {
                kernel.stages.push_back(program_.units[operation.step].stage_name(operation.block));
                run_block(program_.units[operation.step], operation.block);
                at = program_.units[operation.step].block(operation.block).at;
            } else if (operation.kind == Operation::Kind::reset) {
                for (const auto& [name, use] : operation.uses) reset(name);
            } else {
                publish();
            }
        }
        assembly_.add_kernel(std::move(kernel), 3, std::move(out_.block), at);
    }

private:
    /// The attribute's type in memory, where floats are fpreal.
    [[nodiscard]] Type stored(const std::string& name) const {
        const effect::Type& type = program_.attributes.at(name).type;
        return type.is_integer()
                   ? type.in_code()
                   : numeric(request_.precision == 64 ? Scalar::f64 : Scalar::f32, type.components);
    }

    Expr memory(const std::string& name, bool rest = false) {
        const Type type = stored(name);
        return assembly_.memory(
            {.role = program_.attributes.at(name).written && !rest ? Role::working : Role::rest,
             .name = name,
             .element_bytes = static_cast<std::size_t>(type.lane().bytes() * type.count)},
            type.lane());
    }

    Expr get(const std::string& name, const Expr& point, bool rest = false) {
        const Type type = stored(name);
        Exprs lanes;
        for (int c = 0; c < type.count; ++c)
            lanes.push_back(index(memory(name, rest), point * type.count + c));
        return compose(type, lanes);
    }

    /// All is read before any is written, so that the loads are in flight together.
    static void put(Builder& out, const Expr& buffer, const Expr& point, const Expr& value) {
        const Expr whole =
            out.let("value", convert(value->type.with(buffer->type.part(0).scalar), value));
        for (int c = 0; c < whole->type.count; ++c)
            out.assign(index(buffer, point * whole->type.count + c), part(whole, c));
    }

    void reset(const std::string& name) {
        const PointAttribute& attribute = program_.attributes.at(name);
        Exprs initial;
        for (const double each : attribute.initial)
            initial.push_back(number(stored(name).lane(), each));
        const Expr restart =
            convert(boolean(), assembly_.input({HostValue::Kind::restart}, "restart"));
        out_.when(attribute.state ? restart : number(boolean(), 1), [&] {
            put(out_, memory(name), point_,
                attribute.in_mesh ? get(name, point_, true) : compose(stored(name), initial));
        });
    }

    void publish() {
        const Expr vertices = assembly_.memory(
            {.role = Role::vertices, .name = "vertices", .element_bytes = 36}, floats());
        int plane = 0;
        for (const std::string name : {"P", "N", "Cd"}) {
            const auto found = program_.attributes.find(name);
            const bool there =
                found != program_.attributes.end() && found->second.type.components == 3;
            put(out_, vertices, count_ * plane++ + point_,
                there ? get(name, point_) : number(floats(3), name == "Cd" ? 1 : 0));
        }
    }

    Expr list(const Binding& binding, const std::string& member, Exprs in) {
        if (!member.ends_with("At")) in.insert(in.begin(), point_);
        in.insert(in.begin(), count_);
        return call(assembly_.on_table(member.starts_with("entries") ? "entries" : "entry",
                                       memory(binding.source)),
                    in);
    }

    /// One of the attribute's packed numbers.
    Expr one_number(const std::string& name, const Node& access, const Exprs& in, Builder& out) {
        const Expr place = index(memory(name), in[0]);
        const Expr exists = is_within(in[0], count_ * stored(name).count);
        if (!access.type.is_void())
            return choose(exists, convert(access.type, place), zero(access.type));
        out.when(exists, [&] {
            if (access.member != "addAt") return out.assign(place, convert(place->type, in[1]));
            out.run(make({.op = Op::builtin,
                          .operands = {place, in[1]},
                          .builtin = find_builtin("atomic_add")}));
        });
        return {};
    }

    Expr attribute(const Unit& unit, const Node& access, const Exprs& in, Builder& out) {
        const int index = access.picks[0];
        const Binding& binding = unit.binding(index);
        const std::string& member = access.member;
        const std::string& name = binding.source;
        if (unit.absent.contains(index)) {
            if (access.type.is_void()) return {};
            if (member == "numberAt") return zero(access.type);
            return member == "len" || binding.type.array ? integer(0)
                                                         : assembly_.value(unit, index);
        }
        if (member == "len") return count_;
        if (binding.type.array) return list(binding, member, in);
        if (member.empty()) return convert(access.type, get(name, point_));
        if (member == "addAt" || member.ends_with("umberAt"))
            return one_number(name, access, in, out);
        const Type type = binding.type.in_code(unit.precision);
        FunctionPtr& accessor = accessors_[{unit.step, index, member == "getAt"}];
        if (member == "getAt") {
            if (!accessor) {
                accessor = build_function(
                    binding.name + "_at", {{"point", ints()}}, [&](Builder&, const Exprs& given) {
                        return choose(is_within(given[0], count_),
                                      convert(type, get(name, given[0])), zero(type));
                    });
            }
            return call(accessor, in);
        }
        if (!accessor) {
            accessor = build_function("set_" + binding.name, {{"point", ints()}, {"to", type}},
                                      [&](Builder& code, const Exprs& given) {
                                          code.when(is_within(given[0], count_), [&] {
                                              put(code, memory(name), given[0], given[1]);
                                          });
                                          return Expr();
                                      });
        }
        out.run(call(accessor, {member == "set" ? point_ : in[0], in.back()}));
        return {};
    }

    passes::Range range_of(const Unit& unit, const Node& access) {
        const std::string& member = access.member;
        if (member.starts_with("entries")) return {{0, static_cast<double>(request_.most_entries)}};
        const bool counts =
            access.picks[0] < 0 ? member == "elemnum" || member == "Iteration" : member == "len";
        return counts ? passes::Range{{0, limits::mesh_points}}
                      : assembly_.common_range(unit, access);
    }

    void run_block(const Unit& unit, int block) {
        // A loop over a point's list is never cut short, however long the mesh makes that.
        const int iterations = std::max<int>(limits::loop_iterations, request_.most_entries);
        const FunctionPtr guarded =
            assembly_
                .guarded(
                    unit.block(block).function,
                    [&](const Node& access) { return range_of(unit, access); }, iterations)
                .first;
        const FunctionPtr bound =
            bind_accesses(guarded, [&](const Node& access, const Exprs& in, Builder& out) {
                if (Expr known = assembly_.common(unit, access, in)) return known;
                if (access.picks[0] >= 0) return attribute(unit, access, in, out);
                return access.member == "elemnum"
                           ? point_
                           : assembly_.input({HostValue::Kind::iteration}, "iteration");
            });
        assembly_.run_block(out_, make_function(unit.stage_name(block), {}, {}, bound->body),
                            builtin("max", {integer(iterations),
                                            integer(limits::shared_loop_iterations) / count_}));
    }

    const PointRequest& request_;
    const PointProgram& program_;
    Assembly& assembly_;
    Expr count_;
    Expr point_ = use(make_variable("point", ints(), Variable::Storage::per_item));
    std::map<std::tuple<int, int, bool>, FunctionPtr> accessors_;
    Builder out_;
};

}  // namespace

Plan plan_points(const PointRequest& request) {
    const PointProgram program = schedule_points(request);
    Assembly assembly(request.target, false);
    assembly.plan.launches = program.launches;
    for (const PointGroup& group : program.groups)
        PointKernel(request, program, assembly).build(group);
    return std::move(assembly.plan);
}

}  // namespace baton::plan
