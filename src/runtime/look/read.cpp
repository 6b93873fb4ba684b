// Reading presets.
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "runtime/look/paths.hpp"

namespace baton {
namespace {

class Reader {
public:
    explicit Reader(std::string origin) : origin_(std::move(origin)) {}

    [[nodiscard]] Preset read(const toml::table& table) const {
        // The version comes first: a later one may have keys that this one does not know.
        const toml::node* version = table.get("version");
        if (version == nullptr)
            bad_input("{}: not a preset: it has no 'version = 1' line", origin_);
        if (const int found = whole(*version, 1, 1 << 30); found > preset::version) {
            bad_input(
                "{}: this preset is version {}, from a later baton; this one reads up to version "
                "{}",
                origin_, found, preset::version);
        }
        only(table,
             "version description scene environment camera size grid time frame format effects "
             "deformers iterations precision layers alpha in_space fps");
        Preset preset;
        for (const auto& [key, node] : table) {
            if (key == "description") preset.description = text(node);
            if (key == "scene") preset.scene = text(node);
            if (key == "environment") preset.environment = text(node);
            if (key == "camera") preset.camera = camera(node, preset.camera_keys);
            if (key == "fps") preset.fps = number(node);
            if (key == "fps" && (preset.fps < 0.001 || preset.fps > 1e6))
                reject(node.source(), "expected a number from 0.001 to 1000000");
            if (key == "size") preset.size = size(node, 1, limits::picture_side);
            if (key == "grid") preset.grid = size(node, 2, 4096);
            if (key == "time") preset.time = number(node);
            if (key == "frame") preset.frame = whole(node, 0, 1 << 30);
            if (key == "format") preset.format = format(node);
            if (key == "effects") preset.effects = chain(node);
            if (key == "deformers") preset.deformers = chain(node);
            if (key == "iterations") preset.iterations = whole(node, 1, limits::iterations);
            if (key == "precision") preset.precision = whole(node, 32, 64);
            if (key == "precision" && preset.precision % 32 != 0)
                reject(node.source(), "expected 32 or 64");
            if (key == "in_space") preset.in_space = text(node);
            if (key == "alpha") preset.alpha = alpha_named(text(node));
            if (key == "alpha" && !preset.alpha)
                reject(node.source(), "expected none, straight or premultiplied");
            if (key != "layers") continue;
            for (const auto& [name, path] : as_table(node))
                preset.layers[std::string(name)] = text(path);
        }
        return preset;
    }

    [[noreturn]] void reject(const toml::source_region& at, std::string_view why) const {
        bad_input("{}:{}:{}: {}", origin_, at.begin.line, at.begin.column, why);
    }

private:
    void only(const toml::table& table, std::string_view keys) const {
        const std::vector<std::string_view> known = words(keys);
        for (const auto& [key, node] : table) {
            if (is_one_of(key.str(), keys)) continue;
            reject(key.source(), fmt::format("unknown key '{}'{}", key.str(),
                                             suggestion(key.str(), {known.begin(), known.end()})));
        }
    }

    [[nodiscard]] const toml::table& as_table(const toml::node& node) const {
        if (!node.is_table()) reject(node.source(), "expected a table");
        return *node.as_table();
    }

    [[nodiscard]] const toml::array& as_array(const toml::node& node, std::size_t count) const {
        if (!node.is_array() || node.as_array()->size() != count)
            reject(node.source(), fmt::format("expected {} numbers in [ ]", count));
        return *node.as_array();
    }

    [[nodiscard]] std::string text(const toml::node& node) const {
        if (!node.is_string()) reject(node.source(), "expected text in quotes");
        return node.as_string()->get();
    }

    [[nodiscard]] double number(const toml::node& node) const {
        const double value = node.is_number() ? node.value_or(double{NAN}) : NAN;
        if (!(std::abs(value) < 1e38)) reject(node.source(), "expected a finite number");
        return value;
    }

    [[nodiscard]] int whole(const toml::node& node, int low, int high) const {
        const double value = number(node);
        if (value < low || value > high || value != std::floor(value)) {
            reject(node.source(), fmt::format("expected a whole number from {} to {}", low, high));
        }
        return static_cast<int>(value);
    }

    [[nodiscard]] Size size(const toml::node& node, int low, int high) const {
        const toml::array& sides = as_array(node, 2);
        return {whole(sides[0], low, high), whole(sides[1], low, high)};
    }

    [[nodiscard]] Format format(const toml::node& node) const {
        for (const Format each : {Format::rgba8, Format::rgba16f, Format::rgba32f}) {
            if (text(node) == name_of(each)) return each;
        }
        reject(node.source(), "expected rgba8, rgba16f or rgba32f");
    }

    [[nodiscard]] Key key_frame(const toml::node& node) const {
        const toml::table& table = as_table(node);
        only(table, "time value ease");
        if (!table.contains("time") || !table.contains("value"))
            reject(node.source(), "a key needs a time and a value");
        Key key{number(table.at("time"))};
        if (const toml::array* parts = table.at("value").as_array()) {
            for (const toml::node& part : *parts) key.value.push_back(number(part));
        } else {
            key.value = {number(table.at("value"))};
        }
        if (const toml::node* ease = table.get("ease")) {
            const auto* const found = std::ranges::find(preset::ease_names, text(*ease));
            if (found == preset::ease_names.end())
                reject(ease->source(), "expected linear, smooth or hold");
            key.ease = static_cast<Key::Ease>(found - preset::ease_names.begin());
        }
        return key;
    }

    [[nodiscard]] Keys keys(const toml::node& node) const {
        Keys all;
        for (const auto& [name, entries] : as_table(node)) {
            if (!entries.is_array() || entries.as_array()->empty())
                reject(entries.source(), "expected keys, as in [{ time = 0, value = 1 }]");
            std::vector<Key>& list = all[std::string(name)];
            for (const toml::node& entry : *entries.as_array()) {
                list.push_back(key_frame(entry));
                if (list.back().value.empty() || list.back().value.size() != list[0].value.size())
                    reject(entry.source(), "each key needs equally many numbers, and at least one");
            }
            std::ranges::stable_sort(list, {}, &Key::time);
        }
        return all;
    }

    [[nodiscard]] Camera camera(const toml::node& node, Keys& moves) const {
        only(as_table(node), "yaw pitch distance target fov orbit keys");
        Camera result;
        for (const auto& [key, value] : as_table(node)) {
            if (key == "yaw") result.yaw = number(value);
            if (key == "pitch") result.pitch = number(value);
            if (key == "distance") result.distance = number(value);
            if (key == "fov") result.fov = number(value);
            if (key == "orbit") result.orbit = number(value);
            for (std::size_t i = 0; key == "target" && i < 3; ++i)
                result.target[i] = number(as_array(value, 3)[i]);
            if (key != "keys") continue;
            only(as_table(value), "yaw pitch distance target fov orbit");
            moves = keys(value);
        }
        check(result, node);
        for (const auto& [name, list] : moves) {
            Camera moved = result;
            const std::span<double> member = members_of(moved).at(name);
            if (list[0].value.size() != member.size())
                reject(node.source(),
                       fmt::format("a key of {} has {} numbers", name, member.size()));
            for (const Key& key : list) {
                std::ranges::copy(key.value, member.begin());
                check(moved, node);
            }
        }
        return result;
    }

    void check(const Camera& lens, const toml::node& node) const {
        if (lens.distance <= 0 || lens.fov <= 0 || lens.fov >= 180 || std::abs(lens.pitch) >= 90) {
            reject(node.source(),
                   "a camera needs a distance above 0, a fov below 180 and a pitch within 90 of "
                   "level");
        }
    }

    /// A value as `-e` writes it.
    [[nodiscard]] std::string value(const toml::node& node) const {
        if (node.is_string()) return text(node);
        if (node.is_boolean()) return node.value_or(false) ? "1" : "0";
        if (!node.is_array()) return fmt::format("{}", number(node));
        std::vector<std::string> parts;
        for (const toml::node& part : *node.as_array())
            parts.push_back(fmt::format("{}", number(part)));
        return join(parts, ",");
    }

    [[nodiscard]] Chain chain(const toml::node& node) const {
        if (!node.is_array())
            reject(node.source(),
                   "expected a list of steps, each under [[effects]] or [[deformers]]");
        if (node.as_array()->size() > limits::chain_steps) {
            reject(node.source(), fmt::format("a chain has at most {} steps", limits::chain_steps));
        }
        Chain steps;
        for (const toml::node& entry : *node.as_array()) {
            only(as_table(entry), "name enabled values keys");
            Step& step = steps.emplace_back();
            for (const auto& [key, item] : as_table(entry)) {
                if (key == "name") step.effect = text(item);
                if (key == "enabled" && !item.is_boolean())
                    reject(item.source(), "expected true or false");
                if (key == "enabled") step.enabled = item.value_or(true);
                if (key == "keys") step.keys = keys(item);
                if (key != "values") continue;
                for (const auto& [name, setting] : as_table(item)) {
                    if (name != "step" || !setting.is_table()) {
                        step.values[std::string(name)] = value(setting);
                        continue;
                    }
                    // TOML reads `values.step.iterations` as a table.
                    for (const auto& [own, inner] : as_table(setting))
                        step.values["step." + std::string(own)] = value(inner);
                }
            }
            if (step.effect.empty()) reject(entry.source(), "this step has no name");
        }
        return steps;
    }

    std::string origin_;
};

}  // namespace

std::map<std::string, std::span<double>> members_of(Camera& camera) {
    return {{"yaw", {&camera.yaw, 1}},           {"pitch", {&camera.pitch, 1}},
            {"distance", {&camera.distance, 1}}, {"target", camera.target},
            {"fov", {&camera.fov, 1}},           {"orbit", {&camera.orbit, 1}}};
}

Preset parse_preset(const std::string& text, const std::string& origin, NativeCode native) {
    const Reader reader(origin);
    const std::string plain = normalise_text(text);
    // The parser recurses once for each part of a dotted key, with no limit of its own.
    for (const std::string_view line : split(plain, '\n')) {
        if (line.size() > 8192) bad_input("{}: not a preset: a line is too long", origin);
    }
    Preset preset;
    try {
        preset = reader.read(toml::parse(plain));
    } catch (const toml::parse_error& error) {
        reader.reject(error.source(), error.description());
    }
    const Path folder = Path(origin).parent_path();
    preset::change_paths(preset, [&](const std::string& path) {
        return (folder / path).lexically_normal().string();
    });
    if (native == NativeCode::refused) preset::refuse_native_code(preset, origin);
    return preset;
}

Preset load_preset(const std::string& name_or_path, NativeCode native) {
    if (const auto text = find_embedded("media/" + name_or_path + ".toml"))
        return parse_preset(std::string(*text), name_or_path);
    std::error_code unknown;
    if (!is_path(name_or_path) && !std::filesystem::exists(name_or_path, unknown)) {
        bad_input("there is no preset named '{}'{}", name_or_path,
                  suggestion(name_or_path, embedded_names("media")));
    }
    return parse_preset(read_file(name_or_path, limits::text_bytes), name_or_path, native);
}

}  // namespace baton
