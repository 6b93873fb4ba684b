#include "compiler/plan/assembly.hpp"

#include <algorithm>
#include <cfloat>

#include "compiler/emit/emit.hpp"
#include "compiler/lang/runtime.hpp"
#include "compiler/passes/hoist.hpp"
#include "compiler/passes/tables.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/passes/widen.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::plan {
namespace {

using namespace lang;
using effect::Binding;
using Kind = HostValue::Kind;
using Storage = Variable::Storage;

/// OpenCL promises this many bytes of arguments, which the fields share with the pointers.
constexpr std::int64_t argument_bytes = 1024;

/// Where the driver cuts loops short, any that may be longer than this is watched for that.
constexpr std::int64_t unwatched_iterations = 512;

bool is_memory(const VariablePtr& variable) {
    return variable->storage == Storage::buffer || variable->storage == Storage::image;
}

Resource table_of(const Unit& unit, int binding) {
    return {.role = Resource::Role::table,
            .name = fmt::format("{} {}", unit.binding(binding).name, unit.step),
            .step = unit.step,
            .binding = binding};
}

/// A block that sets each layer which is written in `uses` to what that layer holds.
effect::Block copying(const effect::Effect& effect, const std::map<int, effect::Use>& uses,
                      std::string name, const Location& at) {
    effect::Block copy{.name = std::move(name), .at = at};
    Builder out;
    for (const auto& [index, use] : uses) {
        if (!use.writes()) continue;
        copy.uses[index] = {.reads_own = true, .writes_own = true};
        const Expr own = make(
            {.op = Op::access, .type = effect.bindings[index].type.in_code(), .picks = {index}});
        out.run(make({.op = Op::access, .operands = {own}, .picks = {index}, .member = "set"}));
    }
    copy.function = make_function("copy", {}, {}, std::move(out.block));
    return copy;
}

}  // namespace

std::string Unit::stage_name(int index) const {
    const std::string& own = block(index).name;
    if (block(index).call && code->size() == 1) return effect().name;
    if (!own.empty()) return effect().name + "." + own;
    const bool alone = std::ranges::count(*code, "", &effect::Block::name) == 1;
    return alone ? effect().name : fmt::format("{}.{}", effect().name, index + 1);
}

Unit make_unit(const effect::Instance& instance, int step, std::set<int> absent, int precision,
               const std::string& backend) {
    absent.insert(instance.absent_luts.begin(), instance.absent_luts.end());
    const effect::Effect& effect = instance.effect->under(backend);
    Unit unit{&instance, &effect, step, precision, absent, code_of(effect, absent, precision)};
    for (int index = 0; index < std::ssize(*unit.code); ++index) {
        const effect::Block& block = unit.block(index);
        if (block.repeats)
            unit.copies[unit.copy_of(index)] = copying(
                effect, block.uses, block.name.empty() ? "copy" : block.name + ".copy", block.at);
        if (!block.call) continue;
        for (const auto& [layer, use] : block.uses)
            unit.copies[unit.copy_of_layer(layer)] = copying(
                effect, {{layer, {.writes_own = true}}}, unit.binding(layer).name, block.at);
    }
    return unit;
}

int add_resource(std::vector<Resource>& resources, const Resource& resource) {
    const auto found = std::ranges::find_if(resources, [&](const Resource& known) {
        return known.role == resource.role && known.name == resource.name;
    });
    const auto index = static_cast<int>(found - resources.begin());
    if (found == resources.end()) resources.push_back(resource);
    return index;
}

Assembly::Assembly(const Target& target, bool bake_radius) : bake_radius_(bake_radius) {
    plan.target = target;
    // Other work-groups write it while this one runs.
    const Expr overrun = use(std::make_shared<const Variable>(Variable{.name = "overrun",
                                                                       .type = array_of(uints(), 0),
                                                                       .storage = Storage::buffer,
                                                                       .is_volatile = true}));
    memories_.push_back(
        {{.role = Resource::Role::overrun, .extent = Extent::fixed({1, 1}), .element_bytes = 4},
         overrun});
    loops_ = {use(make_variable("iterations_left", ints(), Storage::per_item)), part(overrun, 0),
              target.emulated};
}

Expr Assembly::input(const HostValue& wanted, const std::string& name, const Type& type) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        if (plan.host_values[i] == wanted && inputs_[i]->type == type) return inputs_[i];
    }
    plan.host_values.push_back(wanted);
    return inputs_.emplace_back(
        use(make_variable(name, type, Storage::input, static_cast<int>(inputs_.size()))));
}

Expr Assembly::size(const Extent& extent) {
    const Expr base =
        extent.base
            ? extent.base
            : compose(ints(2), {input({Kind::width}, "width"), input({Kind::height}, "height")});
    return extent.downscale == 1 ? base : (base + (extent.downscale - 1)) / extent.downscale;
}

Expr Assembly::named(const Expr& vector, const std::string& name) {
    if (is_constant(vector)) return vector;
    const auto known =
        std::ranges::find(plan.named, vector->hash, [](const Expr& each) { return each->hash; });
    const auto index = static_cast<int>(known - plan.named.begin());
    if (known == plan.named.end()) plan.named.push_back(vector);
    Exprs lanes;
    for (int lane = 0; lane < vector->type.count; ++lane)
        lanes.push_back(input({.kind = Kind::named, .step = index, .component = lane},
                              fmt::format("{}_{}", name, "xyzw"[lane]), vector->type.lane()));
    return compose(vector->type, lanes);
}

Extent Assembly::extent_of(const Expr& size) {
    return {named(builtin("max", {size, number(ints(2), 1)}), "layer_size")};
}

Expr Assembly::value(const Unit& unit, int index) {
    const Binding& binding = unit.binding(index);
    const bool baked = !binding.choices.empty() || (bake_radius_ && binding.is_radius);
    const Type type = binding.type.in_code(unit.precision);
    const Type row = type.is_array() ? type.part(0) : type;
    plan.reads_camera |= binding.camera != nullptr;
    plan.reads_jitter |= binding.source == "camera:jitter" && unit.instance->position >= 0;
    Exprs rows;
    for (int first = 0; first < binding.type.components; first += row.count) {
        Exprs lanes;
        for (int c = first; c < first + row.count; ++c) {
            lanes.push_back(
                binding.camera != nullptr
                    ? input({.kind = Kind::camera, .component = binding.camera->first + c},
                            binding.name, row.lane())
                : baked || !binding.settable()
                    ? number(row.lane(), unit.instance->values[index][c])
                    : input({.step = unit.step, .binding = index, .component = c}, binding.name,
                            row.lane()));
        }
        if (binding.camera != nullptr) lanes = unit.framing.camera(*this, *binding.camera, lanes);
        rows.push_back(compose(row, lanes));
    }
    return type.is_array() ? compose(type, rows) : rows[0];
}

Expr Assembly::memory(const Resource& resource, const Type& element, bool never_overrun) {
    const Type type = element.is_void() ? floats(4) : array_of(element, 0);
    for (const Memory& known : memories_) {
        if (known.resource.role == resource.role && known.resource.name == resource.name &&
            known.variable->type == type)
            return known.variable;
    }
    const Storage storage = element.is_void() ? Storage::image : Storage::buffer;
    const Expr variable = use(
        std::make_shared<const Variable>(Variable{.name = resource.name,
                                                  .type = type,
                                                  .storage = storage,
                                                  .tag = static_cast<int>(resource.format.storage),
                                                  .is_never_overrun = never_overrun}));
    return memories_.emplace_back(Memory{resource, variable}).variable;
}

FunctionPtr Assembly::on_table(std::string_view function, const Expr& buffer) {
    FunctionPtr& known = on_tables_[{std::string(function), buffer->variable.get()}];
    if (!known) {
        known = bind_accesses(
            runtime_function(function),
            [&](const Node&, const Exprs& in, Builder&) { return index(buffer, in[0]); });
    }
    return known;
}

Expr Assembly::table(const Unit& unit, int binding, const Type& element) {
    return memory(table_of(unit, binding), element);
}

int Assembly::table_resource(const Unit& unit, int binding) {
    return add_resource(plan.resources, table_of(unit, binding));
}

/// Its memory holds the components without gaps, and has room for at least one element.
Expr Assembly::buffer(const Unit& unit, const Node& access, const Exprs& operands) {
    const int binding = access.picks[0];
    const std::string& name = unit.binding(binding).name;
    Expr length =
        input({.kind = Kind::length, .step = unit.step, .binding = binding}, name + "_len");
    if (access.member == "len") return length;
    const Type& type = access.type;
    const Expr numbers = table(unit, binding, type.has_integers() ? ints() : floats());
    const auto element = [&](Builder& out, const Exprs& in) {
        const Expr inside = out.let("inside", is_within(in[0], length));
        const Expr first = out.let("first", choose(inside, in[0], integer(0)) * type.count);
        Exprs components;
        for (int c = 0; c < type.count; ++c)
            components.push_back(convert(type.lane(), index(numbers, first + c)));
        return choose(inside, out.let("element", compose(type, components)), zero(type));
    };
    return call(build_function(name + "_at", {{"i", ints()}}, element), operands);
}

Expr Assembly::common(const Unit& unit, const Node& access, const Exprs& operands) {
    const int index = access.picks[0];
    const std::string& member = access.member;
    if (index < 0) {
        if (member == "Time") return input({Kind::time}, "time", access.type);
        if (member == "TimeInc") return input({Kind::time_step}, "time_step", access.type);
        if (member == "Coverage") return integer(unit.instance->covered.contains("src") ? 1 : 0);
        return member == "Frame" ? input({Kind::frame}, "frame") : Expr();
    }
    const Binding& binding = unit.binding(index);
    if (member == "bound") return integer(unit.absent.contains(index) ? 0 : 1);
    if (member == "coverage" && binding.kind == Binding::Kind::layer)
        return integer(unit.instance->covered.contains(binding.source) ? 1 : 0);
    if (binding.kind == Binding::Kind::parm) return value(unit, index);
    if (binding.kind == Binding::Kind::buffer) return buffer(unit, access, operands);
    if (binding.kind != Binding::Kind::ramp && binding.kind != Binding::Kind::lut) return {};
    const Expr found = call(
        on_table(binding.kind == Binding::Kind::lut ? "lut" : "ramp", table(unit, index, floats())),
        operands);
    const std::vector lanes{0, 1, 2, 3};
    return select(found, {lanes.begin(), lanes.begin() + access.type.count});
}

passes::Range Assembly::common_range(const Unit& unit, const Node& access) {
    passes::Range range = passes::anything(access.type);
    const int index = access.picks[0];
    const bool is_parameter = index >= 0 && unit.binding(index).kind == Binding::Kind::parm;
    if (is_one_of(access.member, "Coverage coverage bound")) {
        const double known = number_in(common(unit, access, {}));
        return {{known, known}};
    }
    if (access.member == "len") return {{0, limits::buffer_numbers}};
    if (!is_parameter) return range;
    const Expr given = common(unit, access, {});
    const Binding& binding = unit.binding(index);
    for (int lane = 0; lane < std::ssize(range); ++lane) {
        passes::Interval& each = range[lane];
        if (is_constant(given)) {
            each = {number_in(given, lane), number_in(given, lane), false, access.type.has_reals()};
        } else if (binding.type.is_integer()) {
            // A default that nobody set may be a bound with its fraction cut off.
            each = {std::floor(binding.min.value_or(each.low)),
                    std::ceil(binding.max.value_or(each.high))};
        } else {
            const double most = binding.is_radius ? binding.max.value_or(FLT_MAX) : FLT_MAX;
            each = {-most, most, false, true};
        }
    }
    return range;
}

std::pair<FunctionPtr, std::map<int, passes::Range>> Assembly::guarded(
    const FunctionPtr& block, const passes::AccessRanges& ranges, std::int64_t iterations) {
    passes::Facts facts = passes::find_ranges(
        block, ranges, plan.target.emulated ? unwatched_iterations : iterations);
    // OpenCL's and CUDA's compilers keep to IEEE 754 by themselves.
    if (!plan.target.gl) facts.foldable.clear();
    FunctionPtr function = passes::guard(block, facts, loops_);
    plan.guarded_loops = loops_.loops;
    return {std::move(function), std::move(facts.written)};
}

int Assembly::add_guarded_loops(const std::vector<Location>& loops) {
    std::vector<Location>& all = loops_.loops;
    const auto first = std::ranges::search(all, loops).begin() - all.begin();
    if (first == std::ssize(all)) all.insert(all.end(), loops.begin(), loops.end());
    plan.guarded_loops = all;
    return static_cast<int>(first);
}

void Assembly::run_block(Builder& out, const FunctionPtr& block, const Expr& iterations) const {
    const Expr& left = loops_.iterations_left;
    if (block->written.contains(left->variable.get()))
        out.when(binary(Op::greater_equal, left, 0), [&] { out.assign(left, iterations); });
    out.run(call(block, {}));
}

/// Once any loop has run out, the rest end at their first iteration.
FunctionPtr Assembly::with_prologue(const std::string& name, Block body) const {
    FunctionPtr function = make_function(name, {}, {}, body);
    if (!function->written.contains(loops_.iterations_left->variable.get())) return function;
    const Expr start = choose(binary(Op::equal, loops_.overrun, 0), integer(0), integer(-1));
    body.insert(body.begin(),
                {.kind = Stmt::Kind::assign, .target = loops_.iterations_left, .value = start});
    return make_function(name, {}, {}, std::move(body));
}

const std::set<int>& Assembly::moving_in(const Expr& value) {
    if (const auto found = moving_.find(&*value); found != moving_.end()) return found->second;
    std::set<int> result;
    for (const VariablePtr& variable :
         value->function ? value->function->globals : std::vector{value->variable}) {
        if (!variable || variable->storage != Storage::input) continue;
        const Kind kind = plan.host_values[variable->tag].kind;
        if (kind >= Kind::time) result.insert(variable->tag);
        plan.animated |= kind >= Kind::time && kind <= Kind::frame;
    }
    for (const Expr& operand : value->operands) result.merge(std::set(moving_in(operand)));
    return moving_[&*value] = std::move(result);
}

void Assembly::add_field(Kernel& kernel, const Expr& value) {
    const std::set<int>& moving = moving_in(value);
    kernel.fields.push_back({value, kernel.fields_bytes, {moving.begin(), moving.end()}});
    kernel.fields_bytes += value->type.bytes();
}

void Assembly::add_kernel(Kernel kernel, int resident, Block body, const Location& at) {
    const std::string name =
        fmt::format("k{}_{}", plan.entries.size(),
                    emit::identifier(kernel.stages.empty() ? "copy" : kernel.stages.back()));
    const FunctionPtr whole = with_prologue(name, std::move(body));
    // The pointers take room too, and three words are spare for what is added below.
    auto [function, fields] = passes::hoist(
        whole, argument_bytes - 8 * (std::ranges::count_if(whole->globals, is_memory) + 3));
    if (kernel.lanes > 1) function = passes::widen(function, kernel.lanes);
    if (!plan.target.cpu) {
        function = passes::move_tables(passes::unroll(function), [&](const Expr& contents) {
            return memory({.role = Resource::Role::constants,
                           .name = fmt::format("constants {:x}", contents->hash),
                           .contents = contents},
                          uints());
        });
    }
    // CPU drivers finish compiling at the first launch, so one is made beforehand with fields of 0.
    // But not where work-items meet: if a return can pass a barrier by, PoCL may send them all the
    // way that the first one takes at a later branch.
    kernel.idles = plan.target.cpu && (kernel.items == 1 || kernel.shared_bytes == 0);
    // No target takes a struct with no members.
    if (kernel.idles || fields.empty())
        fields.push_back({make_variable("ready", ints(), Storage::field), integer(1)});
    if (kernel.idles) {
        Builder out;
        out.when(binary(Op::equal, use(fields.back().variable), 0), [&] { out.finish(); });
        out.block.insert(out.block.end(), function->body.begin(), function->body.end());
        function = make_function(name, {}, {}, std::move(out.block));
    }

    // The widest first, so that no compiler pads between the members.
    std::ranges::stable_partition(
        fields, [](const passes::Field& each) { return each.value->type.bytes() == 8; });
    Entry entry{.function = function, .items = kernel.items, .resident = resident};
    for (const passes::Field& field : fields) {
        entry.fields.push_back(field.variable);
        add_field(kernel, field.value);
    }
    kernel.fields_bytes += kernel.fields_bytes % fields[0].value->type.bytes();
    for (const VariablePtr& variable : function->globals) {
        if (!is_memory(variable)) continue;
        const auto memory = std::ranges::find(
            memories_, variable, [](const Memory& each) { return each.variable->variable; });
        entry.memories.push_back(variable);
        kernel.arguments.push_back({add_resource(plan.resources, memory->resource),
                                    function->read.contains(variable.get()),
                                    function->written.contains(variable.get())});
    }
    if (const std::optional<GlLimits>& most = plan.target.gl;
        most && !emit::units_of(entry, *most)) {
        throw Unsupported(
            Error::Kind::input,
            diagnostic(
                at, "error",
                fmt::format("this pass uses {} layers, tables and attributes, and a shader of "
                            "this OpenGL driver can write {} and read {} more; split the pass, "
                            "or use another back end",
                            entry.memories.size(), most->storage, most->textures)));
    }
    const auto [found, fresh] = entries_.emplace(fingerprint(entry), plan.entries.size());
    if (fresh) plan.entries.push_back(std::move(entry));
    kernel.entry = found->second;
    kernel.name = plan.entries[kernel.entry].function->name;
    plan.kernels.push_back(std::move(kernel));
}

}  // namespace baton::plan
