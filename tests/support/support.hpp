// What the tests share: one GL context, the modes that work here, pictures, files and the program.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "baton/media.hpp"
#include "baton/pipeline.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "device/gl/objects.hpp"

#define NEED_PUBLIC_DATA()     \
    if (public_data().empty()) \
    GTEST_SKIP() << "the public test files are absent; name their folder in BATON_TEST_DATA"
#define NEED_PROGRAM(name) \
    if (Folder().shell("command -v " name).status != 0) GTEST_SKIP() << name " is not installed"

namespace baton::plan {
struct Plan;
}

namespace baton::test {

using Colour = std::array<double, 4>;
using testing::HasSubstr;

/// Every mode that nothing is known against. The context is EGL, or GLX if BATON_TEST_CONTEXT says
/// so.
std::vector<Mode> working_modes();
/// One mode for each back end that works: its texture route, or else its best.
/// BATON_TEST_BACKEND narrows it to one. This and `working_modes` throw if a back end that the
/// tests need is missing, so that no loop over them passes by doing nothing.
std::vector<Mode> backend_modes();
/// It lives as long as the tests, so that they share its compiled kernels.
Pipeline& shared_pipeline();
/// The same, restarted.
Pipeline& pipeline_with(const Settings& settings);
bool on_gpu();
bool has_nvrtc();
/// Every layer that a built-in effect needs of a renderer.
std::map<std::string, InputLayer> renderer_inputs();

Image make_image(Size size, Format format, const std::function<Colour(int x, int y)>& colour);
/// Stored values from 0 to `most`; alpha to 1.
Image random_image(Size size, Format format, unsigned seed, double most = 1);
Colour at(const Image& image, int x, int y);
/// The largest difference of stored values, relative to the larger of them and 1.
double difference(const Image& a, const Image& b);

/// One frame through GL. The frame and result formats come from `input` and `out`.
Image run(Pipeline& pipeline, const Image& input, FrameTime time = {});
Image run(const Mode& mode, const std::vector<std::string>& chain, const Image& input,
          Format out = Format::rgba32f, const Schedule& schedule = {});
/// Names an effect that has this text, in the shared pipeline.
std::string define(const std::string& text);

/// What a caller may have bound or set, in the first few units, and any pending error.
std::vector<GLint> gl_state();
/// What Khronos's reference compiler says against the plan's GLSL; empty if it accepts every
/// kernel.
std::string glsl_faults(const plan::Plan& plan);

/// What `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

/// A temporary folder.
struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    /// Returns the file's path.
    std::string write(const std::string& name,
                      std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
    [[nodiscard]] std::string read(const std::string& name) const;

    struct Outcome {
        int status;
        std::string out;
        std::string error;
    };
    /// Runs a shell command here, with the baton that was built first on its PATH.
    Outcome shell(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)

    Path path;
};

/// The picture as effects see it: sRGB if it has 8 bits of that, and else linear Rec.709.
media::Picture read_working(const std::string& reference, const media::Reading& reading = {});
media::Picture decode_working(std::string bytes, const std::string& name,
                              const media::Reading& reading = {});
/// The image with another description, through kernels if it needs them.
Image converted(Image image, const ImageDescription& to);

/// A file of the kind that `name` says.
std::string encoded(const Image& image, const std::string& name);

/// Runs the program on files.
class WithFiles : public testing::Test {
protected:
    /// What it printed; and the same for its messages.
    std::string succeed(const std::string& command);
    std::string messages(const std::string& command);
    [[nodiscard]] Image read(const std::string& reference) const;
    /// As the file stores it, from the bottom left: bytes from 0 to 255, and all else as floats.
    [[nodiscard]] Colour stored(const std::string& name, int x = 4, int y = 4) const;

    Folder folder;
};
inline auto is_near(const Colour& wanted, double within) {
    return testing::Pointwise(testing::DoubleNear(within), wanted);
}

/// A glTF file of one triangle under two nodes. `node` is the inner one's members, `count` the
/// accessor's, and `more` stands among the file's own.
std::string triangle_model(const std::string& node = R"("translation": [0, 0, 5])", int count = 3,
                           const std::string& more = "");

/// Other people's files, which are not part of the project; empty if they are absent.
Path public_data();
/// In any subfolder. `extensions` is a list with spaces.
std::vector<Path> files_in(const Path& folder, std::string_view extensions);
Path program_folder();

}  // namespace baton::test
