// The choice of scene, and its defaults.
#include "demo/scene/scene.hpp"

#include "device/compute/instrument.hpp"
#include "device/gl/context.hpp"
#include "device/gl/objects.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace baton::scene {
namespace {

/// From the front, a little above and to the side, and as near as keeps the whole of its animation
/// in a frame of this shape.
Camera framing(const media::Model& model, Size frame) {
    const std::vector<double>& rest = model.mesh.attributes.at("P").values;
    const auto each_point = [&](const auto& visit) {
        const int poses = model.movement ? 12 : 1;
        for (int pose = 0; pose < poses; ++pose) {
            const media::Pose moved =
                pose > 0 ? model.movement(model.duration * pose / (poses - 1)) : media::Pose{};
            for (std::size_t i = 0; i < rest.size(); i += 3)
                visit(glm::make_vec3(&rest[i]) +
                      (pose > 0 ? glm::make_vec3(&moved.positions[i]) : glm::dvec3(0)));
        }
    };
    glm::dvec3 low(1e300);
    glm::dvec3 high(-1e300);
    each_point([&](const glm::dvec3& p) {
        low = glm::min(low, p);
        high = glm::max(high, p);
    });
    const glm::dvec3 centre = (low + high) / 2.0;
    // What is long from front to back, as an animal is, shows more from the side.
    const bool is_long = high.z - low.z > 1.5 * (high.x - low.x);
    Camera camera{.yaw = is_long ? 55.0 : 20.0,
                  .pitch = 15,
                  .distance = 1e-6,
                  .target = {centre.x, centre.y, centre.z},
                  .fov = 30};
    const glm::dmat3 to_view(
        glm::rotate(glm::rotate(glm::dmat4(1), glm::radians(camera.pitch), {1, 0, 0}),
                    glm::radians(-camera.yaw), {0, 1, 0}));
    const double up = 0.85 * std::tan(glm::radians(camera.fov) / 2);
    const double across = up * std::min(1.0 * frame.width / frame.height, 1.4);
    each_point([&](const glm::dvec3& p) {
        const glm::dvec3 seen = to_view * (p - centre);
        camera.distance = std::max(
            camera.distance, seen.z + std::max(std::abs(seen.x) / across, std::abs(seen.y) / up));
    });
    return camera;
}

std::unique_ptr<Scene> make_model_scene(const Preset& preset, Image panorama) {
    media::Model model = media::read_model(preset.scene);
    const Camera camera = framing(model, preset.size.value_or(default_size));
    auto stage = make_stage({.model = std::move(model), .panorama = std::move(panorama)});
    stage->defaults = {.camera = camera,
                       .format = Format::rgba16f,
                       .effects = default_chain("model"),
                       .deformers = Chain{}};
    return stage;
}

/// The quads that join every `step`th row and column of a grid, and its last ones.
std::vector<std::uint32_t> grid_faces(Size points, int step) {
    std::vector<std::uint32_t> corners;
    for (int z = 0; z + 1 < points.height; z += step) {
        for (int x = 0; x + 1 < points.width; x += step) {
            const int next_x = std::min(x + step, points.width - 1);
            const int next_z = std::min(z + step, points.height - 1);
            for (const auto& [column, row] :
                 {std::pair{x, z}, {x, next_z}, {next_x, next_z}, {next_x, z}})
                corners.push_back(row * points.width + column);
        }
    }
    return corners;
}

std::unique_ptr<Scene> make_grid_scene(const Preset& preset, bool demo, Image panorama) {
    const Size points = preset.grid.value_or(demo ? Size{96, 96} : default_grid);
    const auto model_with = [points, demo](int step) {
        media::Model model;
        model.mesh = make_grid(points);
        if (step > 1) model.mesh.indices = grid_faces(points, step);
        model.parts.push_back(
            {.indices = model.mesh.indices.size() / 4 * 6,
             .material = {.roughness = demo ? 0.06F : 0.3F, .double_sided = true}});
        return model;
    };
    StageContents contents{.model = model_with(1),
                           .around = demo ? Surroundings::court : Surroundings::sunset,
                           .panorama = std::move(panorama)};
    if (demo) contents.make_coarse = std::bind_front(model_with, 2);
    auto stage = make_stage(std::move(contents));
    stage->defaults = load_preset("dusk");
    stage->defaults.format = Format::rgba16f;
    if (demo) {
        stage->generator = {default_chain("clouds"), {96, 96}};
    } else {
        stage->defaults.camera =
            Camera{.yaw = 20, .pitch = 30, .distance = 15, .target = {0, -0.8, 0}};
        stage->defaults.deformers = Chain{};
    }
    return stage;
}

/// On a GPU, gl opens no other API for this. On a CPU, OpenCL is several times as fast.
std::string converting_backend() {
    return gl::is_software(gl::text_of(GL_RENDERER)) ? "auto" : "gl";
}

}  // namespace

Image Scene::converted(Image image, const ImageDescription& to) {
    // The scene's own kernels are no part of the frame that the timeline shows.
    const instrument::Unrecorded unrecorded;
    if (!converter_) converter_.emplace(converting_backend());
    return (*converter_)(std::move(image), to);
}

Mesh make_grid(Size points) {
    Mesh mesh{.attributes = {}, .indices = grid_faces(points, 1), .face_size = 4};
    const auto add = [&](const char* name, std::initializer_list<double> value) {
        std::vector<double>& values = mesh.attributes[name].values;
        values.insert(values.end(), value);
    };
    for (int z = 0; z < points.height; ++z) {
        for (int x = 0; x < points.width; ++x) {
            add("P", {10.0 * x / (points.width - 1) - 5, 0, 10.0 * z / (points.height - 1) - 5});
            add("N", {0, 1, 0});
            add("Cd", {0.5, 0.5, 0.5});
        }
    }
    return mesh;
}

std::unique_ptr<Scene> make_scene(const Preset& preset, media::Reading reading) {
    reading.space = preset.in_space;
    reading.alpha = preset.alpha;
    const bool demo = preset.scene.empty() || preset.scene == "demo";
    const bool built_in = demo || preset.scene == "grid";
    const media::FileKind kind = built_in ? media::FileKind::model : media::sniff(preset.scene);
    if (kind == media::FileKind::clip) {
        return make_clip_scene(std::make_shared<video::Clip>(preset.scene, reading, preset.fps));
    }
    if (kind != media::FileKind::model) {
        return make_picture_scene(media::read_picture(preset.scene, reading));
    }
    media::Picture sky;
    if (!preset.environment.empty()) sky = media::read_picture(preset.environment);
    if (!sky.image.size.empty())
        sky.image = media::Converter(converting_backend())(std::move(sky.image), Format::rgba32f);
    auto scene = built_in ? make_grid_scene(preset, demo, std::move(sky.image))
                          : make_model_scene(preset, std::move(sky.image));
    scene->warnings.insert(scene->warnings.end(), sky.notes.begin(), sky.notes.end());
    return scene;
}

}  // namespace baton::scene
