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
    /// Complete. Unless it is a compute shader, it is the vertex stage if BT_VERTEX is defined, and
    /// else the fragment stage.
    std::string text{};
    /// The driver counts lines through these, one after another.
    std::vector<std::shared_ptr<const Source>> files{};
    std::shared_ptr<const Source> vertex_file{};
    std::vector<Location> loops{};  ///< By their numbers in shaders/loop_guard.glsl.
    Size block{};  ///< The pixels of a compute shader's work-group; empty for a drawing.

    /// The place that the driver calls by that line number, if it is the user's.
    [[nodiscard]] std::optional<Location> place_of(int line) const;
    /// A driver's log, as errors at the user's own lines.
    [[nodiscard]] std::string explain(std::string_view log, bool is_vertex) const;
};

/// One run of a shader, which fills one texture.
struct Pass {
    /// The planner sets this one of `uniforms` to where the shader's loops start among a plan's.
    static constexpr std::size_t first_loop = 4;

    std::shared_ptr<const Shader> shader{};
    std::vector<std::pair<int, Sampling>> samplers{};  ///< The binding for each texture unit.
    int target = -1;
    lang::Exprs uniforms{};  ///< The words of `bt_values`. They have accesses.
};

/// Whether any pass of one of mpv's files runs, which may depend on the sizes.
struct Switch {
    std::string file;
    lang::Expr is_on;  ///< A bool of accesses.
};

struct MpvFile;

/// A `#launch` of a kernel file, or a `#call` of a callback. Its expressions are ints and floats of
/// constants and accesses.
struct Call {
    struct Argument {
        std::string name{};
        Location at{};
        int binding = -1;  ///< A layer or a buffer; -1 for numbers.
        lang::Exprs numbers{};
    };
    int index = 0;  ///< Among the effect's calls.
    std::string function{};
    std::vector<Argument> arguments{};
    lang::Exprs grid{};  ///< Each of these two has up to three sides, or none for the default.
    lang::Exprs block{};
    lang::Expr shared{};  ///< Bytes of dynamic shared memory; may be null.
};

/// A kernel file's text as its compiler gets it.
struct KernelText {
    std::string text;
    std::vector<Location> lines;  ///< Where each of its lines comes from.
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
    std::optional<Call> call{};  ///< The same.
    lang::Expr repeats{};        ///< From `repeat(...)`: an int of constants and accesses.

    /// True if it is not baton's to compile, so that nothing can share its kernel.
    [[nodiscard]] bool is_opaque() const { return pass || call; }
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
    bool is_shader = false;  ///< It is made from other people's GLSL.
    std::shared_ptr<const MpvFile> hooks{};
    std::vector<Switch> switches{};
    Code calls{};  ///< Its native blocks, which `code` has among the others.
    std::shared_ptr<const KernelText> kernel_text{};  ///< What a kernel file's calls launch.
    std::shared_ptr<const NativeStep> callback{};     ///< Or what they call.
    std::set<std::string> backends{};                 ///< Those that can run it; empty if all can.
    /// The kernel files beside this one, for other back ends. They have the same bindings.
    std::map<std::string, std::shared_ptr<const Effect>> siblings{};
    std::set<std::string> defines{};  ///< Given with the step, each as "NAME VALUE".

    bool is_deformer = false;
    bool iterates = false;  ///< It has a `@WRITEBACK` block or reads `@Iteration`.

    std::optional<Condition> display{};  ///< `#space display`, and when it holds.
    bool yields_data = false;  ///< `#space data`: the result is no colour, and is never converted.

    Alpha alpha = Alpha::none;  ///< `#alpha`.
    EffectInfo::Role role = EffectInfo::Role::none;

    /// `#points`: the size of the cloud that it makes, in place of deforming the mesh.
    int points_on_gpu = 0;
    int points_on_cpu = 0;

    /// This effect, or the sibling that the back end runs.
    [[nodiscard]] const Effect& under(const std::string& backend) const {
        return siblings.contains(backend) ? *siblings.at(backend) : *this;
    }
    /// Why the back end cannot run it; empty if it can.
    [[nodiscard]] std::string reason_against(const std::string& backend) const;
    /// The binding's index, or -1.
    [[nodiscard]] int find(std::string_view binding) const;
    /// The layer that holds the effect's result: `dst`, else a writable `src`, else the first that
    /// it writes and does not keep, else -1.
    [[nodiscard]] int result() const;
};

/// What a file's native blocks are, if it can have any.
enum class Calls { none, launches, callbacks };

/// Throws an Error with file, line and column.
Effect parse_effect(std::string name, const std::shared_ptr<const Source>& source,
                    const lang::Includer& includer, std::set<std::string> defines = {},
                    Calls calls = Calls::none);

/// The effect's code when the optional bindings in `absent` are not bound. Reads no files.
std::shared_ptr<const Code> code_of(const Effect& effect, const std::set<int>& absent,
                                    int precision);

/// What `@` can name in the effect's code.
lang::Setting setting_for(const Effect& effect, const lang::Tokens& code, int precision);

}  // namespace baton::effect
