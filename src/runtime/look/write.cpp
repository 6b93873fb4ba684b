// Writing presets. toml++ sorts keys and pads floats to 17 digits, so the layout is made here.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/chain.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "runtime/look/document.hpp"
#include "runtime/look/paths.hpp"

namespace baton {
namespace {

std::string in_quotes(std::string_view text) {
    std::string written = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') written += '\\';
        written += static_cast<unsigned char>(c) < ' ' || c == 127
                       ? fmt::format("\\u{:04x}", static_cast<int>(c))
                       : std::string(1, c);
    }
    return written + '"';
}

/// A long list takes several lines, since a preset's lines have a limit.
std::string list_of(const std::vector<std::string>& numbers) {
    constexpr std::size_t in_line = 16;
    std::string text = "[";
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const bool breaks = numbers.size() > in_line && i % in_line == 0;
        text += fmt::format("{}{}{}", i > 0 ? "," : "",
                            breaks  ? "\n  "
                            : i > 0 ? " "
                                    : "",
                            numbers[i]);
    }
    return text + "]";
}

/// A number or a list of them, if reading that back gives the same text; else a string. A long
/// list is always a list.
std::string value(const std::string& text) {
    const bool is_long = text.size() > 4096;
    std::vector<std::string> numbers;
    for (const std::string_view part : split(text, ',')) {
        const std::optional<double> number = to_number(trim(part));
        if (is_long && number) {
            numbers.push_back(fmt::format("{}", *number));
            continue;
        }
        if (!number || std::abs(*number) > 1e15 || fmt::format("{}", *number) != part ||
            part == "-0")
            return in_quotes(text);
        numbers.emplace_back(part);
    }
    return numbers.size() == 1 ? numbers[0] : list_of(numbers);
}

std::string key_lists(const Keys& keys) {
    std::string text;
    for (const auto& [name, list] : keys) {
        text += fmt::format("keys.{} = [\n", preset::key_text(name));
        for (const Key& each : list) {
            const std::string numbers = fmt::format("{}", fmt::join(each.value, ", "));
            text += fmt::format("  {{ time = {}, value = {}, ease = {} }},\n", each.time,
                                each.value.size() == 1 ? numbers : "[" + numbers + "]",
                                in_quotes(preset::ease_names.at(static_cast<int>(each.ease))));
        }
        text += "]\n";
    }
    return text;
}

int version_for(const Preset& p) {
    const auto keyed = [](const std::optional<Chain>& chain) { return chain && has_keys(*chain); };
    return p.fps || !p.camera_keys.empty() || keyed(p.effects) || keyed(p.deformers) ? 2 : 1;
}

std::string tables(std::string_view name, const Chain& chain) {
    std::string text;
    for (const Step& step : chain) {
        text += fmt::format("\n[[{}]]\nname = {}\n{}", name, in_quotes(step.effect),
                            step.enabled ? "" : "enabled = false\n");
        for (const auto& [parameter, setting] : step.values)
            text += fmt::format("values.{} = {}\n", preset::key_text(parameter), value(setting));
        text += key_lists(step.keys);
    }
    return text;
}

}  // namespace

std::string preset::key_text(const std::string& name) {
    const bool bare = !name.empty() &&
                      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
                          std::string::npos;
    return bare ? name : in_quotes(name);
}

std::string spell_preset(const Preset& preset, const std::string& destination) {
    Preset p = preset;
    preset::change_paths(p, [&](const std::string& path) {
        const Path absolute = std::filesystem::absolute(path).lexically_normal();
        if (destination.empty()) return absolute.string();
        const Path relative = absolute.lexically_relative(
            std::filesystem::absolute(destination).lexically_normal().parent_path());
        return as_path(relative.string());
    });
    std::string text = fmt::format("version = {}\n", version_for(p));
    if (!p.description.empty()) text += fmt::format("description = {}\n", in_quotes(p.description));
    if (!p.scene.empty()) text += fmt::format("scene = {}\n", in_quotes(p.scene));
    if (!p.environment.empty()) text += fmt::format("environment = {}\n", in_quotes(p.environment));
    if (p.size) text += fmt::format("size = [{}, {}]\n", p.size->width, p.size->height);
    if (p.grid) text += fmt::format("grid = [{}, {}]\n", p.grid->width, p.grid->height);
    if (p.time != 0) text += fmt::format("time = {}\n", p.time);
    if (p.frame != 0) text += fmt::format("frame = {}\n", p.frame);
    if (p.fps) text += fmt::format("fps = {}\n", *p.fps);
    if (p.format) text += fmt::format("format = {}\n", in_quotes(name_of(*p.format)));
    if (p.alpha && p.alpha != Alpha::opaque)
        text += fmt::format("alpha = {}\n", in_quotes(name_of(*p.alpha)));
    if (!p.in_space.empty()) text += fmt::format("in_space = {}\n", in_quotes(p.in_space));
    if (p.iterations != 1) text += fmt::format("iterations = {}\n", p.iterations);
    if (p.precision != 32) text += fmt::format("precision = {}\n", p.precision);
    if (p.effects && p.effects->empty()) text += "effects = []\n";
    if (p.deformers && p.deformers->empty()) text += "deformers = []\n";
    if (!p.camera && !p.camera_keys.empty()) p.camera.emplace();
    if (const auto& c = p.camera) {
        text += fmt::format(
            "\n[camera]\nyaw = {}\npitch = {}\ndistance = {}\ntarget = [{}, {}, {}]\nfov = "
            "{}\norbit = {}\n",
            c->yaw, c->pitch, c->distance, c->target[0], c->target[1], c->target[2], c->fov,
            c->orbit);
        text += key_lists(p.camera_keys);
    }
    if (!p.layers.empty()) text += "\n[layers]\n";
    for (const auto& [name, path] : p.layers)
        text += fmt::format("{} = {}\n", preset::key_text(name), in_quotes(path));
    return text + tables("effects", p.effects.value_or(Chain{})) +
           tables("deformers", p.deformers.value_or(Chain{}));
}

}  // namespace baton
