// glTF: its geometry, how it moves, and how it looks.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "baton/pictures.hpp"
#include "media/models/model.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using nlohmann::json;
using testing::DoubleNear;
using testing::Pointwise;

/// A square of two units that faces +z, to which a test adds what it is about.
class Gltf : public WithFiles {
protected:
    Gltf() {
        attributes() = {{"POSITION", numbers("VEC3", {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0})}};
    }

    /// Makes an accessor.
    template <class T = float>
    int numbers(const std::string& type, const std::vector<T>& values) {
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type[3] - '0';
        const std::size_t bytes = values.size() * sizeof(T);
        file["accessors"].push_back({{"bufferView", file["bufferViews"].size()},
                                     {"componentType", sizeof(T) == 4 ? 5126 : 5123},
                                     {"count", values.size() / width},
                                     {"type", type}});
        file["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes}});
        buffer.append(reinterpret_cast<const char*>(values.data()), bytes);
        return static_cast<int>(file["accessors"].size()) - 1;
    }
    json& primitive() { return file["meshes"][0]["primitives"][0]; }
    json& attributes() { return primitive()["attributes"]; }
    json& material() { return file["materials"][0]; }

    void animate(int node, const char* path, const char* joining, int values) {
        file["animations"] = {
            {{"channels", {{{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}}}},
             {"samplers",
              {{{"input", numbers("SCALAR", {0, 2})},
                {"output", values},
                {"interpolation", joining}}}}}};
    }

    std::string save() {
        folder.write("m.bin", buffer);
        file["buffers"] = {{{"uri", "m.bin"}, {"byteLength", buffer.size()}}};
        return folder.write("m.gltf", file.dump());
    }

    /// Of the last point, which starts at 1, 1, 0.
    std::vector<double> corner_at(double seconds) {
        const media::Model model = media::read_model(save());
        std::vector<double> points = model.mesh.attributes.at("P").values;
        if (model.movement)
            std::ranges::transform(points, model.movement(seconds).positions, points.begin(),
                                   std::plus());
        return {points.end() - 3, points.end()};
    }

    /// The light that a camera on the z axis sees, a little left of the middle.
    Colour seen() {
        save();
        folder.write(
            "front.toml",
            "version = 1\n[camera]\nyaw = 0\npitch = 0\ndistance = 3\ntarget = [0, 0, 0]\n");
        succeed("baton render m.gltf --preset front.toml --size 16x16 -e none -o m.exr");
        return at(read("m.exr"), 4, 8);
    }

    json file = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": 5, "material": 0}]}], "accessors": [], "bufferViews": [],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0},
                       "extensions": {"KHR_materials_unlit": {}}}]})"_json;
    std::string buffer;
};

auto is_at(double x, double y, double z) {
    return Pointwise(DoubleNear(1e-6), std::vector{x, y, z});
}

TEST_F(Gltf, AppliesNodesAndNamesWhatItCannotUse) {
    const auto model = [&](const std::string& node, int count, const std::string& more = "") {
        return folder.write("model", triangle_model(node, count, more));
    };
    const std::string moved = R"("translation": [0, 0, 5])";
    EXPECT_EQ(media::sniff(model(moved, 3)), media::FileKind::model);
    EXPECT_THAT(media::read_model(model(moved, 3)).mesh.attributes["P"].values,
                testing::ElementsAre(0, 0, 10, 2, 0, 10, 0, 2, 10));
    EXPECT_THAT(error_of([&] { media::read_model(model(moved, 300)); }), HasSubstr("past the end"));
    EXPECT_THAT(error_of([&] { media::read_model(model(R"("children": [0])", 3)); }),
                HasSubstr("loop"));
    EXPECT_THAT(error_of([&] {
                    media::read_model(model(moved, 3, R"("extensionsRequired": ["EXT_odd"],)"));
                }),
                HasSubstr("EXT_odd"));
    std::string hollow = triangle_model(moved, 16000000);
    hollow.replace(hollow.find(R"("bufferView": 0,)"), 16, "");
    EXPECT_THAT(error_of([&] { media::read_model(folder.write("model", hollow)); }),
                HasSubstr("has no data"));
}

TEST_F(Gltf, FindsItsFilesBesideItAndNowhereElse) {
    const std::array<float, 9> points{0, 0, 0, 1, 0, 0, 0, 1, 0};
    folder.write("a+b c.bin", {reinterpret_cast<const char*>(points.data()), sizeof points});
    folder.write("unused.png", "");
    std::string text =
        triangle_model(R"("translation": [0, 0, 5])", 3, R"("images": [{"uri": "unused.png"}],)");
    const std::size_t uri = text.find("data:");
    text.replace(uri, text.find('"', uri) - uri, "/a+b%20c.bin");
    EXPECT_THAT(media::read_model(folder.write("m.gltf", text)).mesh.attributes["P"].values,
                testing::ElementsAre(0, 0, 10, 2, 0, 10, 0, 2, 10));
    EXPECT_THAT(folder
                    .shell("mkdir far && mv m.gltf far && cp a*.bin 'a b c.bin' && "
                           "baton render far/m.gltf -o m.obj")
                    .error,
                HasSubstr("File not found"));
    std::filesystem::resize_file(folder.write("far/a b c.bin", "x"), std::uintmax_t{3} << 30U);
    EXPECT_THAT(error_of([&] { media::read_model(folder.path / "far/m.gltf"); }),
                HasSubstr("a b c.bin: the file is too large"));
}

TEST_F(Gltf, ASkinFollowsItsJointsAndNotItsOwnNode) {
    file["nodes"] = R"([{"mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01]},
                        {"translation": [4, 0, 0]}, {"translation": [0, 8, 0]}])"_json;
    file["scenes"][0]["nodes"] = {0, 1, 2};
    file["skins"] = {{{"joints", {1, 2}},
                      {"inverseBindMatrices",
                       numbers("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,
                                        1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -4, 0, 1})}}};
    attributes()["JOINTS_0"] =
        numbers<std::uint16_t>("VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0});
    attributes()["WEIGHTS_0"] =
        numbers("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.75, 0.25, 0, 0});
    EXPECT_THAT(corner_at(0), is_at(4, 2, 0));
    animate(2, "translation", "LINEAR", numbers("VEC3", {0, 8, 0, 0, 8, 8}));
    EXPECT_THAT(corner_at(1), is_at(4, 2, 1));
    EXPECT_THAT(succeed("baton render m.gltf --time 1 -o m.obj && cat m.obj"),
                HasSubstr("v 4 2 1\n"));
    file["skins"][0]["joints"] = {1};
    EXPECT_THAT(error_of([&] { corner_at(0); }), HasSubstr("a joint that its skin lacks"));
}

TEST_F(Gltf, MorphsAndEachKindOfKeyArePlayedByTimeAndRepeat) {
    primitive()["targets"] = {
        {{"POSITION", numbers("VEC3", {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4})}}};
    file["meshes"][0]["weights"] = {0.25};
    EXPECT_THAT(corner_at(0), is_at(1, 1, 1));
    animate(0, "weights", "LINEAR", numbers("SCALAR", {0, 1}));
    EXPECT_THAT(corner_at(1.5), is_at(1, 1, 3));
    EXPECT_THAT(corner_at(4.5), is_at(1, 1, 1));
    animate(0, "weights", "STEP", numbers("SCALAR", {0.5, 1}));
    EXPECT_THAT(corner_at(1.9), is_at(1, 1, 2));
    // From 0 with a slope of 1, to 1 with none: halfway it is 1/2 + 2/8.
    animate(0, "weights", "CUBICSPLINE", numbers("SCALAR", {0, 0, 1, 0, 1, 0}));
    EXPECT_THAT(corner_at(1), is_at(1, 1, 3));
    animate(0, "rotation", "LINEAR", numbers("VEC4", {0, 0, 0, 1, 0, 0, 0.70710678F, 0.70710678F}));
    EXPECT_THAT(corner_at(1), is_at(0, std::sqrt(2.0), 1));
}

TEST_F(Gltf, OneSideIsDrawnUnlessBothAreAskedForAndAMirrorKeepsIt) {
    const auto red = is_near({1, 0, 0, 1}, 1e-3);
    EXPECT_THAT(seen(), red);
    file["nodes"][0]["scale"] = {-1, 1, 1};
    EXPECT_THAT(seen(), red);
    file["nodes"][0]["scale"] = {1, 1, -1};
    const Colour backdrop = seen();
    EXPECT_TRUE(backdrop[0] == backdrop[2] && backdrop[0] < 0.3);
    material()["doubleSided"] = true;
    EXPECT_THAT(seen(), red);
    material()["alphaMode"] = "BLEND";
    material()["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.25;
    EXPECT_THAT(
        seen(),
        is_near({0.25 + 0.75 * backdrop[0], 0.75 * backdrop[0], 0.75 * backdrop[0], 1}, 1e-3));
}

TEST_F(Gltf, ATextureUsesItsOwnUvSetAndTransform) {
    folder.write("t.png",
                 encoded(make_image({2, 1}, Format::rgba8,
                                    [](int x, int) { return Colour{0, 1.0 - x, 1.0 * x, 1}; }),
                         "t.png"));
    file.merge_patch(R"({"images": [{"uri": "t.png"}], "samplers": [{"magFilter": 9728}],
                         "textures": [{"source": 0, "sampler": 0}]})"_json);
    attributes()["TEXCOORD_0"] = numbers("VEC2", {0, 0, 1, 0, 0, 1, 1, 1});
    attributes()["TEXCOORD_1"] = numbers("VEC2", {1, 0, 0, 0, 1, 1, 0, 1});
    material()["pbrMetallicRoughness"] = {{"baseColorTexture", {{"index", 0}}}};
    json& map = material()["pbrMetallicRoughness"]["baseColorTexture"];
    EXPECT_EQ(seen(), (Colour{0, 1, 0, 1}));
    map["texCoord"] = 1;
    EXPECT_EQ(seen(), (Colour{0, 0, 1, 1}));
    map["extensions"]["KHR_texture_transform"]["offset"] = {0.5, 0};
    EXPECT_EQ(seen(), (Colour{0, 1, 0, 1}));
}

TEST_F(Gltf, TheStudioShowsAModelsOwnColourAndWhatIsLeftOutIsNamed) {
    material() =
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0},
                     "extensions": {"KHR_materials_sheen": {}}})"_json;
    file["extensionsUsed"] = {"KHR_materials_sheen"};
    const Colour grey = seen();
    EXPECT_THAT(grey, is_near({0.5, 0.5, 0.5, 1}, 0.15));
    EXPECT_NEAR(grey[0], grey[2], 0.01);
    EXPECT_THAT(media::read_model(save()).warnings,
                testing::Contains(HasSubstr("KHR_materials_sheen")));
}

TEST_F(Gltf, DracoGivesTheSamePointsAndIsRefusedWhenDamaged) {
    NEED_PROGRAM("draco_encoder");
    folder.write("t.obj", "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n");
    succeed("draco_encoder -i t.obj -o t.drc -qp 0");
    buffer = folder.read("t.drc");
    file.merge_patch(R"({"extensionsRequired": ["KHR_draco_mesh_compression"],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"},
                      {"componentType": 5123, "count": 3, "type": "SCALAR"}]})"_json);
    file["bufferViews"] = {{{"buffer", 0}, {"byteLength", buffer.size()}}};
    primitive() = R"({"attributes": {"POSITION": 0}, "indices": 1, "extensions":
        {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}})"_json;
    EXPECT_THAT(media::read_model(save()).mesh.attributes.at("P").values,
                testing::UnorderedElementsAre(0, 0, 0, 2, 0, 0, 0, 3, 0));
    file["bufferViews"][0]["byteLength"] = buffer.size() / 2;
    EXPECT_THAT(error_of([&] { media::read_model(save()); }), HasSubstr("Draco"));
}

TEST_F(Gltf, PublicModelsOpen) {
    NEED_PUBLIC_DATA();
    for (const Path& model : files_in(public_data(), ".glb"))
        EXPECT_FALSE(media::read_model(model).parts.empty()) << model;
}

}  // namespace
}  // namespace baton::test
