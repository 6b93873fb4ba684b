#include "runtime/look/document.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace baton::preset {
namespace {

using KeyPath = std::vector<std::string>;

/// One `key = value`. Its key is the whole path from the root, and the numbers are offsets.
struct Statement {
    KeyPath path;
    std::size_t first_line = 0;
    std::size_t value = 0;
    std::size_t value_end = 0;
    std::size_t next_line = 0;
};

struct Header {
    KeyPath path;
    std::size_t start = 0;  ///< Where the statement or header before it ends.
    std::size_t end = 0;    ///< Where its own last statement does.
};

struct Layout {
    std::vector<Statement> statements;
    std::vector<Header> headers{1};  ///< The first is the root's.
};

/// The table that a header or a dotted key opens, or null for a value.
const toml::table* opened_by(const toml::node& node) {
    const toml::table* table =
        (node.is_array_of_tables() ? node.as_array()->front() : node).as_table();
    return table != nullptr && !table->is_inline() ? table : nullptr;
}

class Scanner {
public:
    explicit Scanner(const std::string& text) : text_(text) {
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (text[i] == '\n') lines_.push_back(i + 1);
        }
    }

    Layout scan() {
        add_statements(toml::parse(text_), {});
        std::ranges::sort(layout_.statements, {}, &Statement::first_line);
        auto statement = layout_.statements.begin();
        for (std::size_t at = 0, next = 0; at < text_.size(); at = next) {
            next = line_after(at);
            const std::string_view line = trim(std::string_view(text_).substr(at, next - at));
            if (statement != layout_.statements.end() && statement->first_line == at) {
                layout_.headers.back().end = next = statement++->next_line;
            } else if (line.starts_with('[')) {
                layout_.headers.push_back({path_of(line), layout_.headers.back().end, next});
            }
        }
        return std::move(layout_);
    }

private:
    [[nodiscard]] std::size_t line_after(std::size_t at) const {
        const auto next = std::ranges::upper_bound(lines_, at);
        return next == lines_.end() ? text_.size() : *next;
    }

    /// toml++ counts columns in code points.
    [[nodiscard]] std::size_t offset_of(const toml::source_position& place) const {
        std::size_t at = lines_.at(place.line - 1);
        for (unsigned column = 1; column < place.column && at < text_.size(); ++column) {
            ++at;
            while ((text_[at] & 0xc0) == 0x80) ++at;
        }
        return at;
    }

    static KeyPath path_of(std::string_view header) {
        const toml::table root = toml::parse(header);
        KeyPath path;
        for (const toml::table* table = &root; !table->empty();) {
            const auto only = table->begin();
            path.emplace_back(only->first.str());
            table = opened_by(only->second);
        }
        return path;
    }

    void add_statements(const toml::table& table, const KeyPath& parent) {
        for (const auto& [key, node] : table) {
            KeyPath path = parent;
            path.emplace_back(key.str());
            if (opened_by(node) == nullptr) {
                const std::size_t end = offset_of(node.source().end);
                layout_.statements.push_back({path, lines_.at(key.source().begin.line - 1),
                                              offset_of(node.source().begin), end,
                                              line_after(end - 1)});
            } else if (node.is_table()) {
                add_statements(*node.as_table(), path);
            } else {
                for (const toml::node& each : *node.as_array())
                    add_statements(*each.as_table(), path);
            }
        }
    }

    const std::string& text_;
    std::vector<std::size_t> lines_{0};  ///< Where each starts.
    Layout layout_;
};

/// Keys are compared in this form, in which "a.b" in quotes is the same as a.b.
std::string dotted(const KeyPath& path) {
    return join(path, ".");
}

bool is_under(const std::string& key, const KeyPath& table) {
    return table.empty() || (key + ".").starts_with(dotted(table) + ".");
}

struct Setting {
    KeyPath path;
    std::string value;

    bool operator==(const Setting&) const = default;

    /// As it stands in that table.
    [[nodiscard]] std::string text_in(const KeyPath& table) const {
        KeyPath keys;
        std::transform(path.begin() + std::ssize(table), path.end(), std::back_inserter(keys),
                       key_text);
        return dotted(keys) + " = " + value;
    }
};

using Settings = std::map<std::string, Setting>;

Settings settings_of(const std::string& text) {
    Settings settings;
    for (const Statement& each : Scanner(text).scan().statements)
        settings[dotted(each.path)] = {each.path,
                                       text.substr(each.value, each.value_end - each.value)};
    return settings;
}

/// An inline table of all that is under the path, unless the path has a value itself. Empty if
/// there is nothing.
std::string value_under(const Settings& settings, const KeyPath& path) {
    if (settings.contains(dotted(path))) return settings.at(dotted(path)).value;
    std::vector<std::string> members;
    for (const auto& [key, setting] : settings) {
        if (is_under(key, path)) members.push_back(setting.text_in(path));
    }
    return members.empty() ? "" : fmt::format("{{ {} }}", join(members, ", "));
}

}  // namespace

std::vector<Section> sections_of(const std::string& text) {
    const std::vector<Header> headers = Scanner(text).scan().headers;
    std::vector<Section> sections;
    for (std::size_t i = 0; i < headers.size(); ++i) {
        const std::size_t end = i + 1 < headers.size() ? headers[i + 1].start : text.size();
        sections.push_back(
            {headers[i].path, text.substr(headers[i].start, end - headers[i].start)});
    }
    return sections;
}

std::string with_changes(const std::string& text, const std::string& before,
                         const std::string& after, const std::set<std::string>& stale) {
    const Settings old = settings_of(before);
    const Settings now = settings_of(after);
    std::set<std::string> changed = stale;
    for (const auto& [one, other] : {std::pair{&old, &now}, {&now, &old}}) {
        for (const auto& [key, setting] : *one) {
            if (!other->contains(key) || other->at(key) != setting) changed.insert(key);
        }
    }
    const Layout layout = Scanner(text).scan();
    std::map<std::pair<std::size_t, std::size_t>, std::string> replaced;
    for (const Statement& each : layout.statements) {
        const auto is_covered = [&](const std::string& key) { return is_under(key, each.path); };
        if (std::erase_if(changed, is_covered) == 0) continue;
        const std::string value = value_under(now, each.path);
        replaced[value.empty() ? std::pair(each.first_line, each.next_line)
                               : std::pair(each.value, each.value_end)] = value;
    }
    for (const std::string& key : changed) {
        if (!now.contains(key)) continue;
        const Header home = std::ranges::max(layout.headers, {}, [&](const Header& header) {
            return is_under(key, header.path) ? std::ssize(header.path) : -1;
        });
        replaced[{home.end, home.end}] += now.at(key).text_in(home.path) + "\n";
    }
    std::string result;
    std::size_t copied = 0;
    for (const auto& [span, piece] : replaced) {
        result += text.substr(copied, span.first - copied) + piece;
        copied = span.second;
    }
    return result + text.substr(copied);
}

}  // namespace baton::preset
