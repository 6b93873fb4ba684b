// Houdini's own syntax, by value, on every back end.
#include "baton/reflection.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

const Image ramp = make_image({4, 2}, Format::rgba32f,
                              [](int x, int y) { return Colour{1.0 * x, 1.0 * y, 0, 1}; });

/// The result at x = 1, y = 0.
void expect_pixel(const std::string& text, const Colour& wanted, const std::string& values = "") {
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"kernel" + values}),
                                            .mode = mode,
                                            .format = ramp.format,
                                            .out_format = ramp.format,
                                            .sources = {{"kernel", text}}});
        EXPECT_THAT(at(run(pipeline, ramp), 1, 0), is_near(wanted, 1e-5)) << mode.name() << "\n"
                                                                          << text;
    }
}

TEST(Houdini, SetIndexWritesAnywhereAndLeavesTheRest) {
    expect_pixel(
        "#bind layer src\n#bind layer !&out float?\n@KERNEL { const int2 at = "
        "(int2)(get_global_id(0), get_global_id(1));"
        "@out.setIndex((int2)(get_global_size(0), @yres) - 1 - at, @src); @out.setIndex((int2)(-1, "
        "99), 7.0f); }",
        {2, 1, 0, 1});
    expect_pixel(
        "#bind layer &src\n@KERNEL { if (@ix == 3) @src.setIndex((int2)(0, 0), 9.0f); }\n"
        "@WRITEBACK { @src.set(@src + @src.bufferIndex((int2)(0, 0))); }",
        {10, 9, 9, 10});
}

TEST(Houdini, AResultThatIsReadFirstStartsAsTheChain) {
    expect_pixel("#bind layer &colour\n@KERNEL { @colour.set(@colour * 0.5f); }", {0.5, 0, 0, 0.5});
    expect_pixel("#bind layer src\n#bind layer &sum\n@KERNEL { @sum.set(@sum + @src); }",
                 {1, 0, 0, 1});
}

TEST(Houdini, ASizeReferenceAndAVectorInRoundBrackets) {
    expect_pixel(
        "#bind layer !size_ref? val=0\n#bind layer !&dst\n#bind parm c float3 val=(1, 0.5, 2)\n"
        "#bind parm k float val=(1 + 2) * (3)\n@KERNEL { @dst.set((float4)(@c, @k)); }",
        {1, 0.5, 2, 9});
}

TEST(Houdini, SpacesStepsAndMembers) {
    const std::string head =
        "#bind layer src\n#bind layer ?mask float value=3\n#bind layer !&dst\n";
    expect_pixel(head +
                     "@KERNEL { @dst.set((float4)(@dPdx.x + @dPdx.y, @dPdy.texture.y, "
                     "@dPdxy.pixel.x, @src.tuplesize + @mask)); }",
                 {0.5, 0.5, 1, 7});
    expect_pixel(head +
                     "@KERNEL { @dst.set((float4)(@src.imageToBuffer(@P) - @P.buffer, "
                     "@src.textureToImage(@src.pixelToTexture(@P.pixel)) - @P.world.xy)); }",
                 {0, 0, 0, 0});
    expect_pixel(head +
                     "@KERNEL {\n#if @mask.bound || !@src.bound\nreturn;\n#endif\n"
                     "@dst.set((float4)(@src.textureNearest((float2)(0.7f, 0.6f)).xy, @src.data[4 "
                     "* 7], @src.imageNearest(@P).x)); }",
                 {2, 1, 3, 1});
}

TEST(Houdini, IntegerLayersAndDefines) {
    const std::string text =
        "#bind layer !&dst\n#bind layer !&id int\n@KERNEL { @id.set(1000003 * @ix + 0.9f); }\n"
        "@KERNEL {\n#ifdef TWICE\n@dst.set((float4)(@id / 2, @id.bufferSample((float2)(1.6f, 0)) % "
        "10, AMOUNT, 0));\n#endif\n}";
    expect_pixel(text, {500001, 6, 0.25, 0}, ":TWICE:AMOUNT=0.25");
    const auto complaint = [&](const char* step) {
        return error_of(
            [&] { pipeline_with({.effects = parse_chain({step}), .sources = {{"k", text}}}); });
    };
    EXPECT_THAT(complaint("k:TWICE:AMOUNT=1;}"), HasSubstr("one number or one name"));
    EXPECT_THAT(complaint("k:THRICE"), HasSubstr("no parameter 'THRICE'"));
}

TEST(Houdini, HeaderFunctionsComeUnlessTheFileHasItsOwn) {
    const std::string head =
        "#include <color.h>\n#import <interpolate.h>\n#include <random.h>\n#bind layer !&dst\n";
    expect_pixel(head +
                     "float det3(float x) { return -x; }\nfloat fit01(float x) { return 5; }\n"
                     "@KERNEL { mat3 m, inverse; mat3fromcols((float3)(2, 0, 0), (float3)(1, 1, "
                     "0), (float3)(0, 3, 4), m);"
                     "const float det = mat3inv(m, inverse); const float3 back = "
                     "mat3vecmul(inverse, mat3vecmul(m, (float3)(1, 2, 3)));"
                     "@dst.set((float4)(det3(det), m[1].z + back.z, fit01(0) + fit(3, 1, 5, 10, "
                     "20), rotate2D((float2)(2, 0), 90).y)); }",
                 {-8, 6, 20, 2});
    expect_pixel(head +
                     "@KERNEL { const mat4 m = (mat4)(1, 2, 0, 1, 0, 1, 3, 0, 4, 0, 1, 2, 1, 1, 0, "
                     "5); mat4 inverse; mat4invert(m, &inverse);"
                     "@dst.set(mat4vecmul(inverse, mat4vecmul(m, (float4)(1, 2, 3, 4)))); }",
                 {1, 2, 3, 4});
    expect_pixel(head +
                     "@KERNEL { const float3 c = VEXhsvtorgb((float3)(0.25f, 1, 2)); const float2 "
                     "r = VEXrandom_2_2(@ix, 1);"
                     "@dst.set((float4)(c.xy, VEXrgbtohsv(c).x, lerp(0.0f, 1.0f, r.x != r.y && r.x "
                     "> 0 && r.x < 1 ? 1.0f : 0.0f))); }",
                 {1, 2, 0.25, 1});
}

class HoudiniFiles : public WithFiles {};

TEST_F(HoudiniFiles, AttributesByIndexAsDataAndWithAGivenValue) {
    folder.write("k.cl",
                 "#bind point &P float?\n#bind point &id int\n#bind point lift float value=2\n"
                 "@KERNEL { atomic_add(&@id.data[1], 10); printf(\"%d\\n\", @id); }\n"
                 "@WRITEBACK { vstore3((float3)(@id(1), @lift, @P.tuplesize), get_global_id(0), "
                 "@P.data); @P.data[3 * @elemnum + 1] += 0.5f; }");
    for (const Mode& mode : backend_modes()) {
        const std::string command = "baton render --scene grid --grid 2x2 -o out.obj --backend " +
                                    mode.backend + " --deform k.cl";
        EXPECT_THAT(messages(command + ":id=1"),
                    HasSubstr("k.cl:4:41: warning: printf is ignored"));
        EXPECT_THAT(folder.read("out.obj"), HasSubstr("v 41 2.5 3\nv 41 2.5 3\n")) << mode.name();
        EXPECT_THAT(folder.shell(command).error, HasSubstr("as id=0"));
    }
}

TEST(Houdini, WhatIsLeftOutIsNamed) {
    for (const auto& [text, named] : std::map<std::string, std::string>{
             {"#bind volume &density\n@KERNEL {}", "no volume bindings"},
             {"#bind prim &Cd float3\n@KERNEL {}", "no prim bindings"},
             {"#bind point &P float3\n@KERNEL { asm volatile(\"nop\"); }",
              "k:2:11: error: inline assembly"},
             {"#bind point &P float3\n@KERNEL { @P.set(work_group_reduce_add(1)); }",
              "work-group calls"}})
        EXPECT_THAT(error_of([&] { describe_effect("k", {.sources = {{"k", text}}}); }),
                    HasSubstr(named));
}

TEST_F(HoudiniFiles, ThePublicKernelsRun) {
    NEED_PUBLIC_DATA();
    std::vector<std::string> refused;
    for (const Path& file : files_in(public_data() / "houdini", ".cl")) {
        const std::string name = file.stem();
        const std::string values = name == "points_12"   ? ":tmpP=0"
                                   : name == "points_19" ? ":id=0"
                                                         : "";
        const std::string use =
            name.starts_with("points") ? "--grid 4x4 -o o.obj --deform" : "--size 16x9 -o o.png -e";
        if (folder
                .shell(fmt::format("baton render --scene grid {} {}{}", use, file.string(), values))
                .status != 0)
            refused.push_back(name);
    }
    EXPECT_THAT(refused, testing::UnorderedElementsAre("layers_59", "points_1", "points_20"));
}

TEST(Houdini, AKernelMayAssignToAParameter) {
    const std::string effect = define(R"(#bind layer src
#bind layer !&dst
#bind parm gain float val=2
#bind parm tint float3 val={1, 2, 3}
@KERNEL { if (@ix == 1) @gain *= 3; @tint.y = @gain; ++@gain; @dst.set((float4)(@tint, @gain)); })");
    for (const Mode& mode : backend_modes()) {
        const Image out = run(mode, {effect}, Image::zeroed({3, 1}, Format::rgba32f));
        EXPECT_EQ(at(out, 1, 0), (Colour{1, 6, 3, 7})) << mode.name();
        EXPECT_EQ(at(out, 2, 0), (Colour{1, 2, 3, 3})) << mode.name();
    }
}

}  // namespace
}  // namespace baton::test
