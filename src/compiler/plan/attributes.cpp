#include "compiler/plan/attributes.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using Attributes = std::map<std::string, PointAttribute>;

/// Returns false if the binding is optional and its attribute is absent.
bool bind_attribute(Attributes& attributes, const effect::Instance& step, int index) {
    const Binding& binding = step.effect->bindings[index];
    auto found = attributes.find(binding.source);
    if (found == attributes.end()) {
        if (binding.readable && !binding.state && binding.optional) return false;
        if (binding.readable && !binding.state && !binding.has_value &&
            !step.given_attributes.contains(index)) {
            std::vector<std::string> known;
            for (const auto& [name, attribute] : attributes) known.push_back(name);
            error_at(binding.at, "{} needs the point attribute '{}', but there is only: {}{}",
                     step.effect->name, binding.source, join(known, ", "),
                     binding.type.array
                         ? ""
                         : fmt::format("; the step can give it a value, as {}=0", binding.name));
        }
        if (binding.type.array) error_at(binding.at, "there is no list '{}'", binding.source);
        // It is written at least when it is set to its value.
        found = attributes
                    .emplace(binding.source, PointAttribute{.type = binding.type,
                                                            .written = true,
                                                            .initial = step.values[index]})
                    .first;
    }
    PointAttribute& attribute = found->second;
    if (attribute.type.components != binding.type.components ||
        attribute.type.is_integer() != binding.type.is_integer() ||
        attribute.type.array != binding.type.array) {
        error_at(binding.at, "the attribute '{}' has the type {}{}", binding.source,
                 attribute.type.name(), attribute.type.array ? "[]" : "");
    }
    attribute.written |= binding.writable;
    attribute.state |= binding.state;
    return true;
}

/// True if the operation needs every point of the group finished before it starts, or the reverse.
bool conflicts(const PointGroup& group, const Operation& next) {
    for (const Operation& earlier : group) {
        for (const auto& [name, use] : next.uses) {
            const auto found = earlier.uses.find(name);
            if (found == earlier.uses.end()) continue;
            const effect::Use& other = found->second;
            if (use.writes_others || other.writes_others || (use.reads_others && other.writes()) ||
                (use.writes() && other.reads_others)) {
                return true;
            }
        }
    }
    return false;
}

class Scheduler {
public:
    Scheduler(PointProgram& program, bool fuse) : program_(program), fuse_(fuse) {}

    void add(const Operation& operation, bool alone) {
        const bool joins = open_ && !alone && !conflicts(program_.groups.back(), operation) &&
                           (fuse_ || operation.kind != Operation::Kind::block ||
                            program_.groups.back().back().kind != Operation::Kind::block);
        if (!joins) {
            program_.launches.push_back({.kernel = static_cast<int>(program_.groups.size())});
            program_.groups.emplace_back();
        }
        program_.groups.back().push_back(operation);
        open_ = true;
    }

    void add_step(const Unit& unit) {
        const int iterations = unit.instance->iterations;
        // Kernels that repeat hold nothing else.
        open_ &= iterations == 1;
        const std::size_t first = program_.launches.size();
        for (int b = 0; b < std::ssize(*unit.code); ++b) {
            Operation operation{.step = unit.step, .block = b};
            for (const auto& [index, use] : unit.block(b).uses) {
                if (unit.binding(index).kind != Binding::Kind::point || unit.absent.contains(index))
                    continue;
                effect::Use& all = operation.uses[unit.binding(index).source];
                all = {all.reads_own || use.reads_own, all.reads_others || use.reads_others,
                       all.writes_own || use.writes_own, all.writes_others || use.writes_others};
            }
            add(operation, unit.block(b).writeback);
        }
        const std::size_t end = program_.launches.size();
        for (int iteration = 1; iteration < iterations; ++iteration) {
            for (std::size_t i = first; i < end; ++i) {
                program_.launches.push_back({program_.launches[i].kernel, iteration});
            }
        }
        open_ &= iterations == 1;
    }

private:
    PointProgram& program_;
    bool fuse_;
    bool open_ = false;
};

}  // namespace

PointProgram schedule_points(const PointRequest& request) {
    PointProgram program;
    for (const auto& [name, components] : request.attributes) {
        program.attributes[name] = {.type = {.components = components}, .in_mesh = true};
    }
    for (const std::string_view name : {neighbours_name, corners_name}) {
        if (!request.has_faces) break;
        program.attributes[std::string(name)] = {.type = {effect::Type::Scalar::integer, 1, true},
                                                 .in_mesh = true};
    }
    for (const effect::Instance& instance : request.steps) {
        std::set<int> absent;
        for (int index = 0; index < std::ssize(instance.effect->bindings); ++index) {
            const Binding& binding = instance.effect->bindings[index];
            if (binding.kind == Binding::Kind::point &&
                !bind_attribute(program.attributes, instance, index)) {
                absent.insert(index);
            }
        }
        program.units.push_back(
            make_unit(instance, static_cast<int>(program.units.size()), absent, request.precision));
    }

    Operation reset{.kind = Operation::Kind::reset};
    Operation publish{.kind = Operation::Kind::publish};
    for (const auto& [name, attribute] : program.attributes) {
        if (attribute.written) reset.uses[name].writes_own = true;
        if (is_one_of(name, "P N Cd")) publish.uses[name].reads_own = true;
    }
    Scheduler scheduler(program, request.fuse);
    scheduler.add(reset, false);
    for (const Unit& unit : program.units) scheduler.add_step(unit);
    scheduler.add(publish, false);
    return program;
}

}  // namespace baton::plan
