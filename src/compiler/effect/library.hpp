// Finds effects by name or path, keeps them parsed, and applies a step's values to them.
#pragma once

#include <cstdint>

#include "baton/error.hpp"
#include "baton/links.hpp"
#include "baton/settings.hpp"
#include "compiler/effect/graph.hpp"
#include "compiler/effect/tables.hpp"
#include "core/files.hpp"

namespace baton::effect {

/// True for a key in capitals. Unless the effect binds that name, it defines a macro.
bool is_define(std::string_view key);

class Library {
public:
    enum class Kind { effects, deformers };

    /// A name is looked up among the callbacks and the sources, in the folders, then among the
    /// built-ins; "@NAME" only among the built-ins. A failure is remembered until a file changes or
    /// a chain is resolved.
    std::shared_ptr<const Effect> load(const std::string& reference);
    /// Loads a step's effect with the step's defines.
    std::shared_ptr<const Effect> load_step(const Step& step);
    /// The links of a disabled step are read even if its effect cannot be.
    StepLinks links_of(const Step& step);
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

    /// Reads the pictures that the effect's file names, unless the settings have layers for them.
    void import_pictures(Instance& instance);

    /// Forgets whatever was read from a file that has changed. Returns true if there was any.
    bool refresh();

    /// False for an effect that has been forgotten, so that no chain can use it again.
    [[nodiscard]] bool holds(const Effect& effect) const;
    /// Sorted. The user's own files are sorted into kinds by whether they bind points.
    std::vector<std::string> names(Kind kind);
    static Path user_folder();

private:
    /// What an effect is parsed from.
    struct Origin {
        std::shared_ptr<const Source> source;
        std::shared_ptr<const NativeStep> callback{};  ///< If set, `source` is its declaration.
        std::string name = Path(source->path).stem();
    };
    static Origin origin_of(const std::string& name, const std::string& path,
                            std::shared_ptr<const NativeStep> step);
    Origin origin_of(const std::string& reference);
    std::optional<Origin> origin_of_name(const std::string& reference);
    /// The kernel file, and then those of its name for the other back ends.
    std::vector<std::shared_ptr<const Source>> with_siblings(
        const std::shared_ptr<const Source>& file);
    std::shared_ptr<const Effect> parse(const Origin& origin, std::set<std::string> defines = {});
    /// A shader's first image is the chain so far, unless the settings have a layer of its name.
    std::shared_ptr<const Effect> with_given_images(const std::string& reference,
                                                    std::shared_ptr<const Effect> effect);
    /// mpv's files in a row share their textures, so the last step of such a run does all the work.
    void join_mpv_runs(const Chain& chain, std::vector<Instance>& steps);
    static Image load_picture(const std::string& reference);
    /// The file of that name in the first of the folders that has one.
    std::shared_ptr<const Source> search(const std::string& file);
    void watch(const Path& path);
    std::shared_ptr<const Source> read_source(const Path& path);
    Table load_lut(const std::string& reference);
    Numbers load_numbers(const Binding& buffer, const std::string& path);
    void set_value(Instance& instance, const std::string& key, const std::string& text);

    std::map<std::string, std::shared_ptr<const Effect>> effects_;
    std::map<std::string, std::shared_ptr<const Effect>> helpers_;
    std::map<std::string, std::string> sources_;
    std::map<std::string, std::shared_ptr<const NativeStep>> callbacks_;
    std::set<std::string> given_layers_;
    std::vector<Path> folders_{user_folder()};
    std::map<std::string, Error> failures_;
    std::map<std::string, Table> luts_;
    /// By path, and by whether they are read as data.
    std::map<std::pair<std::string, bool>, std::shared_ptr<const Image>> pictures_;
    /// By path, and by the type of the elements.
    std::map<std::pair<std::string, std::string>, Numbers> number_files_;
    PictureLoader picture_loader_ = load_picture;
    std::map<Path, std::optional<FileStamp>> stamps_;
};

}  // namespace baton::effect
