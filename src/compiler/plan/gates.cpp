#include "compiler/plan/gates.hpp"

#include <algorithm>

namespace baton::plan {
namespace {

/// For each value that anything needs, the gates that all of its uses lie behind.
class Needs {
public:
    /// Adds a use behind these gates. Returns true if that changes anything.
    bool add(ValueId value, const Gates& gates) {
        const auto [known, is_first] = gates_.emplace(value, gates);
        return is_first || std::erase_if(known->second, [&](const Gate& gate) {
                               return !gates.contains(gate);
                           }) > 0;
    }

    /// The gates that those of the values which are needed have in common.
    [[nodiscard]] std::optional<Gates> of(const std::vector<ValueId>& values) const {
        Needs common;
        for (const ValueId value : values) {
            if (gates_.contains(value)) common.add({}, gates_.at(value));
        }
        return common.gates_.empty() ? std::nullopt : std::optional(common.gates_.begin()->second);
    }

private:
    std::map<ValueId, Gates> gates_;
};

bool add_uses(Needs& needs, const Graph& graph, const Stage& stage) {
    const std::optional<Gates> own = needs.of(stage.outputs);
    if (!own) return false;
    const Unit& unit = graph.units[stage.step];
    bool changed = false;
    for (const Input& input : stage.inputs) {
        Gates gates = *own;
        if (unit.instance->mixes() && unit.binding(input.binding).source != "src")
            gates.insert({stage.step, unit.effect().find("mix")});
        changed |= needs.add(input.value, gates);
    }
    return changed;
}

}  // namespace

void add_gates(Graph& graph, Assembly& assembly) {
    if (std::ranges::none_of(graph.units, [](const Unit& unit) { return unit.instance->mixes(); }))
        return;
    Needs needs;
    needs.add(graph.result, {});
    for (bool changed = true; std::exchange(changed, false);) {
        for (int s = graph.stages.size() - 1; s >= 0; --s)
            changed |= add_uses(needs, graph, graph.stages[StageId{s}]);
        for (const auto& [reader, written] : graph.follows) {
            if (const std::optional<Gates> gates = needs.of({reader}))
                changed |= needs.add(written, *gates);
        }
    }
    for (int v = 0; v < graph.values.size(); ++v) {
        Value& value = graph.values[ValueId{v}];
        std::optional<Gates> own = needs.of({ValueId{v}});
        if (!own && value.kind == Value::Kind::computed)
            own = needs.of(graph.stages[value.stage].outputs);
        value.gates = own.value_or(Gates{});
        if (value.resource && value.resource->role == Resource::Role::state_after)
            value.resource->gates = value.gates;
    }
    // A stage that shares a kernel which does run must not read what a skipped kernel left.
    for (int s = 0; s < graph.stages.size(); ++s) {
        Stage& stage = graph.stages[StageId{s}];
        Builder out;
        for (const Gate& gate : needs.of(stage.outputs).value_or(Gates{})) {
            const Expr mix = assembly.value(graph.units[gate.step], gate.binding);
            out.when(binary(lang::Op::equal, mix, 0), [&] { out.finish(); });
        }
        if (out.block.empty()) continue;
        out.block.insert(out.block.end(), stage.code->body.begin(), stage.code->body.end());
        stage.code = make_function(stage.code->name, {}, {}, std::move(out.block));
    }
}

}  // namespace baton::plan
