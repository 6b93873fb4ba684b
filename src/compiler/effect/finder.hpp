// Finds the text of an effect, and of what it includes: among what the caller gave, in folders, or
// among the built-ins. It parses nothing.
#pragma once

#include "baton/settings.hpp"
#include "compiler/effect/effect.hpp"
#include "compiler/effect/watched_files.hpp"

namespace baton::effect {

/// Where users keep their own effects. It is empty if they have no home.
Path user_folder();
/// One of baton's own files, by its path in the repository; null if there is none.
std::shared_ptr<const Source> built_in(const std::string& path);

/// What an effect is parsed from.
struct Origin {
    std::shared_ptr<const Source> source;
    std::shared_ptr<const NativeStep> callback{};  ///< If set, `source` is its declaration.
    std::string name = Path(source->path).stem();
};

/// Where names are looked up before the built-ins, in this order.
struct Places {
    std::map<std::string, std::shared_ptr<const NativeStep>> callbacks{};
    std::map<std::string, std::string> sources{};
    std::vector<Path> folders{user_folder()};
};

class Finder {
public:
    /// By name or path; "@NAME" is always the built-in. Gives nothing for an unknown name, and
    /// throws for a file that cannot be read.
    std::optional<Origin> origin_of(const std::string& reference);
    /// The kernel file, and then those of its name for the other back ends.
    std::vector<std::shared_ptr<const Source>> with_siblings(
        const std::shared_ptr<const Source>& file);
    /// What `#include "name"` means in that source; null if there is no such file.
    std::shared_ptr<const Source> included(const std::string& name, const Source& from);
    /// The files in the folders that can be effects.
    [[nodiscard]] std::vector<Path> effect_files() const;

    /// The files that it has read or looked for, and that have changed since the last call.
    std::set<Path> take_changed() { return files_.take_changed(); }

    Places places;

private:
    std::optional<Origin> origin_of_name(const std::string& reference);
    /// The file of that name in the first of the folders that has one.
    std::shared_ptr<const Source> search(const std::string& file);
    /// Null if there is no such file.
    std::shared_ptr<const Source> read_if_there(const Path& path);
    std::shared_ptr<const Source> read_source(const Path& path);

    WatchedFiles files_;
};

}  // namespace baton::effect
