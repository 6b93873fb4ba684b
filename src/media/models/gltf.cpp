// A glTF scene as one mesh, and the rig that moves it.
#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "media/models/gltf_file.hpp"
#include "media/models/rig.hpp"

namespace baton::media {
namespace {

class Flattener {
public:
    explicit Flattener(const Path& path) : file_(path), gltf_(file_.parts) {}

    Model run() {
        for (const tinygltf::Node& node : gltf_.nodes) add_node(node);
        for (const int root : file_.at(gltf_.scenes, std::max(gltf_.defaultScene, 0)).nodes)
            place(root, -1, 0);
        const int in_scene = static_cast<int>(rig_.places.size());
        for (const tinygltf::Skin& skin : gltf_.skins) add_skin(skin);
        if (!gltf_.animations.empty()) add_animation(gltf_.animations[0]);
        if (gltf_.animations.size() > 1)
            file_.warn(fmt::format("only the first of its {} animations is played",
                                   gltf_.animations.size()));
        if (!gltf_.cameras.empty()) file_.warn("its cameras are not used");

        const std::vector<glm::dmat4> worlds = rig_.worlds(rig_.nodes_at(0));
        for (int at = 0; at < in_scene; ++at) {
            const tinygltf::Node& node = gltf_.nodes[rig_.places[at].node];
            if (node.mesh < 0) continue;
            for (const tinygltf::Primitive& primitive : gltf_.meshes[node.mesh].primitives)
                add_primitive(primitive, {.place = at, .skin = node.skin},
                              glm::determinant(worlds[at]) < 0);
        }
        if (model_.mesh.indices.empty()) bad_input("{}: the glTF has no triangles", file_.name);
        finish();
        return std::move(model_);
    }

private:
    void add_node(const tinygltf::Node& from) {
        Rig::Node& node = rig_.nodes.emplace_back();
        if (from.matrix.size() == 16) node.matrix = glm::make_mat4(from.matrix.data());
        for (const auto& [property, given] : {std::pair{Rig::translation, &from.translation},
                                              {Rig::rotation, &from.rotation},
                                              {Rig::scale, &from.scale}}) {
            if (given->size() == node.properties[property].size())
                node.properties[property] = *given;
        }
        if (from.mesh < 0) return;
        const tinygltf::Mesh& mesh = file_.at(gltf_.meshes, from.mesh);
        node.properties[Rig::weights] = from.weights.empty() ? mesh.weights : from.weights;
        node.properties[Rig::weights].resize(
            mesh.primitives.empty() ? 0 : mesh.primitives[0].targets.size());
    }

    void place(int node, int parent, int depth) {
        if (depth > limits::nesting || rig_.places.size() > limits::mesh_points / 16)
            file_.reject("its nodes form a loop, or are too many");
        const int at = static_cast<int>(rig_.places.size());
        rig_.places.push_back({node, parent});
        place_of_.try_emplace(node, at);
        for (const int child : file_.at(gltf_.nodes, node).children) place(child, at, depth + 1);
    }

    void add_skin(const tinygltf::Skin& skin) {
        const std::vector<double> unbind = skin.inverseBindMatrices < 0
                                               ? std::vector<double>()
                                               : file_.accessor(skin.inverseBindMatrices, 16);
        std::vector<Rig::Joint>& joints = rig_.skins.emplace_back();
        for (const int node : skin.joints) {
            if (!place_of_.contains(node)) place(node, -1, 0);
            const std::size_t first = 16 * joints.size();
            joints.push_back({place_of_[node], first < unbind.size()
                                                   ? glm::make_mat4(&unbind[first])
                                                   : glm::dmat4(1)});
        }
    }

    void add_animation(const tinygltf::Animation& animation) {
        using Joining = Rig::Track::Joining;
        constexpr std::array<std::string_view, 4> paths{"translation", "rotation", "scale",
                                                        "weights"};
        for (const tinygltf::AnimationChannel& channel : animation.channels) {
            const auto property = static_cast<Rig::Property>(
                std::ranges::find(paths, channel.target_path) - paths.begin());
            if (channel.target_node < 0 || std::ranges::count(paths, channel.target_path) == 0) {
                file_.warn("animation of anything but nodes and morph weights is left out");
                continue;
            }
            const tinygltf::AnimationSampler& keys = file_.at(animation.samplers, channel.sampler);
            const std::size_t width =
                file_.at(rig_.nodes, channel.target_node).properties[property].size();
            if (width == 0) continue;
            Rig::Track track{
                channel.target_node, property,
                keys.interpolation == "STEP"          ? Joining::step
                : keys.interpolation == "CUBICSPLINE" ? Joining::cubic
                                                      : Joining::linear,
                file_.accessor(keys.input, 1),
                file_.accessor(keys.output,
                               property == Rig::weights ? 1 : static_cast<int>(width))};
            if (track.times.empty() || !std::ranges::is_sorted(track.times) ||
                track.values.size() !=
                    track.times.size() * width * (track.joining == Joining::cubic ? 3 : 1))
                file_.reject("an animation's times are out of order, or do not match its values");
            rig_.duration = std::max(rig_.duration, track.times.back());
            rig_.tracks.push_back(std::move(track));
        }
    }

    std::vector<std::uint32_t> triangles(const tinygltf::Primitive& primitive, std::size_t points) {
        std::vector<double> order(points);
        std::iota(order.begin(), order.end(), 0);
        if (primitive.indices >= 0) order = file_.accessor(primitive.indices, 1);
        std::vector<std::uint32_t> corners;
        const bool list = primitive.mode == TINYGLTF_MODE_TRIANGLES;
        for (std::size_t i = 0; i + 2 < order.size(); i += list ? 3 : 1) {
            const bool odd = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1;
            for (const std::size_t k : {primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i,
                                        i + (odd ? 2 : 1), i + (odd ? 1 : 2)}) {
                if (order[k] < 0 || order[k] >= static_cast<double>(points))
                    file_.reject("an index names no point");
                corners.push_back(static_cast<std::uint32_t>(order[k]));
            }
        }
        return corners;
    }

    /// Empty if there is none of that name.
    std::vector<double> attribute(const std::map<std::string, int>& among, const std::string& name,
                                  int components, std::size_t points) {
        if (!among.contains(name)) return {};
        std::vector<double> values = file_.accessor(among.at(name), components);
        if (values.size() != points * components) file_.reject("its attributes differ in length");
        return values;
    }

    void add_movement(const tinygltf::Primitive& primitive, Rig::Piece& piece, std::size_t points) {
        for (const std::map<std::string, int>& target : primitive.targets) {
            const bool flat = !primitive.attributes.contains("NORMAL");
            piece.morphs.push_back(
                {attribute(target, "POSITION", 3, points),
                 flat ? std::vector<double>() : attribute(target, "NORMAL", 3, points)});
            if (target.contains("COLOR_0") || target.contains("TEXCOORD_0"))
                file_.warn("morphs of colours and UVs are left out");
        }
        for (int set = 0; piece.skin >= 0; ++set) {
            std::vector<double> joints =
                attribute(primitive.attributes, fmt::format("JOINTS_{}", set), 4, points);
            std::vector<double> weights =
                attribute(primitive.attributes, fmt::format("WEIGHTS_{}", set), 4, points);
            if (joints.empty() || weights.empty()) break;
            const auto count = static_cast<double>(file_.at(rig_.skins, piece.skin).size());
            for (std::size_t i = 0; i < joints.size(); ++i) {
                if (weights[i] != 0 && (joints[i] < 0 || joints[i] >= count))
                    file_.reject("a point names a joint that its skin lacks");
            }
            piece.influences.emplace_back(std::move(joints), std::move(weights));
        }
        if (piece.influences.empty()) piece.skin = -1;
    }

    void add_looks(const tinygltf::Primitive& primitive, std::size_t points) {
        const auto append = [&](const char* name, int components, std::vector<double> values,
                                double otherwise) {
            Attribute& all = model_.mesh.attributes[name];
            all.components = components;
            values.resize(points * components, otherwise);
            all.values.insert(all.values.end(), values.begin(), values.end());
        };
        const auto& has = primitive.attributes;
        append("Cd", 3, attribute(has, "COLOR_0", 3, points), 1);
        append("uv", 2, attribute(has, "TEXCOORD_0", 2, points), 0);
        append("uv2", 2, attribute(has, "TEXCOORD_1", 2, points), 0);
        std::vector<double> alphas;
        if (has.contains("COLOR_0") &&
            gltf_.accessors[has.at("COLOR_0")].type == TINYGLTF_TYPE_VEC4) {
            const std::vector<double> colours = attribute(has, "COLOR_0", 4, points);
            for (std::size_t i = 3; i < colours.size(); i += 4) alphas.push_back(colours[i]);
        }
        append("Alpha", 1, std::move(alphas), 1);
    }

    void add_primitive(const tinygltf::Primitive& primitive, Rig::Piece piece, bool mirrored) {
        if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION"))
            return file_.warn("points and lines are not drawn");
        file_.unpack(primitive);
        piece.rest.positions = file_.accessor(primitive.attributes.at("POSITION"), 3);
        const std::size_t points = piece.rest.positions.size() / 3;
        std::vector<std::uint32_t>& indices = model_.mesh.indices;
        if (points_ + points > limits::mesh_points || indices.size() > 8 * limits::mesh_points)
            file_.too_large();
        // A normal of zero asks for flat shading.
        piece.rest.normals = attribute(primitive.attributes, "NORMAL", 3, points);
        piece.rest.normals.resize(3 * points);
        add_movement(primitive, piece, points);
        add_looks(primitive, points);

        std::vector<std::uint32_t> corners = triangles(primitive, points);
        for (std::size_t i = 0; mirrored && piece.skin < 0 && i < corners.size(); i += 3)
            std::swap(corners[i], corners[i + 1]);
        model_.parts.push_back({indices.size(), corners.size(),
                                read_material(file_, primitive.material, model_, textures_)});
        for (const std::uint32_t corner : corners)
            indices.push_back(static_cast<std::uint32_t>(points_) + corner);
        points_ += points;
        rig_.pieces.push_back(std::move(piece));
    }

    void finish() {
        Pose start = rig_.pose(0);
        model_.duration = rig_.duration;
        if (rig_.duration > 0) {
            model_.movement = [rig = std::make_shared<const Rig>(std::move(rig_)),
                               start = std::make_shared<const Pose>(start)](double seconds) {
                Pose pose = rig->pose(seconds);
                for (const auto list : {&Pose::positions, &Pose::normals})
                    std::ranges::transform(pose.*list, (*start).*list, (pose.*list).begin(),
                                           std::minus());
                return pose;
            };
        }
        model_.mesh.attributes["P"].values = std::move(start.positions);
        model_.mesh.attributes["N"].values = std::move(start.normals);
        model_.warnings = std::move(file_.warnings);
        model_.side_files = std::move(file_.side_files);
    }

    GltfFile file_;
    const tinygltf::Model& gltf_;
    Model model_;
    Rig rig_;
    std::map<int, int> place_of_;
    KnownTextures textures_;
    std::size_t points_ = 0;
};

}  // namespace

Model read_model(const Path& path) {
    return Flattener(path).run();
}

}  // namespace baton::media
