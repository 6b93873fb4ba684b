// What an Error carries as data, and calls under the wrong GL context.
#include <future>

#include "device/gl/context.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

Error thrown_by(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error;
    }
    throw std::logic_error("nothing was thrown");
}

TEST(Errors, AMistakeInAFileHasItsPlace) {
    const Folder folder;
    const std::string file =
        folder.write("own.cl", "#bind layer !&dst\n@KERNEL {\n  @dst.set(nothing);\n}\n");
    const Error error = thrown_by([&] { describe_effect(file); });
    EXPECT_EQ(error.kind(), Error::Kind::input);
    const SourceLocation place = error.location().value_or(SourceLocation{});
    EXPECT_EQ(std::tuple(place.file, place.line, place.column), std::tuple(file, 3, 12));
    EXPECT_THAT(error.cause(),
                testing::AllOf(HasSubstr("nothing"), testing::Not(HasSubstr("own.cl"))));
}

TEST(Errors, ACallerWordsAHintInItsOwnWay) {
    const std::string needs =
        define("#bind layer mask\n#bind layer !&dst\n@KERNEL { @dst.set(@mask); }");
    const Error error = thrown_by([&] { pipeline_with({.effects = {{needs}}}); });
    EXPECT_EQ(error.hint().kind, Hint::Kind::give_layer);
    EXPECT_EQ(error.hint().layer, "mask");
    EXPECT_THAT(error.message([](const Hint& hint) { return "drag in a " + hint.layer; }),
                testing::AllOf(HasSubstr(error.cause()), HasSubstr("drag in a mask")));
}

TEST(Errors, ACallUnderAnotherContextFailsAndHarmsNothing) {
    Pipeline& pipeline = pipeline_with({.format = Format::rgba8});
    const std::vector<gl::ContextSource> sources = gl::context_sources();
    std::async(std::launch::async, [&] {
        const auto begin = [&] { pipeline.begin({4, 4}); };
        EXPECT_EQ(thrown_by(begin).kind(), Error::Kind::usage);
        const auto other = sources.at(0).make();
        EXPECT_THAT(error_of(begin), HasSubstr("context"));
        EXPECT_THAT(error_of([&] { pipeline.present(0); }), HasSubstr("context"));
    }).get();
    const Image in = random_image({4, 4}, Format::rgba8, 1);
    EXPECT_EQ(run(pipeline, in).pixels, in.pixels);
}

}  // namespace
}  // namespace baton::test
