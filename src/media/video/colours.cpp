#include "media/video/colours.hpp"

#include <fmt/ranges.h>

#include <glm/glm.hpp>

#include "core/files.hpp"

namespace baton::video {
namespace {

/// From RGB to the codes of Y, Cb and Cr, as shares of `most`.
glm::dmat4 to_codes(const Colours& colours, double most) {
    const int code = colours.matrix;
    const auto [red, blue] = code == 1                 ? std::pair{0.2126, 0.0722}
                             : code == 4               ? std::pair{0.3, 0.11}
                             : code == 7               ? std::pair{0.212, 0.087}
                             : code == 9 || code == 10 ? std::pair{0.2627, 0.0593}
                                                       : std::pair{0.299, 0.114};
    const double unit = (1 << colours.bits) / 256.0;
    const double whole = 256 * unit - 1;
    const glm::dvec3 luma(red, 1 - red - blue, blue);
    const double chroma = colours.full_range ? whole : 224 * unit;
    const glm::dmat4 columns(
        glm::dvec4(luma * (colours.full_range ? whole : 219 * unit),
                   colours.full_range ? 0 : 16 * unit),
        glm::dvec4((glm::dvec3(0, 0, 1) - luma) * chroma / (2 - 2 * blue), 128 * unit),
        glm::dvec4((glm::dvec3(1, 0, 0) - luma) * chroma / (2 - 2 * red), 128 * unit),
        glm::dvec4(0, 0, 0, most));
    return glm::transpose(columns / most);
}

Step conversion(Settings& settings, const std::string& name, const glm::dmat4& matrix,
                const io::ColourSpace& space, bool outwards) {
    settings.sources[name] = embedded("cl/runtime/" + name + ".cl");
    const io::ColourMatrix rows = io::matrix_from(space.primaries);
    glm::dmat3 gamut;
    for (int i = 0; i < 9; ++i) gamut[i % 3][i / 3] = rows[i];
    if (outwards) gamut = glm::inverse(gamut);
    Step step{name};
    for (int row = 0; row < 3; ++row) {
        const glm::dvec4 m = glm::transpose(matrix)[row];
        const glm::dvec3 g = glm::transpose(gamut)[row];
        step.values[fmt::format("matrix{}", row)] = fmt::format("{},{},{},{}", m.x, m.y, m.z, m.w);
        step.values[fmt::format("gamut{}", row)] = fmt::format("{},{},{}", g.x, g.y, g.z);
    }
    step.values["curve"] = space == io::srgb_space            ? "none"
                           : space.curve == io::Curve::pq     ? "pq"
                           : space.curve == io::Curve::hlg    ? "hlg"
                           : space.curve == io::Curve::linear ? "linear"
                                                              : "srgb";
    return step;
}

}  // namespace

io::ColourSpace Colours::space() const {
    const int curve = transfer == 8 || transfer == 16 || transfer == 18 ? transfer : 13;
    return io::space_of({primaries, curve}).value_or(*io::space_of({1, curve}));
}

void read_samples(Settings& settings, const Colours& colours, const io::ColourSpace& space,
                  bool has_alpha) {
    const double most = colours.bits > 8 ? 65535 : 255;
    settings.format = colours.bits > 8 ? Format::rgba16 : Format::rgba8;
    settings.alpha = has_alpha ? Alpha::straight : Alpha::opaque;
    settings.effects.insert(
        settings.effects.begin(),
        conversion(settings, "video_in", glm::inverse(to_codes(colours, most)), space, false));
}

void write_samples(Settings& settings, const Colours& colours, const io::ColourSpace& space) {
    settings.out_format = Format::rgba8;
    settings.out_alpha = Alpha::premultiplied;
    Step step =
        conversion(settings, "video_out", to_codes(colours, (1 << colours.bits) - 1), space, true);
    step.values["depth"] = colours.bits > 8 ? "ten" : "eight";
    // A movie that only passes through keeps even the codes that a player would clip.
    if (settings.effects.size() == 1 && settings.effects[0].effect == "video_in")
        step.values["room"] = "2";
    settings.effects.push_back(std::move(step));
}

}  // namespace baton::video
