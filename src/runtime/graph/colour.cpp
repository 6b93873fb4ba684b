// The rewrite that converts colour spaces, YCbCr and unusual depths.
#include <algorithm>
#include <glm/glm.hpp>

#include "compiler/effect/mpv.hpp"
#include "core/colour.hpp"
#include "core/format.hpp"
#include "runtime/graph/rewrites.hpp"

namespace baton::runtime {
namespace {

using Nodes = std::vector<effect::Instance>;
using Values = std::map<std::string, effect::Numbers>;

/// The largest number that the image stores, as a fraction of the largest that its format could.
double largest_code(const ImageDescription& image) {
    return image.bits == 0 ? 1 : ((1 << image.bits) - 1) / 65535.0;
}

/// From RGB and a 1 to the stored numbers, which kernels see as fractions from 0 to 1.
glm::dmat4 to_codes(const ImageDescription& image) {
    const double top = largest_code(image);
    if (!image.ycbcr) return {glm::dmat3(top)};
    using enum YCbCr::Matrix;
    const YCbCr::Matrix matrix = image.ycbcr->matrix;
    const auto [red, blue] = matrix == bt709      ? std::pair{0.2126, 0.0722}
                             : matrix == fcc      ? std::pair{0.3, 0.11}
                             : matrix == smpte240 ? std::pair{0.212, 0.087}
                             : matrix == bt2020   ? std::pair{0.2627, 0.0593}
                                                  : std::pair{0.299, 0.114};
    const int bits = image == Format::rgba8 ? 8 : image.bits == 0 ? 16 : image.bits;
    // The standards give their ranges for eight bits.
    const double unit = top * (1 << (bits - 8)) / ((1 << bits) - 1);
    const bool full = image.ycbcr->full_range;
    const glm::dvec3 luma(red, 1 - red - blue, blue);
    const double chroma = full ? top : 224 * unit;
    return glm::transpose(
        glm::dmat4(glm::dvec4(luma * (full ? top : 219 * unit), full ? 0 : 16 * unit),
                   glm::dvec4((glm::dvec3(0, 0, 1) - luma) * chroma / (2 - 2 * blue), 128 * unit),
                   glm::dvec4((glm::dvec3(1, 0, 0) - luma) * chroma / (2 - 2 * red), 128 * unit),
                   glm::dvec4(0, 0, 0, 1)));
}

/// Makes the nodes between linear Rec.709 and what one image stores.
class Conversions {
public:
    Conversions(effect::Library& library, const ImageDescription& image)
        : library_(library), image_(image) {}

    /// The planner converts sRGB and linear Rec.709 by itself.
    void colour_space(Nodes& nodes, bool encodes) const {
        const ColourSpace space = space_of(image_);
        if (space == srgb_space || space == linear_space || space == data_space) return;
        const ColourMatrix rows = (encodes ? matrix_to : matrix_from)(space.primaries);
        Values values{{"direction", {encodes ? 1.0 : 0.0}},
                      {"transfer", {static_cast<double>(space.transfer)}},
                      {"gamma", {space.gamma}}};
        for (int row = 0; row < 3; ++row)
            values["gamut" + std::to_string(row)] = {rows[3 * row], rows[3 * row + 1],
                                                     rows[3 * row + 2]};
        nodes.push_back(helper_node(library_, "colour_space", values));
    }

    /// `room` is how far RGB may lie beyond 0 to 1.
    void code_values(Nodes& nodes, bool encodes, double room) const {
        if (!image_.ycbcr && image_.bits == 0) return;
        const double top = largest_code(image_);
        const glm::dmat4 rows =
            glm::transpose(encodes ? to_codes(image_) : glm::inverse(to_codes(image_)));
        // A missing alpha is read as 1, which stays 1.
        const bool scales_alpha = encodes || PixelLayout(image_).channels == 4;
        Values values{{"alpha_scale",
                       {!scales_alpha ? 1
                        : encodes     ? top
                                      : 1 / top}},
                      {"room", {room}},
                      {"limits", {encodes ? 0.0 : -4.0, encodes ? top : 4}}};
        for (int row = 0; row < 3; ++row)
            values["matrix" + std::to_string(row)] = {rows[row].x, rows[row].y, rows[row].z,
                                                      rows[row].w};
        add(nodes, "code_values", values);
    }

    void dither(Nodes& nodes) const { add(nodes, "dithered_codes", {}); }

    /// With `restores`, chroma that was interpolated from the same grid gets its old samples back.
    void chroma(Nodes& nodes, bool encodes, bool restores = false) const {
        if (!image_.ycbcr) return;
        const YCbCr& planes = *image_.ycbcr;
        // Only blocks of two pixels are filtered, and fields are never mixed.
        const std::array halved{planes.subsampling.width == 2,
                                planes.subsampling.height == 2 && !planes.interlaced};
        if (!halved[0] && !halved[1]) return;
        Values values{{"rows", {image_.top_row_first ? 1.0 : 0.0}}};
        for (const int axis : {0, 1}) {
            const double siting = planes.siting.at(axis);
            if (encodes) {
                values[axis == 0 ? "across" : "down"] = {!halved.at(axis) ? 0.0
                                                         : siting < 0.25  ? 1
                                                                          : 2};
            } else {
                values["before"].push_back(halved.at(axis) ? siting / 2 : 0);
                values["after"].push_back(halved.at(axis) ? (1 - siting) / 2 : 0);
            }
        }
        if (encodes && planes.interlaced && planes.subsampling.height == 2) values["down"] = {3};
        if (restores) values["filter"] = {1};
        add(nodes, encodes ? "chroma_down" : "chroma_up", values);
    }

private:
    void add(Nodes& nodes, const std::string& helper, Values values) const {
        values["space"] = {space_of(image_) == srgb_space ? 1.0 : 0.0};
        nodes.push_back(helper_node(library_, helper, values));
    }

    effect::Library& library_;
    const ImageDescription& image_;
};

/// Puts the nodes between `source` and all that reads it, and gives what is read now.
Edge splice(EffectGraph& graph, const Edge& source, Nodes nodes) {
    Edge last = source;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        nodes[i].inputs["src"] = last;
        last = graph.insert(i, std::move(nodes[i]));
    }
    graph.redirect(source, last, nodes.size());
    return last;
}

/// A shader of mpv's that hooks the planes of the frame as it came gets a clip's own. It makes RGB
/// of them itself, so that works only where the clip's RGB is what shaders see.
void give_own_planes(EffectGraph& graph, const Edge& decoded, const ImageDescription& clip) {
    if (!clip.ycbcr || clip.ycbcr->interlaced || space_of(clip) != srgb_space ||
        PixelLayout(clip).channels == 4)
        return;
    std::set<Edge> unchanged{decoded};
    for (effect::Instance& node : graph.nodes) {
        if (!node.effect->hooks || !unchanged.contains(node.inputs.at("src"))) continue;
        if (node.effect->code->empty()) unchanged.insert(Edge::from(node.id));
        const auto [from, to, chroma] = effect::plane_parameters;
        if (node.effect->find(chroma) < 0) continue;
        node.inputs["src"] = Edge::frame();
        const glm::dmat4 scale(glm::dmat3(1 / largest_code(clip)));
        for (const auto& [name, matrix] :
             {std::pair{from, scale}, {to, glm::inverse(scale * to_codes(clip))}}) {
            const glm::dmat4 rows = glm::transpose(matrix);
            for (int row = 0; row < 3; ++row)
                node.values[node.effect->find(fmt::format("{}{}", name, row))] = {
                    rows[row].x, rows[row].y, rows[row].z, rows[row].w};
        }
        const YCbCr& planes = *clip.ycbcr;
        node.values[node.effect->find(chroma)] = {1.0 * planes.subsampling.width,
                                                  1.0 * planes.subsampling.height, planes.siting[0],
                                                  planes.siting[1]};
    }
}

}  // namespace

void convert_colour(EffectGraph& graph, const Settings& settings, const ColourLayers& layers,
                    effect::Library& library) {
    const ImageDescription& in = settings.format;
    const ImageDescription& out = settings.out_format;
    // A frame that only passes through keeps whatever its two forms have in common, exactly.
    const bool passes = graph.nodes.empty() && graph.output == Edge::frame();
    const bool same_space = passes && space_of(in) == space_of(out);
    const auto grid_of = [](const ImageDescription& image) {
        const YCbCr planes = image.ycbcr.value_or(YCbCr{.subsampling = {1, 1}});
        return std::tuple(planes.subsampling, planes.siting, planes.interlaced,
                          image.top_row_first);
    };
    const bool same_chroma = passes && grid_of(in) == grid_of(out);
    if (same_space && in == out.storage && in.bits == out.bits && in.ycbcr == out.ycbcr &&
        same_chroma && PixelLayout(in).channels >= PixelLayout(out).channels)
        return;

    const auto decode = [&](const Edge& source, const ImageDescription& image) {
        const Conversions from(library, image);
        Nodes nodes;
        if (!same_chroma) from.chroma(nodes, false);
        from.code_values(nodes, false, 0);
        if (!same_space) from.colour_space(nodes, false);
        return splice(graph, source, std::move(nodes));
    };
    for (const auto& [name, image] : layers) {
        if (graph.reads(Edge::supplied(name))) decode(Edge::supplied(name), image);
        ImageDescription numbers = image;
        numbers.space = data_space;
        if (graph.reads(Edge::supplied(name, true))) decode(Edge::supplied(name, true), numbers);
    }
    give_own_planes(graph, decode(Edge::frame(), in), in);

    const Conversions to(library, out);
    Nodes nodes;
    const auto is_grey = [](const ImageDescription& image) {
        return image.packing.channels == 1 && image.space != data_space;
    };
    if (!passes && is_grey(in) && is_grey(out)) nodes.push_back(helper_node(library, "grey"));
    if (!same_space) to.colour_space(nodes, true);
    // A movie that only passes through keeps even the codes that a player would clip.
    to.code_values(nodes, true, passes && in.ycbcr ? 2 : 0);
    if (!same_chroma) to.chroma(nodes, true, grid_of(in) == grid_of(out));
    if (out.ycbcr && out == Format::rgba8 && in != Format::rgba8 && in != Format::rgb8)
        to.dither(nodes);
    for (effect::Instance& node : nodes) graph.append(std::move(node));
}

}  // namespace baton::runtime
