// Which channels of an EXR belong together, and what each group is for.
#include <ImfChannelList.h>
#include <ImfPartType.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "media/pictures/exr.hpp"

namespace baton::media {
namespace {

using Kind = ExrLayer::Kind;
/// From the last word of a channel's name, in lower case, to its whole name.
using Group = std::map<std::string, std::string>;

std::string take(Group& group, std::string_view spellings) {
    for (const std::string_view spelling : words(spellings)) {
        if (auto found = group.extract(std::string(spelling))) return found.mapped();
    }
    return "";
}

void add_layers(std::vector<ExrLayer>& layers, int part, const std::string& name, Group group) {
    const auto count = [&](std::string_view spellings) {
        return std::ranges::count_if(
            group, [&](const auto& each) { return is_one_of(each.first, spellings); });
    };
    const std::string alpha = group.size() > 1 ? take(group, "a alpha") : "";
    const auto add = [&](Kind kind, const std::array<std::string, 3>& c) {
        layers.push_back({part, name, kind, {c[0], c[1], c[2], alpha}});
    };
    if (count("r g b red green blue") > 1) {
        add(Kind::colour, {take(group, "r red"), take(group, "g green"), take(group, "b blue")});
    } else if (count("x y") == 2 || count("u v") == 2) {
        add(Kind::data, {take(group, "x u"), take(group, "y v"), take(group, "z w")});
    } else if (count("ry by") > 0) {
        add(Kind::chroma, {take(group, "y"), take(group, "ry"), take(group, "by")});
    } else if (count("y") == 1 || (group.size() == 1 && !name.empty())) {
        const Kind kind = count("y") == 1 ? Kind::luminance : Kind::data;
        const std::string grey = take(group, kind == Kind::luminance ? "y" : group.begin()->first);
        add(kind, {grey, grey, grey});
    }
    for (const auto& [last, channel] : group)
        layers.push_back(
            {part,
             channel,
             Kind::data,
             {channel, channel, channel, name.empty() && layers.empty() ? alpha : ""}});
}

bool has_word(const ExrLayer& layer, std::string_view known) {
    const std::string name = lower_case(layer.name);
    return std::ranges::any_of(split(name, '.'),
                               [&](std::string_view word) { return is_one_of(word, known); });
}

bool is_deep(const Imf::Header& part) {
    return part.hasType() && Imf::isDeepData(part.type());
}

}  // namespace

std::vector<ExrLayer> layers_of(std::span<const Imf::Header> parts) {
    std::vector<ExrLayer> layers;
    for (int part = 0; part < std::ssize(parts); ++part) {
        if (is_deep(parts[part])) continue;
        const std::string own = parts.size() > 1 ? parts[part].name() : "";
        std::map<std::string, Group> groups;
        for (auto each = parts[part].channels().begin(); each != parts[part].channels().end();
             ++each) {
            const std::string channel = each.name();
            const std::size_t dot = channel.rfind('.');
            groups[dot == std::string::npos ? "" : channel.substr(0, dot)].emplace(
                lower_case(channel.substr(dot + 1)), channel);
        }
        for (const auto& [prefix, group] : groups)
            add_layers(layers, part, prefix.empty() ? own : prefix, group);
    }
    return layers;
}

const ExrLayer& main_layer(const std::vector<ExrLayer>& layers) {
    return *std::ranges::min_element(layers, {}, [](const ExrLayer& layer) {
        const bool colours = layer.kind == Kind::colour || layer.kind == Kind::chroma;
        if (!colours) return layer.kind == Kind::luminance ? 4 : has_word(layer, "a alpha") ? 6 : 5;
        if (layer.name.empty() || layer.name == "result") return 0;
        return has_word(layer, "combined beauty rgba rgb")                        ? 1
               : has_word(layer, "main final finalimage image c ci color colour") ? 2
                                                                                  : 3;
    });
}

const ExrLayer* find_pass(const std::vector<ExrLayer>& layers, std::string_view role,
                          const ExrLayer& picture) {
    const std::string_view known = role == "depth"    ? "depth z zdepth z_depth pz"
                                   : role == "normal" ? "normal normals n"
                                   : role == "motion"
                                       ? "motion vector velocity motionvector motionvectors mv"
                                       : "";
    const std::string render = picture.name.substr(0, picture.name.find('.') + 1);
    const ExrLayer* found = nullptr;
    for (const ExrLayer& layer : layers) {
        const bool grey = layer.channels[0] == layer.channels[1];
        // The Z that is left over from a pass of four vectors is no depth.
        const bool stray = layer.name == layer.channels[0] &&
                           layer.name.find('.') != std::string::npos && !has_word(layer, "depth");
        if (!has_word(layer, known) || stray || (grey && role != "depth")) continue;
        if (found == nullptr ||
            (layer.name.starts_with(render) && !found->name.starts_with(render)))
            found = &layer;
    }
    return found;
}

ExrLayer find_layer(std::span<const Imf::Header> parts, const std::string& wanted,
                    const std::string& file) {
    const std::vector<ExrLayer> layers = layers_of(parts);
    std::vector<ExrLayer> all = layers;
    for (int part = 0; part < std::ssize(parts); ++part) {
        std::vector<ExrLayer> own = layers;
        std::erase_if(own, [&](const ExrLayer& layer) { return layer.part != part; });
        if (own.empty()) continue;
        for (const std::string& name :
             {parts[part].hasName() ? parts[part].name() : "", std::to_string(part)})
            all.emplace_back(main_layer(own)).name = name;
        for (auto each = parts[part].channels().begin(); each != parts[part].channels().end();
             ++each) {
            const std::string channel = each.name();
            const bool plain = channel.find('.') == std::string::npos;
            all.push_back({part,
                           plain && parts.size() > 1 ? parts[part].name() + "." + channel : channel,
                           Kind::data,
                           {channel, channel, channel, ""}});
        }
    }
    const auto fit = [&](const ExrLayer& layer) {
        const std::string name = lower_case(layer.name);
        return layer.name == wanted                       ? 0
               : name == lower_case(wanted)               ? 1
               : name.ends_with("." + lower_case(wanted)) ? 2
                                                          : 3;
    };
    if (const ExrLayer best = std::ranges::min(all, {}, fit); fit(best) < 3) return best;
    if (const ExrLayer* pass = find_pass(layers, lower_case(wanted), {})) return *pass;
    // A view layer of Blender's has its passes under it.
    std::vector<ExrLayer> under = layers;
    std::erase_if(under, [&](const ExrLayer& layer) {
        return !lower_case(layer.name).starts_with(lower_case(wanted) + ".");
    });
    if (!under.empty()) return main_layer(under);
    std::vector<std::string> names;
    names.reserve(layers.size());
    for (const ExrLayer& layer : layers) names.push_back(layer.name.empty() ? "0" : layer.name);
    bad_input("{}: it has no layer, part or channel '{}'{}", file, wanted,
              suggestion(wanted, names));
}

}  // namespace baton::media
