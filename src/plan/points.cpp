// Writes the kernels of a chain of deformers.
#include "core/text.hpp"
#include "plan/attributes.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using Role = Resource::Role;

class PointWriter {
public:
    PointWriter(const PointRequest& request, const PointProgram& program, Plan& plan)
        : request_(request),
          program_(program),
          plan_(plan),
          name_(fmt::format("k{}", plan.kernels.size())),
          signature_(name_, plan),
          count_(signature_.integer(Field::Kind::width, "width")) {}

    Kernel write(const PointGroup& group, Writer& out) {
        Kernel kernel{.items = std::min(256, request_.target.max_items)};
        kernel.block = {kernel.items, 1};
        body_.add("const int bt_i = (int)get_group_id(0) * {} + (int)get_local_id(0);",
                  kernel.items);
        body_.add("if (bt_i >= {}) return;", count_);
        for (const Operation& operation : group) {
            if (operation.kind == Operation::Kind::block) {
                kernel.stages.push_back(program_.units[operation.step].stage_name(operation.block));
                write_block(program_.units[operation.step], operation.block);
            } else if (operation.kind == Operation::Kind::reset) {
                for (const auto& [name, use] : operation.uses) write_reset(name);
            } else {
                write_publish();
            }
        }
        signature_.finish(kernel, functions_, body_, out);
        return kernel;
    }

private:
    /// The attribute's type in memory.
    [[nodiscard]] effect::Type stored(const std::string& name, int components) const {
        const bool integer = program_.attributes.at(name).type.is_integer();
        return {integer ? effect::Type::Scalar::integer : effect::Type::Scalar::real, components};
    }

    std::string memory(const std::string& name, bool written, bool rest = false) {
        const PointAttribute& attribute = program_.attributes.at(name);
        const std::string scalar = stored(name, 1).spelling(request_.precision);
        const std::size_t bytes = scalar == "double" ? 8 : 4;
        const int resource = add_resource(
            plan_.resources, {.role = attribute.written && !rest ? Role::working : Role::rest,
                              .name = name,
                              .element_bytes = bytes * attribute.type.components});
        return signature_.memory({resource, !written, written}, name, scalar);
    }

    std::string get(const std::string& name, std::string_view index, bool rest = false) {
        const int components = program_.attributes.at(name).type.components;
        if (components == 1) return fmt::format("{}[{}]", memory(name, false, rest), index);
        return fmt::format("vload{}({}, {})", components, index, memory(name, false, rest));
    }

    std::string put(const std::string& name, std::string_view index, std::string_view value) {
        const int components = program_.attributes.at(name).type.components;
        if (components == 1) return fmt::format("{}[{}] = {}", memory(name, true), index, value);
        return fmt::format("vstore{}({}, {}, {})", components, value, index, memory(name, true));
    }

    void write_reset(const std::string& name) {
        const PointAttribute& attribute = program_.attributes.at(name);
        const effect::Type type = stored(name, attribute.type.components);
        std::vector<std::string> parts;
        for (const double part : attribute.initial)
            parts.push_back(literal(part, type, request_.precision));
        const std::string rest =
            attribute.in_mesh
                ? get(name, "bt_i", true)
                : fmt::format("({})({})", type.spelling(request_.precision), join(parts, ", "));
        const std::string guard =
            attribute.state ? "if (" + signature_.integer(Field::Kind::restart, "restart") + ") "
                            : "";
        body_.add("{}{};", guard, put(name, "bt_i", rest));
    }

    void write_publish() {
        const int resource = add_resource(
            plan_.resources, {.role = Role::vertices, .name = "vertices", .element_bytes = 36});
        const std::string vertices =
            signature_.memory({.resource = resource, .written = true}, "vertices", "float");
        int plane = 0;
        for (const char* name : {"P", "N", "Cd"}) {
            const auto found = program_.attributes.find(name);
            std::string value = name[0] == 'C' ? "(float3)(1.0f)" : "(float3)(0.0f)";
            if (found != program_.attributes.end() && found->second.type.components == 3) {
                value = fmt::format("convert_float3({})", get(name, "bt_i"));
            }
            body_.add("vstore3({}, {} * {} + bt_i, {});", value, plane++, count_, vertices);
        }
    }

    /// Writes a function, once, and returns the start of a call to it.
    std::string accessor(const std::string& name, std::string_view type,
                         std::string_view parameters, const std::string& body) {
        if (written_.insert(name).second) {
            functions_.add("\nBT_INLINE {} {}({}, {}) {{\n{}\n}}", type, name,
                           signature_.parameters(), parameters, body);
        }
        return fmt::format("{}({}, ", name, signature_.arguments());
    }

    std::string array(const Binding& binding, const std::string& method, bool absent) {
        const bool own = !method.ends_with("At");
        const bool counts = method.starts_with("entries");
        const std::string name = fmt::format("bt_{}_{}_{}", name_, identifier(binding.source),
                                             counts ? "entries" : "comp");
        std::string body = "return 0;";
        if (!absent) {
            body = fmt::format("return bt_{}({}, {}, i{});", counts ? "entries" : "entry",
                               memory(binding.source, false), count_, counts ? "" : ", j");
        }
        const std::string call = accessor(name, "int", counts ? "int i" : "int i, int j", body);
        return !own ? call : call + (counts ? "bt_i)" : "bt_i, ");
    }

    std::string attribute(const Unit& unit, int index, const std::string& method) {
        const Binding& binding = unit.binding(index);
        const bool absent = unit.absent.contains(index);
        if (method == "len") return absent ? "0" : count_;
        if (binding.type.array) return array(binding, method, absent);

        const std::string type = binding.type.spelling(request_.precision);
        const std::string stem = fmt::format("bt_{}_{}{}_", name_, unit.prefix, binding.name);
        const std::string inside = fmt::format("(uint)i < (uint){}", count_);
        if (method.starts_with("set")) {
            std::string body;
            if (!absent) {
                const std::string kept =
                    stored(binding.source, binding.type.components).spelling(request_.precision);
                body = fmt::format("if ({}) {};", inside,
                                   put(binding.source, "i", "convert_" + kept + "(value)"));
            }
            return accessor(stem + "set", "void", "int i, " + type + " value", body) +
                   (method == "set" ? "bt_i, " : "");
        }
        const std::string body = absent ? fmt::format("return {};", signature_.value(unit, index))
                                        : fmt::format("return {} ? convert_{}({}) : ({})(0);",
                                                      inside, type, get(binding.source, "i"), type);
        return accessor(stem + "get", type, "int i", body) + (method.empty() ? "bt_i)" : "");
    }

    void write_block(const Unit& unit, int block) {
        const std::string name = fmt::format("bt_{}_{}{}", name_, unit.prefix, block);
        Writer stage;
        stage.add("\nBT_INLINE void {}({}, int bt_i)", name, signature_.parameters());
        stage.add_user(unit, unit.code.blocks[block].body, [&](const effect::Token& reference) {
            std::string common = signature_.resolve(unit, reference, false);
            if (!common.empty()) return common;
            const int index = unit.effect().find(reference.text);
            if (index >= 0) return attribute(unit, index, reference.method);
            return reference.text == "elemnum"
                       ? "bt_i"
                       : signature_.integer(Field::Kind::iteration, "iteration");
        });
        functions_.append(stage);
        body_.add("{}({}, bt_i);", name, signature_.arguments());
    }

    const PointRequest& request_;
    const PointProgram& program_;
    Plan& plan_;
    std::string name_;
    Signature signature_;
    std::string count_;
    std::set<std::string> written_;
    Writer functions_;
    Writer body_;
};

}  // namespace

Plan plan_points(const PointRequest& request) {
    const PointProgram program = schedule_points(request);
    Plan plan;
    plan.for_cpu = request.target.cpu;
    plan.launches = program.launches;
    Writer code;
    for (const Unit& unit : program.units) code.add_helpers(unit);
    for (const PointGroup& group : program.groups) {
        Kernel kernel = PointWriter(request, program, plan).write(group, code);
        plan.kernels.push_back(std::move(kernel));
    }
    plan.code = std::move(code.tokens);
    return plan;
}

}  // namespace baton::plan
