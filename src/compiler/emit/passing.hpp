// Prints whole programs for OpenCL C and CUDA. There a kernel's arguments and its per-item
// variables cannot be globals, so each function is passed those that it uses.
#pragma once

#include "compiler/emit/printer.hpp"

namespace baton::emit {

class PassingPrinter : public Printer {
public:
    std::string program(std::span<const lang::Entry> entries);

protected:
    /// For a buffer, an image or a shared array: its type as a parameter.
    virtual std::string handle_type(const lang::Variable& variable, bool written,
                                    const lang::Function& kernel) = 0;
    [[nodiscard]] virtual std::string_view constant_qualifier() const = 0;
    [[nodiscard]] virtual std::string_view shared_qualifier() const = 0;
    [[nodiscard]] virtual std::string_view restrict_qualifier() const = 0;
    virtual std::string kernel_qualifier(const lang::Entry& entry) = 0;
    /// The kernel, from its list of parameters, their names and its statements.
    virtual std::string kernel_text(const lang::Entry& entry, const std::string& parameters,
                                    const std::string& arguments, const std::string& body);

    [[nodiscard]] const lang::Entry& current_entry() const { return *entry_; }
    std::string unrolling(lang::Stmt::Unroll unroll) override;
    /// `{a, b}` for a struct, and `{{a, b}}` for one that holds an array.
    static std::string braced(const Type& type, std::vector<std::string> parts);

private:
    Text variable(const lang::Variable& variable) override;
    std::vector<std::string> hidden_arguments(const lang::Function& callee) override;
    std::string function(const lang::Function& function, const lang::Entry& entry);
    std::string kernel(const lang::Entry& entry);
    std::string values_type(const lang::Entry& entry);
    std::string values_name();
    static bool is_by_pointer(const lang::Variable& variable, const lang::Function& function);

    const lang::Entry* entry_ = nullptr;
    const lang::Function* current_ = nullptr;
    bool in_kernel_ = false;
};

}  // namespace baton::emit
