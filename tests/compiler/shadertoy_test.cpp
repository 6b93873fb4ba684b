// Shadertoy's JSON export, pinned by value.
#include "core/text.hpp"
#include "support/shaders.hpp"

namespace baton::test {
namespace {

class ShadertoyExport : public WithShaders {
protected:
    static std::string page(const std::string& type, const std::string& name,
                            const std::string& value, const std::string& inputs = "") {
        return fmt::format(
            R"({{"type": "{}", "name": "{}", "outputs": [{{"id": "{}"}}], "inputs": [{}], "code": "void mainImage(out vec4 c, vec2 p) {{\r\n c = vec4({}); }}"}})",
            type, name, name, inputs, value);
    }
    static std::string input(int channel, const std::string& type, const std::string& id,
                             const std::string& sampler = "") {
        return fmt::format(
            R"({{"channel": {}, "type": "{}", "id": "{}", "filepath": "/media/a/{}", "sampler": {{{}}}}})",
            channel, type, id, id, sampler);
    }
    std::string save(const std::vector<std::string>& pages) {
        const std::string name = fmt::format("toy{}.json", ++saved_);
        folder.write(name, fmt::format(R"([{{"info": {{"name": "Toy"}}, "renderpass": [{}]}}])",
                                       join(pages, ",")));
        return name;
    }

private:
    int saved_ = 0;
};

TEST_F(ShadertoyExport, BuffersRunInOrderAndSeeEarlierOnesNowAndLaterOnesAFrameLate) {
    const std::string name = save(
        {page("image", "Image",
              "AT(iChannel0).r / 255., (AT(iChannel1).r - 1e5) / 255., AT(iChannel0).g / 255., 0",
              input(0, "buffer", "Buffer A") + "," + input(1, "buffer", "Buffer B")),
         page("buffer", "Buffer B", "1e5 + AT(iChannel0).r", input(0, "buffer", "Buffer A")),
         R"json({"type": "common", "code": "#define AT(s) texelFetch(s, ivec2(p), 0)"})json",
         page("buffer", "Buffer A",
              "iFrame == 0 ? 10. : AT(iChannel0).r + 1., AT(iChannel1).r - 1e5, 0, 0",
              input(0, "buffer", "Buffer A") + "," + input(1, "buffer", "Buffer B"))});
    Pipeline& pipeline = open({name});
    EXPECT_EQ(bytes_at(run(pipeline, steps_picture(), {.index = 50}), 0, 0),
              (Colour{10, 10, 0, 255}));
    EXPECT_EQ(bytes_at(run(pipeline, steps_picture(), {.index = 51}), 0, 0),
              (Colour{11, 11, 10, 255}));
}

TEST_F(ShadertoyExport, EachChannelHasItsSamplersSettings) {
    for (const auto& [sampler, wanted] : std::map<std::string, Colour>{
             {R"("filter": "nearest", "wrap": "repeat", "vflip": "true")", {0, 0, 102, 255}},
             {R"("filter": "linear", "wrap": "repeat", "vflip": false)", {19, 51, 102, 255}},
             {R"("wrap": "clamp", "srgb": "true")", {81, 0, 34, 255}}}) {
        const std::string name =
            save({page("image", "Image", "texture(iChannel2, vec2(1.22, 0.25))",
                       input(2, "webcam", "", sampler))});
        EXPECT_THAT(bytes_at(shade({name}), 0, 0), is_near(wanted, 1)) << sampler;
    }
}

TEST_F(ShadertoyExport, ATextureIsFoundBesideTheFileOrNamed) {
    const std::string name = save({page("image", "Image", "texture(iChannel1, p / iResolution.xy)",
                                        input(1, "texture", "abc.png"))});
    folder.write("in.png", encoded(steps_picture(), "in.png"));
    EXPECT_THAT(
        messages("baton render in.png " + name + " -o out.png"),
        HasSubstr(
            "as 'iChannel1', in place of abc.png; give a picture with --layer iChannel1=FILE"));
    folder.write("abc.png", encoded(steps_picture(), "abc.png"));
    EXPECT_THAT(messages("baton render in.png " + name + " -o out.png"),
                testing::Not(HasSubstr("warning")));
    EXPECT_EQ(stored("out.png", 3, 1), (Colour{153, 51, 102, 255}));
}

TEST_F(ShadertoyExport, MistakesNameTheirPageAndWhatIsLeftOutItsKind) {
    const std::string common =
        R"({"type": "common", "code": "float one;\nfloat two;\nfloat three;"})";
    const std::string image = page("image", "Image", "0");
    EXPECT_THAT(refusal(save({common, page("image", "Image", "nothing")})),
                HasSubstr(".json (Image):2:"));
    EXPECT_THAT(refusal(save(
                    {R"({"type": "common", "code": "\n\nfloat f() { return nothing; }"})", image})),
                HasSubstr(".json (Common):3:"));
    EXPECT_THAT(refusal(save({image, page("sound", "Sound", "0")})),
                HasSubstr("it has a sound pass"));
    EXPECT_THAT(refusal(save({page("image", "Image", "0", input(0, "cubemap", "a"))})),
                HasSubstr("it has a cube map input"));
    EXPECT_THAT(refusal(save({common})), HasSubstr("one image pass"));
    EXPECT_THAT(refusal(save({"7"})), HasSubstr("this is not Shadertoy's JSON"));
}

}  // namespace
}  // namespace baton::test
