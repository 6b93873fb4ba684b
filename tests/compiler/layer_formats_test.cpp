// Layers of ints, and the formats of one or two channels.
#include <cstring>

#include "support/camera_support.hpp"

namespace baton::test {
namespace {

constexpr Size odd_size{23, 7};

int id_of(int x, int y, int channel) {
    return static_cast<int>(2654435761U * static_cast<unsigned>(1 + channel + 4 * (x + 100 * y)));
}

Image ids_in(Format format) {
    Image image = Image::zeroed(odd_size, format);
    const std::size_t channels = channel_count(format);
    for (std::size_t i = 0; i < odd_size.area() * channels; ++i) {
        const auto pixel = static_cast<int>(i / channels);
        const int id =
            id_of(pixel % odd_size.width, pixel / odd_size.width, static_cast<int>(i % channels));
        std::memcpy(&image.pixels[4 * i], &id, 4);
    }
    return image;
}

/// Shows each half of the layer's first and second int at the pixel to the right.
constexpr const char* halves_of_ids = R"(
#bind layer ids int2 radius=1
#bind layer !&dst
#bind layer !&kept int2
@KERNEL { @kept.set(@ids.bufferIndex(@ixy + (int2)(1, 0))); }
@KERNEL { const int2 id = @kept.textureSample(@P.texture + 0.01f); @dst.set(convert_float4((int4)(id & 65535, id >> 16))); }
)";

Colour halves_of(int first, int second) {
    return {1.0 * (first & 65535), 1.0 * (second & 65535), 1.0 * (first >> 16),
            1.0 * (second >> 16)};
}

TEST(LayerFormats, IntsAreExactOnEveryRoute) {
    for (const Mode& mode : working_modes()) {
        for (const Format format : {Format::r32i, Format::rg32i, Format::rgba32i}) {
            Pipeline& pipeline = pipeline_with({.effects = {{define(halves_of_ids)}},
                                                .mode = mode,
                                                .out_format = Format::rgba32f,
                                                .inputs = {{"ids", {format}}}});
            gl::write_texture(pipeline.begin(odd_size).input("ids"), {format, odd_size},
                              ids_in(format).pixels.data());
            const Image out = image_of(pipeline.end());
            for (const int x : {0, 11, 21})
                EXPECT_EQ(at(out, x, 5), halves_of(id_of(x + 1, 5, 0),
                                                   id_of(x + 1, 5, format == Format::r32i ? 0 : 1)))
                    << mode.name() << " " << name_of(format);
        }
    }
}

TEST(LayerFormats, ARenderersUnsignedIdsKeepTheirBits) {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = {{define(halves_of_ids)}},
                                            .mode = mode,
                                            .out_format = Format::rgba32f,
                                            .inputs = {{"ids", {Format::r32i}}}});
        for (const GLenum format : {GL_R32UI, GL_R32I}) {
            const gl::Texture ids = gl::make_texture_name(GL_TEXTURE_2D);
            glTextureStorage2D(ids.get(), 1, format, odd_size.width, odd_size.height);
            const unsigned id = 0xfedcba99;
            glClearTexImage(ids.get(), 0, GL_RED_INTEGER,
                            format == GL_R32I ? GL_INT : GL_UNSIGNED_INT, &id);
            pipeline.set_input("ids", ids.get());
            EXPECT_EQ(at(run(pipeline, Image::zeroed(odd_size, Format::rgba16f)), 3, 3),
                      halves_of(static_cast<int>(id), static_cast<int>(id)))
                << mode.name();
            pipeline.set_input("ids", 0);
        }
        EXPECT_THAT(
            error_of([&] { pipeline.set_input("ids", texture_of(GL_R32F, odd_size).get()); }),
            HasSubstr("holds no integers"));
    }
}

TEST(LayerFormats, NarrowInputsAndResultsCrossOnEveryRoute) {
    const std::string copy = define(showing("extra"));
    for (const Mode& mode : working_modes()) {
        for (const Format format :
             {Format::r8, Format::r16f, Format::r32f, Format::rg16f, Format::rg32f}) {
            const Image given = random_image(odd_size, format, 4);
            Pipeline& pipeline = pipeline_with({.effects = {{copy}},
                                                .mode = mode,
                                                .out_format = format,
                                                .inputs = {{"extra", {format}}}});
            gl::write_texture(pipeline.begin(odd_size).input("extra"), {format, odd_size},
                              given.pixels.data());
            EXPECT_EQ(image_of(pipeline.end()).pixels, given.pixels)
                << mode.name() << " " << name_of(format);
        }
    }
}

TEST(LayerFormats, AnEffectsOwnLayersHoldWhatTheirFormatsDo) {
    const Image frame = random_image(odd_size, Format::rgba32f, 5, 2);
    for (const Mode& mode : backend_modes()) {
        for (const Format format : {Format::r8, Format::r16f, Format::rg16f, Format::rg32f}) {
            const bool two = channel_count(format) == 2;
            // It goes through memory once in the frame, and once as state.
            const std::string effect = define(fmt::format(
                "#bind layer src\n#bind layer !&dst\n#bind layer !&now {0} format={1}\n#bind layer "
                "&last {0} format={1} state\n"
                "@KERNEL {{ @now.set(@src.{2}); }}\n@KERNEL {{ @dst.set((float4)(@last{3}, 0.0f, "
                "1.0f)); }}\n"
                "@KERNEL {{ @last.set(@now.bufferIndex(@res - 1 - @ixy)); }}",
                two ? "float2" : "float", name_of(format), two ? "xy" : "x", two ? "" : ", 0.0f"));
            run(mode, {effect}, frame);
            const Image out = run(shared_pipeline(), frame);
            const Image stored = convert(frame, {format, linear_space});
            for (int x = 0; x < odd_size.width; ++x) {
                const Colour wanted = at(stored, odd_size.width - 1 - x, 4);
                EXPECT_THAT(at(out, x, 2), is_near({wanted[0], two ? wanted[1] : 0, 0, 1}, 1e-6))
                    << mode.name() << " " << name_of(format);
            }
        }
    }
    EXPECT_THAT(error_of([] { define("#bind layer !&dst float3 format=rg16f\n@KERNEL { }"); }),
                HasSubstr("rg16f holds two floats, so its type must be float2"));
}

TEST(LayerFormats, IntsAndFloatsConvertBetweenSteps) {
    const std::string numbered = define(
        "#bind layer src\n#bind layer !&dst\n#bind layer !&number int3\n"
        "@KERNEL { @dst.set(@src); @number.set((int3)(@ix, -@iy, 7)); }");
    const std::string doubled =
        define("#bind layer src int4\n#bind layer !&dst int4\n@KERNEL { @dst.set(2 * @src); }");
    const Image frame =
        make_image(odd_size, Format::rgba32f, [](int, int) { return Colour{1.4, -2.6, 0, 1}; });
    for (const Mode& mode : backend_modes()) {
        EXPECT_THAT(at(run(mode, {numbered + ":as=a", "blur:from=a.number:radius=1"}, frame), 5, 3),
                    is_near({5, -3, 7, 1}, 1e-5))
            << mode.name();
        EXPECT_EQ(at(run(mode, {doubled}, frame), 5, 3), (Colour{2, -6, 0, 2})) << mode.name();
    }
}

class IdFiles : public WithFiles {};

TEST_F(IdFiles, PicturesOfIdsGiveWhatTheyStore) {
    folder.write("in.png", encoded(Image::zeroed(odd_size, Format::rgba8), "in.png"));
    folder.write("ids.cl",
                 "#bind layer ids int\n#bind layer !&dst\n@KERNEL { @dst.set((float4)(@ids & "
                 "65535, @ids >> 16, 0, 1)); }");
    const auto shown = [&](const std::string& file) {
        succeed("baton render in.png --format rgba32f --layer ids=" + file +
                " -e ids.cl -o out.pfm");
        return stored("out.pfm");
    };
    NEED_PROGRAM("oiiotool");
    // The tool computes in floats, so the id takes the place of its white afterwards.
    succeed(
        "oiiotool --pattern constant:color=1 23x7 1 --chnames id -d uint32 --compression none -o "
        "white.exr");
    std::string bytes = folder.read("white.exr");
    for (std::size_t at = 0; (at = bytes.find("\xff\xff\xff\xff", at)) != std::string::npos;)
        bytes.replace(at, 4, "\x99\xba\xdc\x7e");
    folder.write("ids.0001.exr", bytes);
    for (const char* name : {"ids.0001.exr", "ids.%04d.exr"})
        EXPECT_EQ(shown(name), (Colour{0xba99, 0x7edc, 0, 1})) << name;

    NEED_PROGRAM("ffmpeg");
    for (const auto& [layout, id] : {std::pair{"gray", 201}, {"gray16be", 40001}}) {
        succeed(
            fmt::format("ffmpeg -y -v error -f lavfi -i nullsrc=s=23x7,format={0},geq=lum={1} "
                        "-frames:v 2 -pix_fmt {0} ids.%d.png",
                        layout, id));
        for (const char* name : {"ids.1.png", "ids.%d.png"}) EXPECT_EQ(shown(name)[0], id) << name;
    }
}

}  // namespace
}  // namespace baton::test
