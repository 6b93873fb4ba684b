// Builds kernel text from generated pieces and users' tokens. Pixel and point kernels share it.
#pragma once

#include <functional>

#include "plan/plan.hpp"

namespace baton::plan {

/// One step's code, ready to stand in a program beside that of other steps.
struct Unit {
    const effect::Instance* instance = nullptr;
    int step = 0;
    int precision = 32;
    std::set<int> absent{};
    effect::Code code{};
    std::string prefix{};  ///< Put before its file-scope names, so that effects never collide.
    bool doubles = false;  ///< Literals without a suffix are doubles, not floats.

    [[nodiscard]] const effect::Effect& effect() const { return *instance->effect; }
    [[nodiscard]] const effect::Binding& binding(int index) const {
        return effect().bindings[index];
    }
    /// "tonemap", or "blur.rows" for a named block.
    [[nodiscard]] std::string stage_name(int block) const;
};
Unit make_unit(const effect::Instance& instance, int step, std::set<int> absent, int precision);

/// `text` with everything that cannot stand in an identifier replaced.
std::string identifier(std::string_view text);
std::string literal(double number, const effect::Type& type, int precision);

class Writer {
public:
    /// Gives the code for a reference. If that ends in "(" or ", " it replaces the call's "(" too.
    using Resolver = std::function<std::string(const effect::Token& reference)>;

    template <class... Args>
    void add(fmt::format_string<Args...> text, Args&&... args) {
        add_text(fmt::format(text, std::forward<Args>(args)...));
    }
    /// Starts on a new line, or after an empty one if `text` begins with a line end.
    void add_text(std::string_view text);
    void append(const Writer& other);
    void add_helpers(const Unit& unit);
    void add_user(const Unit& unit, const effect::Tokens& user, const Resolver& resolve);

    effect::Tokens tokens;
};

/// A kernel's parameters, collected while its body is written.
class Signature {
public:
    /// `name` is short and unique, such as "k0".
    Signature(std::string name, Plan& plan) : name_(std::move(name)), plan_(plan) {}

    /// The macros that declare and pass all the parameters, for the kernel's own functions.
    [[nodiscard]] std::string parameters() const { return "BT_" + name_ + "_PARAMETERS"; }
    [[nodiscard]] std::string arguments() const { return "BT_" + name_ + "_ARGUMENTS"; }

    /// The expression that reads the field.
    std::string field(const Field& wanted);
    std::string integer(Field::Kind kind, std::string name);
    /// The name of the parameter that holds the resource. `element` is its type in a buffer, or
    /// "image".
    std::string memory(const Argument& argument, std::string_view label, std::string_view element);

    /// The code for the references that mean the same in every kernel: parameters, choices, ramps,
    /// LUTs, `.bound` and time. Empty for any other.
    std::string resolve(const Unit& unit, const effect::Token& reference, bool bake_radius);
    /// A binding's value as the user set it.
    std::string value(const Unit& unit, int binding);

    /// Writes the declarations, `functions`, and the kernel around `body`; completes `kernel`.
    void finish(Kernel& kernel, const Writer& functions, const Writer& body, Writer& out);

private:
    struct Parameter {
        Argument argument;
        std::string name;
        std::string element;
    };
    static std::string declaration(const Parameter& parameter);

    std::string name_;
    Plan& plan_;
    std::vector<Field> fields_;
    std::vector<Parameter> memories_;
};

/// The index of the plan's resource with this role and name, which is added if it is new.
int add_resource(std::vector<Resource>& resources, const Resource& resource);

}  // namespace baton::plan
