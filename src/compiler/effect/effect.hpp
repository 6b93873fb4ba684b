// An effect or deformer file, parsed and checked.
#pragma once

#include <set>

#include "baton/reflection.hpp"
#include "compiler/effect/binding.hpp"

namespace baton::effect {

/// What one block does with one binding.
struct Use {
    bool reads_own = false;     ///< At its own pixel or point.
    bool reads_others = false;  ///< Anywhere else.
    bool writes_own = false;
    bool writes_others = false;  ///< `setAt`, or `add` to bins.

    [[nodiscard]] bool reads() const { return reads_own || reads_others; }
    [[nodiscard]] bool writes() const { return writes_own || writes_others; }
};

/// Somebody else's GLSL, which is not translated.
struct Shader {
    /// Complete. It is the vertex stage if BT_VERTEX is defined, and else the fragment stage.
    std::string text;
    /// The user's fragment shader, and then any vertex shader.
    std::vector<std::shared_ptr<const Source>> files;
    std::vector<Location> loops;  ///< By their numbers in shaders/loop_guard.glsl.

    /// A driver's log, as errors at the user's own lines.
    [[nodiscard]] std::string explain(std::string_view log, bool is_vertex) const;
};

/// One draw with the effect's shader.
struct Pass {
    /// The planner sets this one of `uniforms` to where the shader's loops start among a plan's.
    static constexpr std::size_t first_loop = 4;

    std::vector<int> samplers;  ///< The binding for each texture unit.
    int target = -1;
    lang::Exprs uniforms{};  ///< The words of `bt_values`. They have accesses.
};

/// A `@KERNEL` or `@WRITEBACK` block, at one level if it runs for several.
struct Block {
    std::string name{};  ///< May be empty.
    bool writeback = false;
    Location at{};
    lang::FunctionPtr function{};  ///< Checked, and without pointers.
    std::map<int, Use> uses{};     ///< By the binding's index.
    bool reads_iteration = false;
    std::optional<Pass> pass{};  ///< If set, the block is this, and its function is empty.
    lang::Expr repeats{};        ///< From `repeat(...)`: an int of constants and accesses.
};
using Code = std::vector<Block>;

struct Effect {
    std::string name{};
    std::string description{};
    std::shared_ptr<const Source> source{};
    /// By the including file's path and the name after `#include`.
    std::map<std::pair<std::string, std::string>, std::shared_ptr<const Source>> includes{};
    std::vector<Binding> bindings{};
    std::vector<std::string> warnings{};
    /// Reads that are certain to be moved back to a `radius=`. `baton check` fails on them.
    /// Elsewhere they are among the warnings, since stored files must still run.
    std::vector<std::string> mistakes{};
    /// With every optional binding there, and floats for fpreal. Null if it needs doubles.
    std::shared_ptr<const Code> code{};
    std::shared_ptr<const Shader> shader{};  ///< If it has one, it runs only under gl.
    std::set<std::string> defines{};         ///< Given with the step, each as "NAME VALUE".

    bool is_deformer = false;
    bool iterates = false;  ///< It has a `@WRITEBACK` block or reads `@Iteration`.

    std::optional<Condition> display{};  ///< `#space display`, and when it holds.
    bool yields_data = false;  ///< `#space data`: the result is no colour, and is never converted.

    Alpha alpha = Alpha::none;  ///< `#alpha`.
    EffectInfo::Role role = EffectInfo::Role::none;

    /// `#points`: the size of the cloud that it makes, in place of deforming the mesh.
    int points_on_gpu = 0;
    int points_on_cpu = 0;

    /// The binding's index, or -1.
    [[nodiscard]] int find(std::string_view binding) const;
    /// The layer that holds the effect's result: `dst`, else a writable `src`, else the first that
    /// it writes and does not keep, else -1.
    [[nodiscard]] int result() const;
};

/// Throws an Error with file, line and column.
Effect parse_effect(std::string name, const std::shared_ptr<const Source>& source,
                    const lang::Includer& includer, std::set<std::string> defines = {});

/// The effect's code when the optional bindings in `absent` are not bound. Reads no files.
std::shared_ptr<const Code> code_of(const Effect& effect, const std::set<int>& absent,
                                    int precision);

inline std::string only_under_gl(const Effect& effect) {
    return effect.name + " is GLSL, which only the gl back end runs";
}

/// What `@` can name in the effect's code.
lang::Setting setting_for(const Effect& effect, const lang::Tokens& code, int precision);

}  // namespace baton::effect
