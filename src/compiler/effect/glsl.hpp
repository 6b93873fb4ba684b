// Other people's GLSL as effects: ISF and Shadertoy.
#pragma once

#include "compiler/effect/effect.hpp"
#include "compiler/effect/glsl_text.hpp"

namespace baton::effect {

/// True for GLSL of any kind, judged by the file's name or text.
bool is_glsl(const Source& source);
/// Throws, and names the kind, unless it is one of the two. `includer` finds an ISF's .vs.
Effect parse_glsl(std::string name, const std::shared_ptr<const Source>& source,
                  const lang::Includer& includer);

Effect parse_isf(std::string name, const std::shared_ptr<const Source>& source,
                 const lang::Includer& includer);
Effect parse_shadertoy(std::string name, const std::shared_ptr<const Source>& source);

/// What passes draw into.
struct ShaderBuffer {
    std::string name{};
    std::array<std::string, 2> size{};  ///< In the effect language; empty for the chain's.
    bool persistent = false;
    bool floats = false;
};

/// Builds an effect around a shader. Blocks of baton's own, which fuse with their neighbours, copy
/// each layer into a texture, and the last target out again.
class ShaderEffect {
public:
    ShaderEffect(std::string name, const std::shared_ptr<const Source>& source, Dialect dialect);

    /// True if the user's code has the word.
    [[nodiscard]] bool mentions(std::string_view word) const;
    void add_file(const std::shared_ptr<const Source>& source);
    [[nodiscard]] const ShaderText& fragment() const { return texts_[0]; }

    /// Declares `name` in the shader, with the value of scalars that are ints or floats.
    void add_uniform(std::string_view type, std::string_view name, const lang::Exprs& scalars);
    void add_declaration(const std::string& line) { declarations_ += line + "\n"; }
    /// Gives its scalars.
    lang::Exprs add_parameter(Binding parameter);
    /// A date that starts at the present and runs with the effect's time.
    void add_date(const std::string& name, int first_month);
    /// One of the effect language's own values, such as "Time".
    static lang::Expr built_in(const std::string& name, const lang::Type& type);

    /// A sampler of that name for the layer.
    void add_image(Binding layer, Texture texture = Texture::plain);
    /// Adds an input whose default is a picture of one grey.
    void add_grey(const std::string& name, double level, int width);
    void add_buffer(const ShaderBuffer& buffer);
    /// Into a buffer, or with an empty name into the result. `bt_pass` and `bt_size` are its own.
    void add_pass(const std::string& target);

    /// `glue` is a file in shaders/, with places for the inputs and the code.
    Effect finish(std::string_view glue, bool opaque = false);

    Effect effect;

private:
    struct Sampler {
        std::string name;
        int current = -1;  ///< The texture's binding.
        int state = -1;
        std::optional<ShaderBuffer> buffer{};
    };
    int add_layer(const std::string& name, Texture texture, const ShaderBuffer& like = {});
    /// If `from` is negative, it fills with `level`.
    void add_copy(const std::string& name, int from, int to, double level = 0, bool opaque = false);
    void declare(Sampler sampler);

    Dialect dialect_;
    Shader shader_;
    std::vector<ShaderText> texts_;  ///< The text of each of the shader's files.
    std::set<std::string, std::less<>> words_;
    std::string declarations_;
    lang::Exprs uniforms_;
    std::vector<Sampler> samplers_;
    Code code_;
    int passes_ = 0;
    int last_target_ = -1;
};

}  // namespace baton::effect
