// Finds effects by name or path, keeps them parsed, and applies a step's values to them.
#pragma once

#include <cstdint>

#include "baton/error.hpp"
#include "baton/settings.hpp"
#include "compiler/effect/effect.hpp"
#include "core/files.hpp"

namespace baton::effect {

using Table = std::shared_ptr<const std::vector<float>>;

/// A step, with its effect found and its values read.
struct Instance {
    std::shared_ptr<const Effect> effect{};
    std::vector<Numbers> values{};  ///< By the binding's index.
    std::map<int, Table> tables{};  ///< Ramps and LUTs, as kernels read them.
    std::set<int> absent_luts{};
    std::set<int> given_attributes{};  ///< Those that take their `values` if the mesh lacks them.
    std::map<std::string, std::shared_ptr<const Image>>
        pictures{};  ///< That it imports, by `inputs`.
    int iterations = 1;
    int points = 0;          ///< Overrides the effect's `#points`.
    std::string identity{};  ///< Unique in its chain; names the state that it keeps.
    /// Layers that come from somewhere else than usual: a picture's name, "#N" for step N's
    /// result, "#N:NAME" for another of its layers, or "#-1" for the frame.
    std::map<std::string, std::string> inputs{};
    std::vector<bool> edited{};  ///< For each binding: its value is newer than its step's text.
    int position = -1;           ///< Of its step in the chain, with those that are disabled.
    /// If set, its result is this layer, and the chain goes on as if it were not there. The layer
    /// is data, unless the step has a `src` among its `inputs`.
    std::string provides{};
    bool coverage = false;  ///< `@Coverage`: the alpha that it gets is straight or premultiplied.

    [[nodiscard]] bool works_on_display_values() const;
};

/// Throws if the value is too large for a binding that is a radius.
void check_radius(const Effect& effect, const Binding& binding, double value);

/// An instance of `effect` with every value at its default.
Instance instantiate(std::shared_ptr<const Effect> effect);

/// A key after this is the step's own, such as `iterations`, even if the effect binds that name.
constexpr std::string_view step_prefix = "step.";

/// True for a key in capitals. Unless the effect binds that name, it defines a macro.
bool is_define(std::string_view key);

class Library {
public:
    enum class Kind { effects, deformers };

    /// A name is looked up among the sources, in the folders, then among the built-ins; "@NAME"
    /// only among the built-ins. A failure is remembered until a file changes or a chain is
    /// resolved.
    std::shared_ptr<const Effect> load(const std::string& reference);
    /// The same with the step's defines.
    std::shared_ptr<const Effect> load_step(const Step& step);
    /// Makes `name` stand for an effect that has no file.
    void define(const std::string& name, const std::string& text);
    void forget(const std::string& name) { effects_.erase(name); }
    /// Takes the settings' sources, search folders and names of layers, in place of those it had.
    void use(const Settings& settings);
    /// An effect in cl/runtime/, which the pipeline adds to chains by itself.
    std::shared_ptr<const Effect> helper(const std::string& name);
    /// The enabled steps. `iterations` goes to those that iterate; in a chain of deformers where
    /// none does, it goes to all.
    std::vector<Instance> resolve(const Chain& chain, Kind kind, int iterations = 1);

    /// Forgets whatever was read from a file that has changed. Returns true if there was any.
    bool refresh();

    /// Sorted. The user's own files are sorted into kinds by whether they bind points.
    std::vector<std::string> names(Kind kind);
    static Path user_folder();

private:
    std::shared_ptr<const Source> source_of(const std::string& reference);
    std::shared_ptr<const Effect> parse(const std::shared_ptr<const Source>& source,
                                        std::set<std::string> defines = {});
    /// A shader's first image is the chain so far, unless the settings have a layer of its name.
    std::shared_ptr<const Effect> with_given_images(const std::string& reference,
                                                    std::shared_ptr<const Effect> effect);
    void import_pictures(Instance& instance);
    /// The file of that name in the first of the folders that has one.
    std::shared_ptr<const Source> search(const std::string& file);
    void watch(const Path& path);
    std::shared_ptr<const Source> read_source(const Path& path);
    Table load_lut(const std::string& reference);
    void set_value(Instance& instance, const std::string& key, const std::string& text);

    std::map<std::string, std::shared_ptr<const Effect>> effects_;
    std::map<std::string, std::shared_ptr<const Effect>> helpers_;
    std::map<std::string, std::string> sources_;
    std::set<std::string> given_layers_;
    std::vector<Path> folders_{user_folder()};
    std::map<std::string, Error> failures_;
    std::map<std::string, Table> luts_;
    std::map<std::string, std::shared_ptr<const Image>> pictures_;
    Image (*picture_loader_)(const std::string&) = nullptr;
    std::map<Path, std::optional<FileStamp>> stamps_;
};

}  // namespace baton::effect
