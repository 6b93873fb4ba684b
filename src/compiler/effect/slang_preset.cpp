#include "compiler/effect/slang_preset.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

constexpr int most_slang_passes = 64;

/// The keys of a preset. A file's own come before those of what it refers to.
class SlangKeys {
public:
    struct Entry {
        std::string text;
        Location at;
    };

    SlangKeys(const std::shared_ptr<const Source>& source, const SlangFinder& find) : find_(find) {
        read(source);
    }

    [[nodiscard]] const Entry* get(const std::string& key) const {
        const auto found = entries.find(key);
        return found == entries.end() ? nullptr : &found->second;
    }
    [[nodiscard]] std::string text(const std::string& key) const {
        return get(key) == nullptr ? "" : get(key)->text;
    }
    [[nodiscard]] bool is_set(const std::string& key) const {
        return is_one_of(lower_case(text(key)), "true 1");
    }
    [[nodiscard]] Sampling::Wrap wrap(const std::string& key) const {
        using enum Sampling::Wrap;
        return text(key) == "clamp_to_edge"     ? edge
               : text(key) == "repeat"          ? repeat
               : text(key) == "mirrored_repeat" ? mirror
                                                : border;
    }

    std::map<std::string, Entry> entries;

private:
    void read(const std::shared_ptr<const Source>& file) {
        open_.push_back(file->path);
        std::vector<Entry> references;
        int number = 0;
        for (std::string_view line : split(file->text, '\n')) {
            const Location at{file, ++number, 1};
            line = trim(line);
            if (line.starts_with("#reference") || line.starts_with("#include"))
                references.push_back({std::string(quoted_or_first_word(line.substr(
                                          std::min(line.find_first_of(" \t\""), line.size())))),
                                      at});
            const std::size_t equals = line.find('=');
            // Of two lines with one key, the first counts.
            if (equals != std::string_view::npos && !line.starts_with('#') &&
                !line.starts_with("//"))
                entries.try_emplace(
                    std::string(trim(line.substr(0, equals))),
                    Entry{std::string(quoted_or_first_word(line.substr(equals + 1))), at});
        }
        // Of two references, the later counts.
        for (auto each = references.rbegin(); each != references.rend(); ++each) {
            const std::shared_ptr<const Source> other = find_(each->text, each->at, false);
            if (std::ranges::count(open_, other->path) > 0)
                error_at(each->at, "this reference leads in a circle back to {}", other->path);
            if (open_.size() >= limits::include_depth)
                error_at(each->at, "references are nested more than {} deep",
                         limits::include_depth);
            if (done_.insert(other->path).second) read(other);
        }
        open_.pop_back();
    }

    const SlangFinder& find_;
    std::vector<std::string> open_;
    std::set<std::string> done_;
};

SlangPreset::Scale scale_of(const SlangKeys& keys, int pass, char axis) {
    const auto either = [&](std::string_view key) {
        const SlangKeys::Entry* both = keys.get(fmt::format("{}{}", key, pass));
        return both != nullptr ? both : keys.get(fmt::format("{}_{}{}", key, axis, pass));
    };
    const SlangKeys::Entry* type = either("scale_type");
    if (type == nullptr || type->text.empty()) return {};
    using enum SlangPreset::Scale::Of;
    const std::map<std::string, SlangPreset::Scale::Of> kinds{
        {"source", source}, {"viewport", viewport}, {"absolute", absolute}, {"original", original}};
    if (!kinds.contains(type->text))
        error_at(type->at,
                 "a scale is of the source, the viewport or the original, or absolute; not '{}'",
                 type->text);
    const SlangKeys::Entry* given = either("scale");
    const double factor = given == nullptr ? 1 : leading_number(given->text).value_or(1);
    if (given != nullptr && (factor < 0 || factor > limits::picture_side))
        error_at(given->at, "a scale is from 0 to {}", limits::picture_side);
    return {kinds.at(type->text), factor};
}

SlangPreset::Pass pass_of(const SlangKeys& keys, int number, const SlangFinder& find) {
    const auto key = [&](std::string_view name) { return fmt::format("{}{}", name, number); };
    const SlangKeys::Entry* file = keys.get(key("shader"));
    if (file == nullptr) error_at(keys.get("shaders")->at, "there is no {}", key("shader"));
    return {.file = find(file->text, file->at, false),
            .alias = keys.text(key("alias")),
            .sampling = {keys.is_set(key("filter_linear")), keys.is_set(key("mipmap_input")),
                         keys.wrap(key("wrap_mode"))},
            .scale = {scale_of(keys, number, 'x'), scale_of(keys, number, 'y')},
            .frame_count_modulus = static_cast<int>(std::clamp(
                leading_number(keys.text(key("frame_count_mod"))).value_or(0), 0.0, 1e9)),
            .is_srgb = keys.is_set(key("srgb_framebuffer")),
            .is_float = keys.is_set(key("float_framebuffer"))};
}

}  // namespace

std::optional<double> leading_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double number = 0;
    const bool found =
        std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    return found && std::abs(number) < 1e30 ? std::optional(number) : std::nullopt;
}

std::string_view quoted_or_first_word(std::string_view text) {
    text = trim(text);
    return text.starts_with('"') ? text.substr(1, text.find('"', 1) - 1)
                                 : text.substr(0, text.find_first_of(" \t#\""));
}

SlangPreset read_slang_preset(const std::shared_ptr<const Source>& source,
                              const SlangFinder& find) {
    const SlangKeys keys(source, find);
    const SlangKeys::Entry* count = keys.get("shaders");
    if (count == nullptr)
        bad_input("{}: it has no line 'shaders = N', and refers to no preset that has",
                  source->path);
    const double passes = leading_number(count->text).value_or(0);
    if (passes < 1 || passes > most_slang_passes)
        error_at(count->at, "a preset has from 1 to {} shaders", most_slang_passes);
    SlangPreset preset;
    for (int number = 0; number < static_cast<int>(passes); ++number)
        preset.passes.push_back(pass_of(keys, number, find));
    const std::string pictures = keys.text("textures");
    for (const std::string_view each : split(pictures, ';')) {
        const std::string name(trim(each));
        const SlangKeys::Entry* file = keys.get(name);
        if (file == nullptr) continue;
        std::string path = file->text;
        std::ranges::replace(path, '\\', '/');
        const bool is_linear =
            keys.get(name + "_linear") == nullptr || keys.is_set(name + "_linear");
        preset.pictures.push_back(
            {name,
             (Path(file->at.source->path).parent_path() / path).lexically_normal(),
             file->at,
             {is_linear, keys.is_set(name + "_mipmap"), keys.wrap(name + "_wrap_mode")}});
    }
    for (const auto& [key, entry] : keys.entries) {
        if (const std::optional<double> number = leading_number(entry.text))
            preset.numbers[key] = *number;
    }
    return preset;
}

}  // namespace baton::effect
