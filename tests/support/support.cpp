#include "support/support.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "baton/pictures.hpp"
#include "core/text.hpp"
#include "device/backends.hpp"
#include "device/gl/window.hpp"
#include "support/internals.hpp"

namespace baton::test {
namespace {

struct Shared {
    std::unique_ptr<gl::Context> context;
    std::unique_ptr<Pipeline> pipeline;
};
Shared shared;

void require_backend(const std::vector<Mode>& modes, const std::string& name) {
    if (std::ranges::count(modes, name, &Mode::backend) == 0)
        throw std::runtime_error("the tests need the back end '" + name +
                                 "', which has no working mode");
}

/// Appends to the file that BATON_TEST_SKIPS names, from which `./run test` reports what was
/// skipped.
void record_skips() {
    const char* file = std::getenv("BATON_TEST_SKIPS");
    if (file == nullptr) return;
    std::ofstream skips(file, std::ios::app);
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    for (int suite = 0; suite < all.total_test_suite_count(); ++suite) {
        for (int i = 0; i < all.GetTestSuite(suite)->total_test_count(); ++i) {
            const testing::TestInfo& test = *all.GetTestSuite(suite)->GetTestInfo(i);
            if (!test.result()->Skipped()) continue;
            skips << test.test_suite_name() << "." << test.name() << ": "
                  << test.result()->GetTestPartResult(0).message() << '\n';
        }
    }
}

}  // namespace

Pipeline& shared_pipeline() {
    if (!shared.pipeline) {
        const char* api = std::getenv("BATON_TEST_CONTEXT");
        shared.context = gl::make_hidden_context(api == nullptr ? "egl" : api);
        shared.pipeline = std::make_unique<Pipeline>();
    }
    return *shared.pipeline;
}

std::vector<Mode> working_modes() {
    runtime::Modes& modes = tools_of(shared_pipeline()).modes;
    // Nothing is known against these, so one that fails its probe is broken.
    static const std::vector<Mode> expected = [&] {
        std::vector<Mode> all = modes.all();
        std::erase_if(
            all, [&](const Mode& mode) { return !modes.why_unavailable(mode, "", false).empty(); });
        return all;
    }();
    for (const Mode& mode : expected)
        EXPECT_EQ(modes.why_unavailable(mode, "", true), "") << mode.name();
    for (const char* needed : {"gl", "opencl"}) require_backend(expected, needed);
    return expected;
}

std::vector<Mode> backend_modes() {
    const char* only = std::getenv("BATON_TEST_BACKEND");
    std::map<std::string, Mode> best;
    for (const Mode& mode : working_modes()) {
        if (only != nullptr && mode.backend != only) continue;
        if (!best.contains(mode.backend) || (mode.route == "texture" && mode.sync == "implicit"))
            best[mode.backend] = mode;
    }
    std::vector<Mode> modes;
    modes.reserve(best.size());
    for (const auto& entry : best) modes.push_back(entry.second);
    if (only != nullptr) require_backend(modes, only);
    return modes;
}

Pipeline& pipeline_with(const Settings& settings) {
    Pipeline& pipeline = shared_pipeline();
    while (pipeline.drain()) {
    }
    pipeline.configure(settings);
    pipeline.restart();
    return pipeline;
}

bool on_gpu() {
    return !shared_pipeline().status().cpu;
}

bool has_nvrtc() {
    try {
        backends::make_cuda()->check({.text = "", .kernels = {}});
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::unavailable) return false;
        throw;
    }
    return true;
}

std::map<std::string, InputLayer> renderer_inputs() {
    return {{"depth", {Format::r32f}}, {"normal", {}}, {"motion", {}}, {"with", {}}};
}

Image make_image(Size size, Format format, const std::function<Colour(int, int)>& colour) {
    Image image = Image::zeroed(size, format);
    for (std::size_t i = 0; i < size.area(); ++i) {
        Pixel pixel{};
        std::ranges::copy(
            colour(static_cast<int>(i % size.width), static_cast<int>(i / size.width)),
            pixel.begin());
        store_pixel(image, i, pixel);
    }
    return image;
}

Image random_image(Size size, Format format, unsigned seed, double most) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit;
    return make_image(size, format, [&](int, int) {
        return Colour{most * unit(random), most * unit(random), most * unit(random), unit(random)};
    });
}

Colour at(const Image& image, int x, int y) {
    const Pixel p = stored_pixel(image, static_cast<std::size_t>(y) * image.size.width + x);
    return {p[0], p[1], p[2], p[3]};
}

double difference(const Image& a, const Image& b) {
    if (a.size != b.size) return INFINITY;
    double most = 0;
    for (std::size_t i = 0; i < a.size.area(); ++i) {
        const Pixel p = stored_pixel(a, i);
        const Pixel q = stored_pixel(b, i);
        for (std::size_t c = 0; c < 4; ++c) {
            const double gap =
                std::abs(p[c] - q[c]) / std::max({1.0F, std::abs(p[c]), std::abs(q[c])});
            most = std::isnan(gap) ? INFINITY : std::max(most, gap);
        }
    }
    return most;
}

Image run(Pipeline& pipeline, const Image& input, FrameTime time) {
    gl::write_texture(pipeline.begin(input.size, time).colour, {input.format, input.size},
                      input.pixels.data());
    Result result = pipeline.end();
    while (const std::optional<Result> later = pipeline.drain()) result = *later;
    return gl::read_image(result.texture, result.format, result.size);
}

Image run(const Mode& mode, const std::vector<std::string>& chain, const Image& input, Format out,
          const Schedule& schedule) {
    return run(pipeline_with({.effects = parse_chain(chain),
                              .mode = mode,
                              .format = input.format,
                              .out_format = out,
                              .schedule = schedule}),
               input);
}

std::string define(const std::string& text) {
    std::string name = fmt::format("test_{:x}", hash_bytes(text));
    tools_of(shared_pipeline()).library.define(name, text);
    return name;
}

std::vector<GLint> gl_state() {
    std::vector<GLint> state;
    for (const GLenum name : {GL_CURRENT_PROGRAM,
                              GL_ACTIVE_TEXTURE,
                              GL_DRAW_FRAMEBUFFER_BINDING,
                              GL_READ_FRAMEBUFFER_BINDING,
                              GL_PIXEL_PACK_BUFFER_BINDING,
                              GL_PIXEL_UNPACK_BUFFER_BINDING,
                              GL_PACK_ROW_LENGTH,
                              GL_UNPACK_ROW_LENGTH,
                              GL_PACK_ALIGNMENT,
                              GL_UNPACK_SKIP_ROWS,
                              GL_SCISSOR_TEST,
                              GL_ARRAY_BUFFER_BINDING,
                              GL_SHADER_STORAGE_BUFFER_BINDING,
                              GL_QUERY_BUFFER_BINDING,
                              GL_COPY_READ_BUFFER_BINDING,
                              GL_COPY_WRITE_BUFFER_BINDING,
                              GL_DISPATCH_INDIRECT_BUFFER_BINDING,
                              GL_PROGRAM_PIPELINE_BINDING,
                              GL_FRAMEBUFFER_SRGB,
                              GL_BLEND,
                              GL_CULL_FACE,
                              GL_DEPTH_TEST,
                              GL_RASTERIZER_DISCARD,
                              GL_VERTEX_ARRAY_BINDING})
        state.push_back(gl::integer_of(name));
    for (const GLenum name : {GL_VIEWPORT, GL_COLOR_WRITEMASK}) {
        state.resize(state.size() + 4);
        glGetIntegerv(name, &state[state.size() - 4]);
    }
    for (GLuint unit = 0; unit < 8; ++unit) {
        for (const GLenum name :
             {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
              GL_SHADER_STORAGE_BUFFER_SIZE, GL_UNIFORM_BUFFER_BINDING, GL_IMAGE_BINDING_NAME,
              GL_IMAGE_BINDING_LEVEL, GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_ACCESS})
            glGetIntegeri_v(name, unit, &state.emplace_back());
        glActiveTexture(GL_TEXTURE0 + unit);
        for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_BUFFER,
                                  GL_TEXTURE_BINDING_CUBE_MAP, GL_SAMPLER_BINDING})
            state.push_back(gl::integer_of(name));
    }
    glActiveTexture(state[1]);
    state.push_back(static_cast<GLint>(glGetError()));
    return state;
}

std::string glsl_faults(const plan::Plan& plan) {
    const Folder folder;
    folder.write("all.comp", runtime::print_kernels(plan, "gl").text);
    const Folder::Outcome outcome = folder.shell(fmt::format(
        "for n in $(seq 0 {}); do glslangValidator -l -DBT_KERNEL=$n all.comp || exit; done",
        plan.entries.size() - 1));
    return outcome.status == 0 ? "" : outcome.out + outcome.error + "refused";
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

Folder::Folder() {
    std::string name = std::filesystem::temp_directory_path() / "baton-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    path = name;
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

std::string Folder::write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((path / name).parent_path());
    write_file(path / name, bytes);
    return path / name;
}

std::string Folder::read(const std::string& name) const {
    return read_head(path / name, std::size_t{1} << 30U);
}

Folder::Outcome Folder::shell(const std::string& command) const {
    const int status =
        std::system(fmt::format("cd '{}' && PATH='{}':$PATH && ( {} ) >.out 2>.error </dev/null",
                                path.string(), program_folder().string(), command)
                        .c_str());
    return {WEXITSTATUS(status), read(".out"), read(".error")};
}

Image converted(Image image, const ImageDescription& to) {
    static auto& converter = *new media::Converter;
    return converter(std::move(image), to);
}

media::Picture decode_working(std::string bytes, const std::string& name,
                              const media::Reading& reading) {
    media::Picture picture = media::decode_picture(std::move(bytes), name, reading);
    picture.image = converted(picture.image, media::working_format(picture.image.format));
    return picture;
}

media::Picture read_working(const std::string& reference, const media::Reading& reading) {
    media::Picture picture = media::read_picture(reference, reading);
    picture.image = converted(picture.image, media::working_format(picture.image.format));
    return picture;
}

std::string encoded(const Image& image, const std::string& name) {
    return media::encode_picture(image, media::target_for(name, {}, {}, image.format));
}

std::string WithFiles::succeed(const std::string& command) {
    const Folder::Outcome outcome = folder.shell(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.error;
    return outcome.out;
}

std::string WithFiles::messages(const std::string& command) {
    return succeed("(" + command + ") 2>&1");
}

Image WithFiles::read(const std::string& reference) const {
    return read_working(folder.path / reference).image;
}

Colour WithFiles::stored(const std::string& name, int x, int y) const {
    const media::Picture picture = read_working(folder.path / name, {.space = "raw"});
    Colour colour = at(picture.image, x, y);
    for (double& value : colour) value = picture.origin.bits == 8 ? std::round(255 * value) : value;
    return colour;
}

std::string triangle_model(const std::string& node, int count, const std::string& more) {
    return fmt::format(R"({{"asset": {{"version": "2.0"}}, {} "scenes": [{{"nodes": [0]}}],
            "nodes": [{{"scale": [2, 2, 2], "children": [1]}}, {{"mesh": 0, {}}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": {}, "type": "VEC3"}}], "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
            "buffers": [{{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}}]}})",
                       more, node, count);
}

Path public_data() {
    const char* named = std::getenv("BATON_TEST_DATA");
    return named != nullptr ? Path(named) : Path();
}

std::vector<Path> files_in(const Path& folder, std::string_view extensions) {
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (is_one_of(entry.path().extension().string(), extensions)) files.push_back(entry.path());
    }
    return files;
}

Path program_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace baton::test

int main(int count, char** arguments) {
    // The property tests are seeded, so that a failure can be run again.
    setenv("RC_PARAMS", "seed=20 max_success=300", 0);
    // A death test starts the program again by this name, and does not search PATH.
    std::string own_path = std::filesystem::read_symlink("/proc/self/exe");
    arguments[0] = own_path.data();
    testing::InitGoogleMock(&count, arguments);
    const int status = RUN_ALL_TESTS();
    baton::test::record_skips();
    baton::test::shared.pipeline.reset();
    baton::test::shared.context.reset();
    return status;
}
