// `#bind buffer`, pictures beside an effect, and the commands that show an effect's source.
#include "baton/preset.hpp"
#include "core/text.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

/// Pixel x shows element x - 1, and the length.
constexpr const char* listing =
    "#bind layer !&dst\n#bind buffer lights float3\n"
    "@KERNEL { @dst.set((float4)(@lights.getAt(@ix - 1), (float)@lights.len)); }";

Image strip() {
    return Image::zeroed({20, 2}, Format::rgba32f);
}

TEST(Buffers, TheyHoldAnyNumberOfElementsAndZeroBeyond) {
    for (const Mode& mode : backend_modes()) {
        EXPECT_EQ(at(run(mode, {define(listing)}, strip()), 1, 0), Colour{}) << mode.name();
        const Image out = run(mode, {define(listing) + ":lights={1,2,3},{4,5,6.5}"}, strip());
        EXPECT_THAT((std::array{at(out, 0, 0), at(out, 1, 0), at(out, 2, 1), at(out, 3, 0)}),
                    testing::ElementsAre(Colour{0, 0, 0, 2}, Colour{1, 2, 3, 2},
                                         Colour{4, 5, 6.5, 2}, Colour{0, 0, 0, 2}));
        const std::string ints = define(
            "#bind layer !&dst\n#bind buffer ids int val={2000000001, 5}\n#bind layer &n float\n"
            "@KERNEL repeat(ids.len) { @n.set(@n + (float)(@ids.getAt(@Repeat) % 10)); }\n"
            "@KERNEL { @dst.set((float4)(@n)); }");
        EXPECT_EQ(at(run(mode, {ints}, strip()), 0, 0)[0], 6) << mode.name();
    }
    EXPECT_THAT(
        error_of([&] { run(backend_modes()[0], {define(listing) + ":lights=1,2"}, strip()); }),
        HasSubstr("lights: it has 2 numbers, and each float3 takes 3"));
}

TEST(Buffers, EachFrameInFlightKeepsItsOwnValues) {
    const std::string effect = define(listing);
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with(
            {.effects = {{effect}}, .mode = mode, .in_flight = 4, .out_format = Format::rgba32f});
        const int builds = tools_of(pipeline).compiler.builds;
        const auto count_at = [](int frame) { return 1 + frame * 7 % 12; };
        int delivered = 0;
        const auto check = [&](const Result& result) {
            if (!result.fresh) return;
            const double frame = delivered++;
            const int count = count_at(result.time.index);
            EXPECT_EQ(at(pipeline.read(result), count, 0),
                      (Colour{frame, frame, frame, 1.0 * count}))
                << mode.name();
        };
        for (int frame = 0; frame < 14; ++frame) {
            pipeline.begin({20, 2}, FrameTime{.index = frame});
            pipeline.set_value(effect, "lights",
                               std::vector<double>(std::size_t{3} * count_at(frame), frame));
            check(pipeline.end());
        }
        while (const std::optional<Result> result = pipeline.drain()) check(*result);
        EXPECT_EQ(delivered, 14);
        EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);
        EXPECT_EQ(pipeline.value(effect, "lights"),
                  std::vector<double>(std::size_t{3} * count_at(13), 13));
    }
}

TEST(Buffers, ADeformerReadsThemToo) {
    const std::string lift = define(
        "#bind point &P float3\n#bind buffer by float\n@KERNEL { @P.set(@P + @by.getAt(@elemnum)); "
        "}");
    const auto mesh =
        std::make_shared<const Mesh>(Mesh{{{"P", {3, std::vector<double>(9, 0)}}}, {}});
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with(
            {.deformers = parse_chain({lift + ":by=1,2"}), .mesh = mesh, .mode = mode});
        const Canvas canvas = pipeline.begin({4, 4});
        EXPECT_EQ(pipeline.read_attribute(canvas, "P"),
                  (std::vector<double>{1, 1, 1, 2, 2, 2, 0, 0, 0}))
            << mode.name();
        pipeline.end();
    }
}

TEST(Buffers, FilesAreReadAsPeopleSaveThem) {
    const Folder folder;
    int files = 0;
    const auto second_of = [&](std::string_view text) {
        const std::string path = folder.write(fmt::format("lights {}.csv", ++files), text);
        return at(run(backend_modes()[0], {define(listing) + ":lights=" + path}, strip()), 2, 0);
    };
    using namespace std::string_view_literals;
    for (const std::string_view text :
         {"1,2,3\n4,5,-0.5"sv, "\xef\xbb\xbfx,y,z\r\n1,2,3\r\n4,5,-0.5\r\n\r\n"sv,
          "# lights\n1.0e+00 2.0e+00 3.0e+00\n4 5 -5e-1 # the lamp\n"sv, "1\t2\t3\r4\t5\t-.5\r"sv,
          "[\n  [1, 2, 3],\n  [4, 5, -0.5]\n]"sv, "1\n2\n3\n4\n5\n-0.5\n"sv, "1;2;3\n4;5;-0.5"sv,
          "\"x\",\"y\",\"z\"\n\"1\",\"2\",\"3\"\n\"4\",\"5\",\"-0.5\""sv, "1,2,3, 4,5,-0.5,"sv})
        EXPECT_EQ(second_of(text), (Colour{4, 5, -0.5, 2})) << text;
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"0,5;1,5;2\n", ".csv:1: its commas may be decimal ones"},
             {"1,2,3\n4,five,6\n", ".csv:2: 'five' is not a finite number"},
             {"1,2,3\n4,,6\n", ".csv:2: it has an empty cell"},
             {"0,1,2,3\n1,4,5,6\n2,7,8,9", ".csv:1: it has 4 numbers, and each float3 takes 3"},
             {"1,2,nan\n", "'nan' is not a finite number"},
             {"# none", "has no numbers"}})
        EXPECT_THAT(error_of([&] { second_of(text); }), HasSubstr(message));
}

TEST(Buffers, AFileIsReadAgainWhenItIsSaved) {
    const Folder folder;
    run(backend_modes()[0], {define(listing) + ":lights=" + folder.write("a.txt", "1 2 3")},
        strip());
    folder.write("a.txt", "7 8 9 1 1 1");
    EXPECT_TRUE(shared_pipeline().reload());
    EXPECT_EQ(at(run(shared_pipeline(), strip()), 1, 0), (Colour{7, 8, 9, 2}));
    EXPECT_EQ(shared_pipeline().value(define(listing), "lights").size(), 6U);
}

TEST(Buffers, ALongOneSurvivesInAPreset) {
    std::vector<std::string> numbers;
    numbers.reserve(6000);
    for (int i = 0; i < 6000; ++i) numbers.push_back(fmt::format("{}", 0.25 * i));
    const Preset preset{.effects = Chain{{"lit", {{"lights", join(numbers, ",")}}}}};
    EXPECT_EQ(parse_preset(spell_preset(preset, ""), "look.toml").effects, preset.effects);
}

TEST(Buffers, AMatrixTimesAVectorNamesTheFunction) {
    for (const auto& [type, product, name] : {std::tuple{"mat4", "@m * @src", "mat4vecmul(m, v)"},
                                              {"mat4", "@src.xyz * @m", "mat4vec3mul(m, point)"},
                                              {"mat3", "@m * @src.xyz", "mat3vecmul(m, v)"},
                                              {"mat3", "@m * @m", "mat3mul("},
                                              {"mat2", "@m * @P", "mat2vecmul(m, v)"}}) {
        const std::string text = fmt::format(
            "#bind layer &src\n#bind parm m {}\n@KERNEL {{ @src.set({}); }}", type, product);
        EXPECT_THAT(error_of([&] { define(text); }), HasSubstr(name));
    }
}

TEST(Buffers, TheManualListsEachHeadersFunctions) {
    const Path file = Path(BATON_SOURCE_FOLDER) / "docs/effects.md";
    if (!std::filesystem::exists(file)) GTEST_SKIP() << "the source tree is not on this machine";
    const std::string manual = read_text(file, 1 << 20);
    int functions = 0;
    for (const std::string& header : embedded_names("cl/include")) {
        for (const std::string_view line : split(embedded("cl/include/" + header + ".h"), '\n')) {
            const std::vector<std::string_view> before = words(line.substr(0, line.find('(')));
            if (line.empty() || line[0] < 'a' || line.find('(') == line.npos || before.size() != 2)
                continue;
            EXPECT_NE(manual.find(fmt::format("`{}`", before[1])), manual.npos) << line;
            ++functions;
        }
    }
    EXPECT_GT(functions, 40);
}

class EffectFiles : public WithFiles {};

TEST_F(EffectFiles, APictureBesideTheEffectIsFoundFromAnywhere) {
    const auto plain = [](double value) {
        return encoded(make_image({8, 8}, Format::rgba8,
                                  [&](int, int) { return Colour{value, value, value, 1}; }),
                       "a.png");
    };
    succeed("mkdir fx");
    folder.write("in.png", plain(0));
    folder.write("fx/my table.png", plain(0.4));
    folder.write("fx/look.cl",
                 "#bind layer !&dst\n#bind layer colour file=\"my table.png\"\n#bind layer data "
                 "file=\"../fx/my table.png:raw\"\n"
                 "#bind layer id int file=\"my table.png\"\n@KERNEL { @dst.set((float4)(@colour.x, "
                 "@data.x, (float)@id, 1.0f)); }");
    succeed("baton check fx/look.cl && baton render in.png -e fx/look.cl -o out.exr");
    EXPECT_THAT(stored("out.exr"), is_near({srgb_decode(0.4), 0.4, 102, 1}, 1e-3));
    succeed("baton render in.png -e fx/look.cl:colour=frame -o out.exr && rm fx/*.png");
    EXPECT_EQ(stored("out.exr")[0], 0);
    EXPECT_THAT(folder.shell("baton check fx/look.cl").error,
                testing::AllOf(HasSubstr("look.cl:2:"), HasSubstr("my table.png")));
}

TEST_F(EffectFiles, SourcesArePrintedAndCopied) {
    EXPECT_EQ(succeed("baton effects bloom --source"), embedded("cl/effects/bloom.cl"));
    EXPECT_EQ(succeed("baton effects noise.h --source"), embedded("cl/include/noise.h"));
    EXPECT_THAT(folder.shell("baton effects nois.h --source").error,
                HasSubstr("did you mean 'noise.h'?"));
    succeed("baton new mine --from outline && baton new yours --from mine.cl");
    EXPECT_EQ(folder.read("yours.cl"), embedded("cl/effects/outline.cl"));
    EXPECT_THAT(folder.shell("baton new other --from blom").error,
                HasSubstr("did you mean 'bloom'?"));
}

}  // namespace
}  // namespace baton::test
