#include "compiler/emit/passing.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace baton::emit {
namespace {

using namespace lang;
using Storage = Variable::Storage;

bool has_fields(const Function& function) {
    return std::ranges::any_of(
        function.globals, [](const VariablePtr& each) { return each->storage == Storage::field; });
}

bool is_passed(const VariablePtr& variable) {
    return variable->storage != Storage::field && variable->storage != Storage::constant;
}

}  // namespace

std::string PassingPrinter::unrolling(Stmt::Unroll unroll) {
    return unroll == Stmt::Unroll::fully   ? "#pragma unroll"
           : unroll == Stmt::Unroll::never ? "#pragma unroll 1"
                                           : "";
}

std::string PassingPrinter::braced(const Type& type, std::vector<std::string> parts) {
    // What is left out is zero, so a large blank array stays short.
    while (type.is_array() && parts.size() > 1 && is_one_of(parts.back(), "0 0u 0.0f"))
        parts.pop_back();
    return type.is_record() ? "{" + join(parts, ", ") + "}" : "{{" + join(parts, ", ") + "}}";
}

std::string PassingPrinter::values_name() {
    return names.global(this, "values");
}

std::string PassingPrinter::values_type(const Entry& entry) {
    return names.global(&entry, entry.function->name + "_values");
}

/// A large one is not copied even to be read.
bool PassingPrinter::is_by_pointer(const Variable& variable, const Function& function) {
    return variable.storage == Storage::per_item &&
           (function.written.contains(&variable) || !variable.type.is_numeric());
}

Printer::Text PassingPrinter::variable(const Variable& variable) {
    Text name = Printer::variable(variable);
    if (variable.storage == Storage::field)
        return {values_name() + (in_kernel_ ? "." : "->") + name.text};
    if (!in_kernel_ && is_by_pointer(variable, *current_)) return {"*" + name.text, prefix_binding};
    return name;
}

std::vector<std::string> PassingPrinter::hidden_arguments(const Function& callee) {
    std::vector<std::string> arguments;
    if (has_fields(callee)) arguments.push_back((in_kernel_ ? "&" : "") + values_name());
    for (const VariablePtr& global : callee.globals) {
        if (!is_passed(global)) continue;
        const std::string text = variable(*global).text;
        arguments.push_back(!is_by_pointer(*global, callee) ? text
                            : in_kernel_                    ? "&" + text
                                                            : text.substr(1));
    }
    return arguments;
}

std::string PassingPrinter::function(const Function& function, const Entry& entry) {
    std::vector<std::string> parameters;
    if (has_fields(function))
        parameters.push_back(fmt::format("const {}* {}", values_type(entry), values_name()));
    for (const VariablePtr& global : function.globals) {
        if (!is_passed(global)) continue;
        const std::string type =
            global->storage == Storage::per_item
                ? type_name(global->type) + (is_by_pointer(*global, function) ? "*" : "")
                : handle_type(*global, function.written.contains(global.get()), *entry.function);
        parameters.push_back(type + " " + names.global(global.get(), global->name));
    }
    const std::string& name = names.global(&function, function.name);
    for (const VariablePtr& parameter : function.parameters)
        parameters.push_back(declarator(*parameter));
    return fmt::format("\nBT_INLINE {} {}({}) {{\n{}}}\n", type_name(function.result), name,
                       parameters.empty() ? "void" : join(parameters, ", "),
                       block(function.body, 4));
}

std::string PassingPrinter::kernel(const Entry& entry) {
    const Function& function = *entry.function;
    std::string parameters = fmt::format("const {} {}", values_type(entry), values_name());
    std::string arguments = values_name();
    for (const VariablePtr& memory : entry.memories) {
        arguments += ", " + names.global(memory.get(), memory->name);
        parameters += fmt::format(
            ", {} {}{}", handle_type(*memory, function.written.contains(memory.get()), function),
            memory->storage == Storage::buffer ? restrict_qualifier() : "",
            names.global(memory.get(), memory->name));
    }
    std::string body;
    for (const VariablePtr& global : function.globals) {
        const std::string& name = names.global(global.get(), global->name);
        if (global->storage == Storage::per_item)
            body += fmt::format("    {} {};\n", type_name(global->type), name);
        if (global->storage != Storage::shared) continue;
        body += fmt::format("    {} {} {}[{}];\n", shared_qualifier(),
                            type_name(global->type.part(0)), name, global->type.count);
    }
    body += block(function.body, 4);
    return kernel_text(entry, parameters, arguments, body);
}

std::string PassingPrinter::kernel_text(const Entry& entry, const std::string& parameters,
                                        const std::string&, const std::string& body) {
    return fmt::format("\n{} void {}({}) {{\n{}}}\n", kernel_qualifier(entry), entry.function->name,
                       parameters, body);
}

std::string PassingPrinter::program(std::span<const Entry> entries) {
    std::string text;
    std::set<const void*> printed;
    const auto add = [&](const std::string& piece) {
        text += std::exchange(declarations, "") + piece;
    };
    for (const Entry& entry : entries) {
        entry_ = &entry;
        std::string members;
        for (const VariablePtr& field : entry.fields)
            members += fmt::format("    {} {};\n", type_name(field->type),
                                   names.global(field.get(), field->name));
        add(fmt::format("\n// ---- {}\n{}", entry.function->name,
                        struct_declaration(values_type(entry), members)));
        for (const VariablePtr& global : entry.function->globals) {
            if (global->storage != Storage::constant || !printed.insert(global.get()).second)
                continue;
            add(fmt::format("\n{} {} {} = {};\n", constant_qualifier(), type_name(global->type),
                            names.global(global.get(), global->name), table(*global)));
        }
        for (const FunctionPtr& each : functions_of(entry.function)) {
            if (!printed.insert(each.get()).second) continue;
            current_ = each.get();
            in_kernel_ = each == entry.function;
            add(in_kernel_ ? kernel(entry) : function(*each, entry));
            names.leave_function();
        }
    }
    return text;
}

}  // namespace baton::emit
