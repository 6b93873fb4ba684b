// GLSL 4.50, with one compute shader for each kernel.
#include <algorithm>

#include "compiler/emit/glsl_values.hpp"
#include "compiler/lang/build.hpp"
#include "compiler/lang/builtins.hpp"
#include "compiler/passes/lower.hpp"
#include "core/assert.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::emit {
namespace {

using namespace lang;
using Storage = Variable::Storage;

class Shader : public GlslValues {
public:
    Shader(const Entry& entry, const GlLimits& limits) : entry_(entry) {
        const std::optional<std::vector<GlUnit>> units = units_of(entry, limits);
        if (!units) bug("a kernel has more memories than the device can bind");
        for (std::size_t i = 0; i < units->size(); ++i)
            units_[entry.memories[i].get()] = (*units)[i];
    }

    std::string text() {
        std::string text = fmt::format("layout(local_size_x = {}) in;\n", entry_.items);
        const auto add = [&](const std::string& piece) {
            text += std::exchange(declarations, "") + piece;
        };
        for (const VariablePtr& memory : entry_.memories) add(declaration(*memory));
        add(fields());
        for (const VariablePtr& global : entry_.function->globals) {
            const std::string name = variable(*global).text;
            const Type& type = global->type;
            if (global->storage == Storage::per_item)
                add(fmt::format("{} {};\n", type_name(type), name));
            if (global->storage == Storage::shared)
                add(fmt::format("shared {} {}[{}];\n", type_name(type.part(0)), name, type.count));
            if (global->storage == Storage::constant)
                add(fmt::format("const {} {} = {};\n", type_name(type), name, table(*global)));
        }
        for (const FunctionPtr& each : functions_of(entry_.function)) {
            const std::string name =
                each == entry_.function ? "main" : names.global(each.get(), each->name);
            std::vector<std::string> parameters;
            for (const VariablePtr& parameter : each->parameters)
                parameters.push_back(declarator(*parameter));
            add(fmt::format("\n{} {}({}) {{\n{}}}\n", type_name(each->result), name,
                            join(parameters, ", "), block(each->body, 4)));
            names.leave_function();
        }
        return text;
    }

private:
    static bool is_part_of_word(const Node& node) {
        return node.op == Op::index && node.type.bytes() < 4 && node.operands[0]->variable &&
               node.operands[0]->variable->storage == Storage::buffer;
    }

    std::string declaration(const Variable& memory) {
        const GlUnit& unit = units_.at(&memory);
        const std::string name = variable(memory).text;
        if (unit.kind == GlUnit::Kind::storage) {
            return fmt::format(
                "layout(std430, binding = {0}) {1} buffer bt_block{0} {{ {2} {3}[]; }};\n",
                unit.index,
                memory.is_volatile                           ? "coherent volatile"
                : entry_.function->written.contains(&memory) ? "restrict"
                                                             : "restrict readonly",
                type_name(memory.type.part(0)), name);
        }
        if (unit.kind == GlUnit::Kind::written_texels) {
            const int bytes = unit.element_bytes;
            return fmt::format("layout({}{}ui, binding = {}) uniform restrict {}uimageBuffer {};\n",
                               bytes == 16  ? "rgba"
                               : bytes == 8 ? "rg"
                                            : "r",
                               8 * std::min(bytes, 4), unit.index,
                               entry_.function->read.contains(&memory) ? "" : "writeonly ", name);
        }
        const char* prefix = channel_of(unit.format) == Channel::whole ? "i" : "";
        if (unit.kind == GlUnit::Kind::image) {
            return fmt::format("layout({}, binding = {}) uniform restrict {}{}image2D {};\n",
                               name_of(unit.format), unit.index,
                               entry_.function->read.contains(&memory) ? "" : "writeonly ", prefix,
                               name);
        }
        return fmt::format("layout(binding = {}) uniform {}{} {};\n", unit.index, prefix,
                           unit.kind == GlUnit::Kind::texels ? "usamplerBuffer" : "sampler2D",
                           name);
    }

    /// The struct of values arrives as its bits, in one call.
    std::string fields() {
        std::string text;
        std::size_t word = 0;
        for (const VariablePtr& field : entry_.fields) {
            const auto words = static_cast<std::size_t>(field->type.bytes() / 4);
            BATON_ASSERT(words > 0);
            const std::string bits = fmt::format("bt_values[{}].{}", word / 4,
                                                 std::string_view("xyzw").substr(word % 4, words));
            text += fmt::format("{} {} = {};\n", type_name(field->type), variable(*field).text,
                                from_words(field->type, bits));
            word += words;
        }
        return fmt::format("uniform uvec4 bt_values[{}];\n{}", (word + 3) / 4, text);
    }

    Text device_call(const Node& node) {
        const std::string_view name = node.builtin->name;
        const Exprs& in = node.operands;
        if (name.starts_with("atomic_"))
            return invocation(name == "atomic_add" ? "atomicAdd" : "atomicMax", in);
        // This orders shared memory by itself. `memoryBarrierShared` would add a slow fence.
        if (name == "barrier") return {"barrier()"};
        if (!name.ends_with("_image")) return invocation(fmt::format("bt_{}", name), in);
        const GlUnit& unit = units_.at(in[0]->variable.get());
        const std::string place = expression(in[0]).text + ", " + expression(in[1]).text;
        const Channel channel = channel_of(unit.format);
        const char* coding = channel == Channel::unorm8 ? "unorm8"
                             : channel == Channel::half ? "half"
                                                        : "exact";
        if (name.starts_with("write"))
            return {
                fmt::format("imageStore({}, bt_to_{}({}))", place, coding, expression(in[2]).text)};
        const std::string raw = unit.kind == GlUnit::Kind::image ? "imageLoad(" + place + ")"
                                                                 : "texelFetch(" + place + ", 0)";
        return {name == "raw_image" ? raw : fmt::format("bt_from_{}({})", coding, raw)};
    }

    /// The word that holds a buffer's byte, and the byte's first bit.
    std::pair<std::string, std::string> byte_of(const Node& node) {
        const std::string at = operand(node.operands[1], prefix_binding);
        const bool bytes = node.type.bytes() == 1;
        return {fmt::format("{}[{} >> {}]", expression(node.operands[0]).text, at, bytes ? 2 : 1),
                fmt::format("{} * ({} & {})", bytes ? 8 : 16, at, bytes ? 3 : 1)};
    }

    /// Null unless the node is an element of a buffer that is bound as texels.
    [[nodiscard]] const GlUnit* texels_of(const Node& node) const {
        const auto unit =
            node.op == Op::index ? units_.find(node.operands[0]->variable.get()) : units_.end();
        return unit != units_.end() && unit->second.element_bytes > 0 ? &unit->second : nullptr;
    }

    std::optional<Text> special(const Node& node) override {
        if (node.op == Op::builtin && node.builtin->needs_device) return device_call(node);
        // GLSL refuses this even where a guard keeps it from running.
        if (node.op == Op::index && is_constant(node.operands[1]) &&
            number_in(node.operands[1]) < 0)
            return expression(index(node.operands[0], integer(0)));
        if (const GlUnit* unit = texels_of(node)) {
            const int words = std::max(unit->element_bytes / 4, 1);
            const char* load = unit->kind == GlUnit::Kind::texels ? "texelFetch" : "imageLoad";
            return Text{from_words(node.type, invocation(load, node.operands).text + "." +
                                                  std::string("xyzw", words))};
        }
        if (!is_part_of_word(node)) return GlslValues::special(node);
        const auto [word, bit] = byte_of(node);
        return Text{fmt::format("bitfieldExtract({}, {}, {})", word, bit, 8 * node.type.bytes())};
    }

    std::string assignment(const Stmt& stmt) override {
        if (texels_of(*stmt.target) != nullptr) {
            const Type& type = stmt.value->type;
            const Exprs& place = stmt.target->operands;
            return fmt::format("imageStore({}, {}, uvec4({}({}){}))", expression(place[0]).text,
                               expression(place[1]).text, type.has_reals() ? "floatBitsToUint" : "",
                               expression(stmt.value).text, type.count == 2 ? ", 0u, 0u" : "");
        }
        if (is_long(stmt.value->type))
            return expression(stmt.target).text + " = " + expression(stmt.value).text;
        if (!is_part_of_word(*stmt.target)) return Printer::assignment(stmt);
        // Other work-items write the word's other bytes.
        const auto [word, bit] = byte_of(*stmt.target);
        return fmt::format("atomicAnd({0}, ~({3}u << {1})), atomicOr({0}, {2} << {1})", word, bit,
                           operand(stmt.value, prefix_binding),
                           (1U << 8 * stmt.target->type.bytes()) - 1);
    }

    /// GLSL lets a driver ignore a pragma that it does not know.
    std::string unrolling(Stmt::Unroll unroll) override {
        return unroll == Stmt::Unroll::fully ? "#pragma unroll" : "";
    }

    /// GLSL has no way to forbid unrolling, so the loop's end is hidden from the driver.
    std::string loop_test(const Stmt& loop) override {
        if (loop.unroll != Stmt::Unroll::too_large) return Printer::loop_test(loop);
        const Exprs& sides = loop.value->operands;
        return fmt::format("{} {} bt_hidden({})", expression(sides[0]).text,
                           symbol_of(loop.value->op), expression(sides[1]).text);
    }

    const Entry& entry_;
    std::map<const Variable*, GlUnit> units_;
};

}  // namespace

Module glsl(std::span<const Entry> entries, const Options& options) {
    const std::vector<Entry> lowered =
        passes::lower({entries.begin(), entries.end()}, GlslValues::has);
    std::string shaders;
    bool longs = false;
    for (const Entry& entry : lowered) {
        Shader shader(entry, options.gl);
        shaders += fmt::format("\n// ---- {}\n#if BT_KERNEL == {}\n{}#endif\n",
                               entry.function->name, &entry - lowered.data(), shader.text());
        longs |= shader.uses_longs;
    }
    const std::string prelude =
        fmt::format("#version 450 core\n{}{}", embedded("shaders/kernel.glsl"),
                    longs ? embedded("shaders/long.glsl") : "");
    return {prelude + shaders, prelude.size()};
}

}  // namespace baton::emit
