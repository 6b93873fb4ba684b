// What only the gl back end has: the caller's context, a driver's limits, and stored binaries.
#include <EGL/egl.h>

#include "baton/native.hpp"
#include "compiler/effect/resolve.hpp"
#include "core/text.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

const Mode in_gl{"gl"};

/// One block that writes `count` layers, and another that adds them up.
std::string with_layers(int count) {
    std::string bindings;
    std::string writes;
    std::string sum;
    for (int i = 0; i < count; ++i) {
        bindings += fmt::format("#bind layer &l{} state\n", i);
        writes += fmt::format("@l{0}.set(@src + {0});", i);
        sum += fmt::format(" + @l{}.bufferIndex(@res - 1 - @ixy)", i);
    }
    return fmt::format(
        "#bind layer src\n#bind layer !&dst\n{}@KERNEL fill {{ {} }}\n@KERNEL add {{ "
        "@dst.set(0{}); }}",
        bindings, writes, sum);
}

int storage_blocks() {
    return executor_of(pipeline_with({.mode = in_gl}))
        .effects()
        .device()
        ->info()
        .gl.value_or(GlLimits{})
        .storage;
}

TEST(Glsl, TheReferenceCompilerAcceptsEveryBuiltInAsAGpuGetsIt) {
    NEED_PROGRAM("glslangValidator");
    using Kind = effect::Library::Kind;
    effect::Library library;
    const plan::Target gpu{.gl = GlLimits{}};
    for (const std::string& name : library.names(Kind::effects)) {
        if (!library.load(name)->reason_against("gl").empty()) continue;
        const auto steps = effect::resolve(library, parse_chain({name}), Kind::effects);
        for (const Format out : {Format::rgba8, Format::rgb8}) {
            EXPECT_EQ(glsl_faults(plan::plan_pixels({.graph = steps,
                                                     .target = gpu,
                                                     .out_format = out,
                                                     .images = out == Format::rgba8,
                                                     .inputs = renderer_inputs()})),
                      "")
                << name;
        }
    }
    for (const std::string& name : library.names(Kind::deformers)) {
        const auto steps = effect::resolve(library, parse_chain({name}), Kind::deformers);
        for (const int precision : {32, 64}) {
            plan::PointRequest request{.steps = steps, .target = gpu, .precision = precision};
            if (name != "particles") request.attributes = {{"P", 3}, {"N", 3}};
            request.has_faces = name != "particles";
            EXPECT_EQ(glsl_faults(runtime::plan_for(request)), "") << name;
        }
    }
}

TEST(Glsl, HostileStateChangesNothingAndIsLeftAsItWas) {
    const Image in = random_image({70, 41}, Format::rgba16f, 3, 4);
    const Settings settings{
        .effects = parse_chain({"auto_exposure", "blur:radius=2", "tonemap", "dither"}),
        .deformers = parse_chain({"particles:points=100"}),
        .mode = in_gl,
        .time_kernels = true};
    const Image wanted = run(pipeline_with(settings), in, {});

    const gl::Texture source = gl::make_texture(in);
    const gl::Texture other = gl::make_texture(Format::rgba8, {8, 8}, 3);
    const gl::Texture cube = gl::make_texture_name(GL_TEXTURE_CUBE_MAP);
    const gl::Buffer buffer = gl::make_buffer(4096, std::array<char, 4096>{}.data());
    const gl::Program program = gl::make_program({{GL_COMPUTE_SHADER, "bench_frame.comp"}});
    // A texture of one level is incomplete under this sampler, and would read as black.
    const auto sampler = gl::create<gl::Sampler>(glCreateSamplers);
    glSamplerParameteri(sampler.get(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glUseProgram(program.get());
    for (GLuint unit = 0; unit < 8; ++unit) {
        glBindTextureUnit(unit, other.get());
        glBindTextureUnit(unit, cube.get());
        glBindSampler(unit, sampler.get());
        glBindImageTexture(unit, other.get(), 1, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, unit, buffer.get(), GLintptr{256} * unit, 64);
        glBindBufferBase(GL_UNIFORM_BUFFER, unit, buffer.get());
    }
    constexpr std::array<GLenum, 6> targets{GL_QUERY_BUFFER,      GL_COPY_READ_BUFFER,
                                            GL_COPY_WRITE_BUFFER, GL_DISPATCH_INDIRECT_BUFFER,
                                            GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER};
    for (const GLenum target : targets) glBindBuffer(target, buffer.get());
    glActiveTexture(GL_TEXTURE5);
    glEnable(GL_RASTERIZER_DISCARD);
    const auto elapsed = gl::create<gl::Query>(glGenQueries);
    glBeginQuery(GL_TIME_ELAPSED, elapsed.get());
    const std::vector<GLint> before = gl_state();
    ASSERT_EQ(before.back(), GL_NO_ERROR);

    Pipeline pipeline(settings);
    const Result result = pipeline.process(source.get(), FrameTime{});
    EXPECT_EQ(gl::read_image(result.texture, result.format, result.size).pixels, wanted.pixels);
    for (int i = 0; i < 4; ++i) pipeline.process(source.get());
    EXPECT_EQ(gl_state(), before);
    EXPECT_EQ(gl::read_floats(buffer.get(), 0, 1024), std::vector<float>(1024));

    glEndQuery(GL_TIME_ELAPSED);
    glDisable(GL_RASTERIZER_DISCARD);
    glActiveTexture(GL_TEXTURE0);
    glUseProgram(0);
}

TEST(Glsl, AsManyLayersAsTheDriverAllowsRunAndMoreGoToAnotherBackEnd) {
    const Image in = Image::zeroed({4, 4}, Format::rgba32f);
    const int most = storage_blocks();
    EXPECT_EQ(at(run(in_gl, {define(with_layers(most))}, in), 1, 1)[0], most * (most - 1) / 2);

    const Folder folder;
    const std::string file = folder.write("many.cl", with_layers(most + 1));
    const std::string place = fmt::format("many.cl:{}:", most + 4);
    EXPECT_THAT(error_of([&] { run(in_gl, {file}, in); }),
                testing::AllOf(HasSubstr(place), HasSubstr("split the pass")));
    for (const char* open : {"auto", "fastest"})
        EXPECT_EQ(at(run({open}, {file}, in), 1, 1)[0], most * (most + 1) / 2) << open;
    const Folder::Outcome checked = folder.shell("baton check many.cl");
    EXPECT_EQ(checked.status, 0);
    EXPECT_THAT(checked.error,
                testing::AllOf(HasSubstr("note: it cannot run under gl"), HasSubstr(place)));
    EXPECT_EQ(folder.shell("baton check --backend gl many.cl").status, 1);
}

TEST(Glsl, ACopyMovesItsBytesAndNoOthers) {
    Pipeline pipeline({.mode = {"gl"}, .use_gl = false});
    compute::Device& device = *executor_of(pipeline).effects().device();
    std::vector<std::uint8_t> bytes(9000);
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = 1 + i % 251;
    const std::array buffers{device.allocate(bytes.size()), device.allocate(bytes.size())};
    device.upload(buffers[0]->memory(), bytes.data(), bytes.size());
    for (const int count : {12, 16, 8204}) {
        std::vector<std::uint8_t> got(bytes.size());
        std::vector wanted(bytes.begin(), bytes.begin() + count);
        wanted.resize(bytes.size());
        device.zero(buffers[1]->memory(), bytes.size());
        device.copy(buffers[1]->memory(), buffers[0]->memory(), count);
        device.download(got.data(), buffers[1]->memory(), got.size());
        device.finish();
        EXPECT_EQ(got, wanted) << count;
    }
}

TEST(Glsl, ABinaryThatTheDriverRejectsIsMadeAgain) {
    const Folder folder;
    const std::string render =
        "XDG_CACHE_HOME=$PWD baton render --backend gl --scene grid --size 32x16 -e vignette -o ";
    ASSERT_EQ(folder.shell(render + "first.png").status, 0);
    const std::vector<Path> stored = files_in(folder.path / "baton", ".bin");
    ASSERT_FALSE(stored.empty());
    std::map<Path, std::string> spoilt;
    for (const Path& file : stored) {
        // As after an update that kept the driver's name: the entry is whole, and its bytes are
        // old.
        const std::string entry = folder.read(file);
        std::string binary = entry.substr(entry.find('\n') + 1);
        if (binary.empty()) GTEST_SKIP() << "this driver gives no program binaries";
        binary.replace(binary.find('\n') + 5, 32, 32, 'x');
        spoilt[file] = fmt::format("{}{:016x}\n{}", entry.substr(0, entry.find('\n') - 16),
                                   hash_bytes(binary), binary);
        folder.write(file, spoilt[file]);
    }
    const Folder::Outcome again = folder.shell(render + "second.png");
    EXPECT_EQ(again.status, 0) << again.error;
    EXPECT_EQ(folder.read("second.png"), folder.read("first.png"));
    for (const auto& [file, entry] : spoilt) EXPECT_NE(folder.read(file), entry);
}

TEST(Glsl, NoOtherDriverIsNeeded) {
    const Folder folder;
    const std::string bare =
        "mkdir -p no; export OCL_ICD_VENDORS=$PWD/no CUDA_VISIBLE_DEVICES=; "
        "unset OCL_ICD_FILENAMES; baton ";
    const Folder::Outcome render =
        folder.shell(bare + "render --scene grid --size 32x16 -e tonemap -o a.png");
    EXPECT_EQ(render.status, 0) << render.error;
    EXPECT_THAT(render.error, HasSubstr("gl/none/barrier"));
    const Folder::Outcome doctor = folder.shell(bare + "doctor");
    EXPECT_EQ(doctor.status, 0);
    EXPECT_THAT(doctor.out, HasSubstr("would add"));
}

TEST(Glsl, HelpAndCompletionNameEveryBackEndAndRoute) {
    const Folder folder;
    const auto offered = [&](std::string_view option) {
        return folder
            .shell(fmt::format(
                "bash -c '. {}/cmake/completion.bash; COMP_WORDS=(baton render {} \"\"); "
                "COMP_CWORD=3; _baton baton; echo \" ${{COMPREPLY[*]}} \"'",
                BATON_SOURCE_FOLDER, option))
            .out;
    };
    const std::array lists{offered("--backend"), offered("--route"), offered("--sync")};
    EXPECT_THAT(lists[0], HasSubstr(" fastest "));
    for (const Mode& mode : tools_of(pipeline_with({})).modes.all()) {
        EXPECT_THAT(lists[0], HasSubstr(" " + mode.backend + " "));
        EXPECT_THAT(lists[1], HasSubstr(" " + mode.route + " "));
        EXPECT_THAT(lists[2], HasSubstr(" " + mode.sync + " "));
    }
}

TEST(Fastest, SaysWhatItMeasuredAndRemembersByChainAndSize) {
    const Folder folder;
    const auto render = [&](std::string_view options) {
        const Folder::Outcome outcome = folder.shell(fmt::format(
            "XDG_CACHE_HOME=$PWD baton render --backend fastest --scene grid {} -o a.png",
            options));
        EXPECT_EQ(outcome.status, 0) << outcome.error;
        return outcome.error;
    };
    const std::string first = render("--size 64x32 -e vignette");
    EXPECT_THAT(first, HasSubstr("fastest, as measured at 64x32: "));
    for (const Mode& mode : backend_modes())
        EXPECT_THAT(first, testing::ContainsRegex(mode.backend + "/[a-z]+/[a-z]+ [0-9.e-]+ ms"));
    const std::string times(split(first.substr(first.find("at 64x32")), '\n')[0]);
    EXPECT_THAT(render("--size 64x32 -e vignette:amount=1"), HasSubstr("measured before " + times));
    EXPECT_THAT(render("--size 64x33 -e vignette"), HasSubstr("as measured at 64x33"));
    EXPECT_THAT(render("--size 64x32 -e none"), HasSubstr("as measured at 64x32"));
}

TEST(Fastest, TheRaceLeavesNoTraceInState) {
    const std::string counter = define(
        "#bind layer src\n#bind layer !&dst\n#bind layer &count state\n"
        "@KERNEL { @count.set(@count + 1); @dst.set(@count); }");
    Pipeline& pipeline = pipeline_with({.effects = {{counter}},
                                        .mode = {"fastest"},
                                        .out_format = Format::rgba32f,
                                        .cache_folder = no_cache});
    for (const int frame : {1, 2})
        EXPECT_EQ(at(run(pipeline, Image::zeroed({8, 8}, Format::rgba16f)), 3, 3)[0], frame);
    EXPECT_THAT(
        pipeline.status().warnings,
        testing::Contains(HasSubstr("as measured at 8x8: " + pipeline.status().mode.name())));
}

TEST(Glsl, APictureLargerThanAStorageBlockRuns) {
    const std::size_t block =
        executor_of(pipeline_with({.mode = in_gl})).effects().device()->info().max_allocation;
    const Size size{6000, 4000};
    if (block >= size.area() * 8) GTEST_SKIP() << "this driver's storage blocks hold 24 megapixels";
    const std::string through_layer = define(R"(#bind layer src
#bind layer !&between
#bind layer !&dst
@KERNEL { @between.set((float4)(convert_float2(@ixy & 255) / 255, @src.zw)); }
@KERNEL { @dst.set(@between.bufferIndex(@res - 1 - convert_int2(@src.xy) - @ixy)); })");
    const Image out =
        run(in_gl, {through_layer}, Image::zeroed(size, Format::rgba16f), Format::rgba16f);
    for (const auto& [x, y] : {std::pair{0, 0}, {5999, 3999}, {77, 3000}}) {
        EXPECT_THAT(at(out, x, y),
                    is_near({(5999 - x) % 256 / 255.0, (3999 - y) % 256 / 255.0, 0, 0}, 1e-3));
    }
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    run(in_gl, {"none"}, Image::zeroed({1, 1}, Format::rgba16f));
}

TEST(Glsl, ACompatibilityContextBuildsInTheBackgroundAndSharesTheCache) {
    if (on_gpu() && gl::attach().api != "egl")
        GTEST_SKIP() << "this needs EGL, which NVIDIA refuses to a process that uses GLX";
    const Folder folder;
    const Settings settings{
        .effects = parse_chain({"vignette"}), .mode = in_gl, .cache_folder = folder.path};
    const auto build = [&] {
        Pipeline pipeline(settings);
        // A program that had to be compiled here would need this thread's context.
        const runtime::DevicePtr device = executor_of(pipeline).effects().device();
        const compute::ProgramSource source =
            runtime::source_of(executor_of(pipeline).effects().plan(), "gl");
        EXPECT_THAT(
            std::async(std::launch::async, [&] { return device->build(source)->binary(); }).get(),
            testing::Not(testing::IsEmpty()));
        return files_in(folder.path, ".bin").size();
    };
    shared_pipeline();
    const std::size_t from_core = build();
    std::async(std::launch::async, [&] {
        const auto core = gl::make_egl_context();
        EGLDisplay display = eglGetCurrentDisplay();
        EGLContext legacy = eglCreateContext(display, nullptr, nullptr, nullptr);
        ASSERT_TRUE(eglMakeCurrent(display, nullptr, nullptr, legacy));
        EXPECT_NE(gl::integer_of(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_CORE_PROFILE_BIT);
        EXPECT_EQ(build(), from_core);
        eglDestroyContext(display, legacy);
    }).get();
    EXPECT_GT(from_core, 0);
}

TEST(Glsl, APretendGpuGetsTheKernelsThatArePlannedForAGpu) {
    if (std::getenv("force_gl_renderer") == nullptr)
        GTEST_SKIP() << "the renderer has its own name";
    const plan::Target target = executor_of(pipeline_with({.mode = in_gl})).effects().plan().target;
    EXPECT_FALSE(target.cpu || target.emulated);
}

}  // namespace
}  // namespace baton::test
