// Frames, results and layers in other colour spaces, depths and layouts. The right values come from
// the standards' own formulas.
#include <cstring>

#include "support/support.hpp"

namespace baton::test {
namespace {

template <class Sample>
Image image_from(Size size, const ImageDescription& format, const std::vector<Sample>& samples) {
    Image image = Image::zeroed(size, format);
    EXPECT_EQ(image.pixels.size(), samples.size() * sizeof(Sample));
    std::memcpy(image.pixels.data(), samples.data(), image.pixels.size());
    return image;
}

template <class Sample>
std::vector<Sample> samples_of(const Image& image) {
    std::vector<Sample> samples(image.pixels.size() / sizeof(Sample));
    std::memcpy(samples.data(), image.pixels.data(), image.pixels.size());
    return samples;
}

Image one_pixel(const ImageDescription& format, const Colour& colour) {
    Image image = make_image({1, 1}, format, [&](int, int) { return colour; });
    image.format = format;
    return image;
}

ImageDescription planar(const YCbCr& ycbcr, int bits = 0) {
    ImageDescription description(bits == 0 ? Format::rgba8 : Format::rgba16);
    description.bits = bits;
    description.ycbcr = ycbcr;
    return description;
}

Image through(const Mode& mode, const Image& in, const ImageDescription& out,
              const std::vector<std::string>& chain = {}) {
    Pipeline& pipeline = pipeline_with({.effects = parse_chain(chain),
                                        .mode = mode,
                                        .format = in.format,
                                        .out_format = out,
                                        .from_memory = true});
    return pipeline.read(pipeline.process_memory({.in = {in.pixels.data()}, .size = in.size}));
}

const ImageDescription linear_floats(Format::rgba32f);
const ImageDescription srgb_floats(Format::rgba32f, srgb_space);

TEST(Descriptions, FloatsMayBeSrgbOrPqOrDisplayP3) {
    const ImageDescription pq(Format::rgba32f, named_space("pq"));
    const ImageDescription p3(Format::rgba32f, named_space("p3"));
    for (const Mode& mode : backend_modes()) {
        SCOPED_TRACE(mode.name());
        const auto gives = [&](const Image& in, const ImageDescription& out) {
            return samples_of<float>(through(mode, in, out));
        };
        const auto near = [](const Colour& wanted) {
            return testing::Pointwise(testing::FloatNear(5e-4F), wanted);
        };
        EXPECT_THAT(gives(one_pixel(srgb_floats, {0.5, 0.02, 1, 1}), linear_floats),
                    near({0.21404, 0.02 / 12.92, 1, 1}));
        // ITU-R BT.2408 puts 203 nits at 0.5807.
        EXPECT_THAT(gives(one_pixel(linear_floats, {1, 1, 1, 1}), pq),
                    near({0.5807, 0.5807, 0.5807, 1}));
        EXPECT_THAT(gives(one_pixel(p3, {1, 0, 0, 1}), linear_floats),
                    near({1.2249, -0.0421, -0.0196, 1}));
    }
}

TEST(Descriptions, ConversionFusesWithTheChain) {
    const Image in = one_pixel({Format::rgba32f, named_space("p3")}, {0.5, 0.5, 0.5, 1});
    for (const Mode& mode : backend_modes()) {
        const Image out = through(mode, in, srgb_floats, {"exposure:stops=1"});
        EXPECT_NEAR(samples_of<float>(out)[1], 0.68584, 5e-4) << mode.name();
        EXPECT_EQ(shared_pipeline().programs().at(0).kernels.size(), 1) << mode.name();
    }
}

TEST(Descriptions, TenBitsSpanZeroToOne) {
    ImageDescription ten(Format::rgba16);
    ten.bits = 10;
    const Image in = image_from<std::uint16_t>({1, 1}, ten, {1023, 512, 0, 1023});
    for (const Mode& mode : backend_modes()) {
        const Image floats = through(mode, in, srgb_floats);
        EXPECT_THAT(samples_of<float>(floats),
                    testing::Pointwise(testing::FloatNear(1e-4F), Colour{1, 512.0 / 1023, 0, 1}));
        EXPECT_EQ(through(mode, floats, ten).pixels, in.pixels) << mode.name();
    }
}

TEST(Descriptions, YCbCrFollowsItsMatrixRangeAndDepth) {
    using Matrix = YCbCr::Matrix;
    const Image red =
        make_image({2, 2}, Format::rgba8, [](int, int) { return Colour{1, 0, 0, 1}; });
    for (const Mode& mode : backend_modes()) {
        SCOPED_TRACE(mode.name());
        const auto bytes = [&](const YCbCr& ycbcr) {
            return samples_of<std::uint8_t>(through(mode, red, planar(ycbcr)));
        };
        EXPECT_THAT(bytes({}), testing::ElementsAre(63, 63, 63, 63, 102, 240));
        EXPECT_THAT(bytes({.matrix = Matrix::bt601}),
                    testing::ElementsAre(81, 81, 81, 81, 90, 240));
        EXPECT_THAT(bytes({.matrix = Matrix::bt601, .full_range = true}),
                    testing::ElementsAre(76, 76, 76, 76, 85, 255));
        const Image deep = through(mode, red, planar({}, 10));
        EXPECT_THAT(samples_of<std::uint16_t>(deep),
                    testing::ElementsAre(250, 250, 250, 250, 409, 960));
        EXPECT_LE(difference(through(mode, deep, Format::rgba8), red), 1.01 / 255);
    }
}

TEST(Descriptions, ChromaIsInterpolatedFromWhereItIsSited) {
    // Four grey pixels in a row, with a Cb of 128 and then 168, in 4:2:2.
    const auto cb_at = [](const Mode& mode, double siting) {
        const YCbCr full{.full_range = true, .subsampling = {1, 1}};
        YCbCr halved = full;
        halved.subsampling = {2, 1};
        halved.siting = {siting, 0};
        const Image in = image_from<std::uint8_t>({4, 1}, planar(halved),
                                                  {120, 120, 120, 120, 128, 168, 128, 128});
        const auto samples = samples_of<std::uint8_t>(through(mode, in, planar(full)));
        return std::vector<int>(samples.begin() + 4, samples.begin() + 8);
    };
    for (const Mode& mode : backend_modes()) {
        EXPECT_THAT(cb_at(mode, 0), testing::ElementsAre(128, 148, 168, 168)) << mode.name();
        EXPECT_THAT(cb_at(mode, 0.5), testing::ElementsAre(128, 138, 158, 168)) << mode.name();
    }
}

TEST(Descriptions, AnEmptyChainKeepsEverySampleInEveryMode) {
    // Odd sides leave half a block of chroma at two edges.
    Image in = Image::zeroed({37, 21}, planar({}));
    for (std::size_t i = 0; i < in.pixels.size(); ++i)
        in.pixels[i] = static_cast<std::byte>(i * i % 251);
    for (const Mode& mode : working_modes())
        EXPECT_EQ(through(mode, in, in.format).pixels, in.pixels) << mode.name();
}

TEST(Descriptions, ALayerIsDataUnlessItNamesASpace) {
    const std::string show =
        define("#bind layer extra\n#bind layer !&dst\n@KERNEL { @dst.set(@extra); }");
    const Image frame = one_pixel(linear_floats, {0, 0, 0, 1});
    const Image layer = one_pixel(linear_floats, {0.5, 0.5, 0.5, 1});
    for (const auto& [description, wanted] :
         {std::pair{linear_floats, 0.5}, {srgb_floats, 0.21404}}) {
        Pipeline& pipeline = pipeline_with({.effects = {{show}},
                                            .format = frame.format,
                                            .out_format = frame.format,
                                            .inputs = {{"extra", {description}}},
                                            .from_memory = true});
        pipeline.set_input("extra", HostRows<const void>{layer.pixels.data()});
        const Image out = pipeline.read(
            pipeline.process_memory({.in = {frame.pixels.data()}, .size = frame.size}));
        pipeline.set_input("extra", 0U);
        EXPECT_NEAR(at(out, 0, 0)[0], wanted, 5e-4);
    }
}

TEST(Descriptions, AnImpossibleOneIsRefusedWithItsCause) {
    const auto error = [](const ImageDescription& description) {
        return error_of([&] { byte_count(description, {4, 4}); });
    };
    ImageDescription floats = planar({});
    floats.storage = Format::rgba32f;
    EXPECT_THAT(error(floats), HasSubstr("YCbCr"));
    EXPECT_THAT(error(planar({.subsampling = {0, 2}})), HasSubstr("subsampling"));
    EXPECT_THAT(error(planar({}, 17)), HasSubstr("bits"));
    EXPECT_THAT(error_of([] { pipeline_with({.format = planar({})}); }),
                HasSubstr("not for a texture"));
}

}  // namespace
}  // namespace baton::test
