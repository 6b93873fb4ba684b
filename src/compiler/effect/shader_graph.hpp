// The model that ISF, Shadertoy, mpv and RetroArch share: textures, the passes that fill them, the
// layers that come in, and what is kept for the next frame. It builds an effect. Blocks of baton's
// own, which fuse with their neighbours, copy layers into textures and the last texture out again.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

class ShaderGraph {
public:
    /// A texture is known by the index of its binding.
    using TextureId = int;
    struct Form {
        lang::Expr size;  ///< An int2 of accesses; null for the chain's.
        std::optional<Format> format = std::nullopt;  ///< By default that of intermediates.
    };
    /// Changes a float4 on its way through a copy.
    using Change = std::function<lang::Expr(const lang::Expr&)>;

    /// With `top_row_first`, a texture's origin is its top left corner, as in mpv and RetroArch.
    ShaderGraph(std::string name, const std::shared_ptr<const Source>& source, bool top_row_first);

    /// Gives its value.
    lang::Expr add_parameter(Binding parameter);
    /// A float4 that starts at the present and runs with the effect's time.
    lang::Expr add_date(const std::string& name, int first_month);
    /// Adds the step keys `scale`, `width` and `height`, as three bindings in a row, and gives the
    /// size that they ask for. A key that is among the file's own `names` gets the prefix "step.".
    lang::Expr add_target_size(const std::set<std::string>& names);
    static std::string key_beside(const std::set<std::string>& names, const std::string& key);

    /// Nothing has filled it yet.
    TextureId add_texture(const std::string& name, const Form& form);
    /// A copy of the layer; by default of its size. If the layer says `top_row_first`, the copy is
    /// upside down; if it says `cached`, it is made once.
    TextureId add_input(Binding layer, Form form = {{}, {}}, const Change& change = {});
    TextureId add_flat(const std::string& name, double level, Size size);
    /// What `keep` was given in the frame before. It starts as zeros.
    TextureId add_history(const std::string& name, const Form& form);
    void keep(TextureId history, TextureId now, const Change& change = {});
    /// The pass's first uniforms are filled in here. With `clamps`, it stores values from 0 to 1.
    void add_pass(const std::string& name, Pass pass, bool clamps);
    /// The result is that texture, stretched to the target size. If `alpha` is set, the result
    /// takes its alpha.
    Effect finish(TextureId result, const Change& change = {}, std::optional<TextureId> alpha = {});

    /// An int2.
    static lang::Expr size_of(TextureId texture);
    [[nodiscard]] Form form_of(TextureId texture) const;
    /// One of the effect language's own values, such as "Time". "res" is the size of the pass.
    static lang::Expr built_in(const std::string& name, const lang::Type& type);
    static lang::Expr opaque(const lang::Expr& pixel);

    Effect effect;

private:
    void add_copy(const std::string& name, const lang::Expr& pixel, int to);
    [[nodiscard]] Location top() const { return {effect.source, 1, 1}; }

    bool top_row_first_;
    lang::Expr target_size_;  ///< Null if the result has the size of the chain so far.
    Code code_;
    std::map<TextureId, int>
        states_;  ///< For each history, the layer that holds it between frames.
};

}  // namespace baton::effect
