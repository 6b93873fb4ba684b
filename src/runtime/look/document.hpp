// A TOML file as text, for changes that leave its comments and layout alone. toml++ keeps neither.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace baton::preset {

/// A table's header with its lines, and the comments and blank lines before it.
struct Section {
    std::vector<std::string> path{};  ///< Empty for what comes before the first header.
    std::string text{};
};

/// Their texts add up to `text`, which must be valid and end in a line end.
std::vector<Section> sections_of(const std::string& text);

/// `text` with the changes that lead from `before` to `after`. Each is a valid document in which no
/// array of tables has more than one. The keys in `stale` count as changed too.
std::string with_changes(const std::string& text, const std::string& before,
                         const std::string& after, const std::set<std::string>& stale = {});

/// Bare if it can be, and else in quotes.
std::string key_text(const std::string& name);

}  // namespace baton::preset
