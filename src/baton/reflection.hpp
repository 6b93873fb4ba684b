// What a program needs to build its own controls: effects, parameters, modes and kernels.
#pragma once

#include <string_view>

#include "baton/settings.hpp"

namespace baton {

struct ParameterInfo {
    enum class Kind { number, choice, ramp, lut, buffer };

    std::string name{};
    std::string tooltip{};
    Kind kind = Kind::number;
    std::string type{};  ///< As the file has it: "float", "int2", "mat3".
    int components = 1;
    int rows = 0;  ///< The rows of a square matrix; 0 for other types.
    bool integer = false;
    /// The components; a choice's index; a ramp's keys, each a position and components; or the
    /// components of each element of a buffer.
    std::vector<double> initial{};
    /// An integer's limits, or the ends of a float's slider.
    std::optional<double> min{};
    std::optional<double> max{};
    std::string ui{};  ///< "color", "log", "depth", "display_color", "mouse" or empty.
    std::vector<std::string> choices{};
    std::map<int, std::string> labels{};  ///< What some of an integer's values are called.
    /// If set, the effect uses this parameter only while that other one has one of `when_choices`.
    std::string when{};
    std::vector<std::string> when_choices{};
};

/// Between a value as `Step::values` writes it and numbers like `initial`. Not for a file's path.
BATON_API std::vector<double> parse_value(const ParameterInfo& parameter, std::string_view text);
BATON_API std::string spell_value(const ParameterInfo& parameter,
                                  const std::vector<double>& numbers);

struct EffectInfo {
    /// What its `#role` line says about its place in a chain.
    enum class Role { none, tone_curve, last };
    /// A layer that the effect reads from outside, other than the chain so far.
    struct Layer {
        std::string name{};
        bool optional = false;  ///< It may be absent, or is needed only under some choice.
        /// Of a mask, and of a layer of ints, the stored numbers are read.
        enum class Use { colour, mask, ints } use = Use::colour;
    };

    std::string name{};
    std::string description{};
    std::string file{};
    bool deformer = false;
    bool reads_camera = false;
    std::vector<ParameterInfo> parameters{};
    std::vector<Layer> layers{};
    /// The name of each layer that it binds, its own too. "glow.2" is a level of a pyramid.
    std::vector<std::string> all_layers{};
    std::vector<std::string>
        attributes{};  ///< Attributes that a step can give a value if the mesh lacks them.
    bool needs_gl = false;
    Role role = Role::none;
    bool iterates = false;  ///< `Settings::iterations` can reach it.
    std::vector<std::string>
        files{};  ///< The effect's file, its includes, and the pictures that it imports.
    /// The keys by which a step can bind the effect's read-only layers, as in `with=soft`.
    std::vector<std::string> layer_keys{};
    bool resizes = false;              ///< Its result may have another size than its input.
    std::set<std::string> backends{};  ///< The only back ends that can run it; empty if all can.
    /// The effect's text, or each of its kernel files', by the extension. A callback has none.
    std::map<std::string, std::string> texts{};
};

/// These need no device. Of the settings they use `sources`, `callbacks` and `search_folders`.
BATON_API std::vector<std::string> effect_names(const Settings& settings = {});
BATON_API std::vector<std::string> deformer_names(const Settings& settings = {});
BATON_API EffectInfo describe_effect(const std::string& effect, const Settings& settings = {});
/// The same for a step, whose values may define macros that the file needs.
BATON_API EffectInfo describe_step(const Step& step, const Settings& settings = {});
/// The enabled effects. Here `EffectInfo::layers` has what each step reads from outside the chain,
/// once its keys have taken effect.
BATON_API std::vector<EffectInfo> describe_chain(const Settings& settings);
/// Where the user's own effects are found by name. Empty if the user has no home.
BATON_API std::string user_effect_folder();

struct StepInfo {
    std::string address{};  ///< What `Pipeline::set_value` takes: "bloom", or "blur#2".
    bool enabled = true;
    EffectInfo effect{};
};

struct ModeInfo {
    Mode mode{};
    std::string obstacle{};  ///< Why it is unavailable, with the fix; empty if it is not.
    bool zero_copy = false;
    bool hands_over = true;  ///< False for gl.
    std::string detail{};    ///< From `Toolchain::try_mode`, as `PipelineStatus::detail`.
};

/// The kernels that the effects, a deformed mesh, a cloud or the generator became.
struct ProgramInfo {
    enum class Kind { effects, geometry, generator };
    struct Kernel {
        std::string name{};
        std::string stages{};
        Size block{};  ///< Empty for native code.
        int work_items = 0;
        std::size_t shared_bytes = 0;
        std::size_t bytes_moved = 0;  ///< In one launch, at the least.
        double milliseconds = 0;      ///< All its launches, if `Settings::time_kernels` is on.
        std::vector<std::string> stage_names{};  ///< `stages`, one by one.
        int launches = 1;                        ///< In each frame; 0 while a `mix` of 0 skips it.
        int lanes = 1;                           ///< The pixels that a CPU computes at once.
        std::string not_widened{};               ///< Why it has one lane on a CPU that has more.
    };

    Kind kind = Kind::effects;
    std::vector<Kernel> kernels{};
};

}  // namespace baton
