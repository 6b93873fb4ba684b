// The choice of scene, and its defaults.
#include "scene/scene.hpp"

#include <glm/glm.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace baton::scene {
namespace {

Camera framing(const Mesh& mesh) {
    glm::dvec3 low(1e300);
    glm::dvec3 high(-1e300);
    const std::vector<double>& p = mesh.attributes.at("P").values;
    for (std::size_t i = 0; i < p.size(); i += 3) {
        low = glm::min(low, glm::make_vec3(&p[i]));
        high = glm::max(high, glm::make_vec3(&p[i]));
    }
    const glm::dvec3 centre = (low + high) / 2.0;
    return {.yaw = 20,
            .pitch = 15,
            .distance = std::max(1.5 * glm::distance(low, high), 1e-6),
            .target = {centre.x, centre.y, centre.z}};
}

}  // namespace

Mesh make_grid(Size points) {
    Mesh mesh{.attributes = {}, .indices = {}, .face_size = 4};
    const auto add = [&](const char* name, std::initializer_list<double> value) {
        std::vector<double>& values = mesh.attributes[name].values;
        values.insert(values.end(), value);
    };
    const auto across = static_cast<std::uint32_t>(points.width);
    for (int z = 0; z < points.height; ++z) {
        for (int x = 0; x < points.width; ++x) {
            add("P", {10.0 * x / (points.width - 1) - 5, 0, 10.0 * z / (points.height - 1) - 5});
            add("N", {0, 1, 0});
            add("Cd", {0.5, 0.5, 0.5});
            const std::uint32_t at = z * across + x;
            if (x > 0 && z > 0)
                mesh.indices.insert(mesh.indices.end(), {at - across - 1, at - 1, at, at - across});
        }
    }
    return mesh;
}

std::unique_ptr<Scene> make_scene(const Preset& preset) {
    const bool demo = preset.scene.empty() || preset.scene == "demo";
    const bool grid = preset.scene == "grid";
    if (!demo && !grid && io::sniff(preset.scene) != io::FileKind::model)
        return make_picture_scene(io::read_picture(preset.scene));

    io::Model model;
    if (demo || grid) {
        model.mesh = make_grid(preset.grid.value_or(demo ? Size{96, 96} : default_grid));
        model.parts.push_back({.material = {.roughness = demo ? 0.06F : 0.3F}});
    } else {
        model = io::read_model(preset.scene);
    }
    Image panorama =
        preset.environment.empty() ? Image() : io::read_picture(preset.environment).image;
    auto stage = make_stage(std::move(model), demo, std::move(panorama));
    stage->defaults = load_preset("dusk");
    stage->defaults.format = Format::rgba16f;
    if (demo) {
        stage->generator = {parse_chain({"noise:amount=1:scale=1.6:octaves=3:warp=0.9:speed=0.05"}),
                            {96, 96}};
    } else {
        stage->defaults.camera =
            grid ? Camera{.yaw = 20, .pitch = 30, .distance = 15, .target = {0, -0.8, 0}}
                 : framing(*stage->mesh);
        stage->defaults.deformers = Chain{};
    }
    return stage;
}

}  // namespace baton::scene
