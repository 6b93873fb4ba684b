#include "tools/cli/probes.hpp"

#include "core/error.hpp"
#include "device/backends.hpp"
#include "runtime/exec/modes.hpp"
#include "tools/cli/context.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

bool can_share(const runtime::Choice& choice, GLenum target, GLenum format) {
    constexpr int side = 16;
    gl::Texture texture;
    gl::Renderbuffer renderbuffer;
    if (target == GL_RENDERBUFFER) {
        renderbuffer = gl::create<gl::Renderbuffer>(glCreateRenderbuffers);
        glNamedRenderbufferStorage(renderbuffer.get(), format, side, side);
    } else {
        texture = gl::make_texture_name(
            target == GL_TEXTURE_CUBE_MAP_POSITIVE_X ? GL_TEXTURE_CUBE_MAP : target);
        if (target == GL_TEXTURE_2D_MULTISAMPLE) {
            glTextureStorage2DMultisample(texture.get(), 4, format, side, side, GL_TRUE);
        } else if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY) {
            glTextureStorage3D(texture.get(), 1, format, side, side, 4);
        } else {
            glTextureStorage2D(texture.get(), 1, format, side, side);
        }
    }
    glFinish();
    try {
        choice.backend->try_sharing(*choice.device,
                                    {target, texture ? texture.get() : renderbuffer.get()});
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::unavailable) throw;
        return false;
    }
    return true;
}

Json sharing_table(const runtime::Choice& choice) {
    Json table;
    for (const auto& [name, format] : std::initializer_list<std::pair<const char*, GLenum>>{
             {"RGBA8", GL_RGBA8},
             {"SRGB8_ALPHA8", GL_SRGB8_ALPHA8},
             {"RGBA16", GL_RGBA16},
             {"RGBA16F", GL_RGBA16F},
             {"RGBA32F", GL_RGBA32F},
             {"R8", GL_R8},
             {"R16F", GL_R16F},
             {"R32F", GL_R32F},
             {"RG16F", GL_RG16F},
             {"R11F_G11F_B10F", GL_R11F_G11F_B10F},
             {"RGB10_A2", GL_RGB10_A2}}) {
        table["formats"][name] = can_share(choice, GL_TEXTURE_2D, format);
    }
    for (const auto& [name, target] : std::initializer_list<std::pair<const char*, GLenum>>{
             {"2D", GL_TEXTURE_2D},
             {"3D", GL_TEXTURE_3D},
             {"array", GL_TEXTURE_2D_ARRAY},
             {"cube face", GL_TEXTURE_CUBE_MAP_POSITIVE_X},
             {"renderbuffer", GL_RENDERBUFFER},
             {"multisampled", GL_TEXTURE_2D_MULTISAMPLE}}) {
        table["targets"][name] = can_share(choice, target, GL_RGBA8);
    }
    table["targets"]["depth"] = can_share(choice, GL_TEXTURE_2D, GL_DEPTH_COMPONENT32F);
    return table;
}

Json answer(const Probe& probe, runtime::Modes& modes, const std::string& device,
            const std::string& no_gl) {
    if (probe.kind == Probe::Kind::devices) {
        Json list = Json::array();
        for (const compute::DeviceInfo& info : modes.devices(probe.mode.backend)) {
            list.push_back({{"index", list.size()},
                            {"name", info.name},
                            {"type", info.cpu ? "CPU" : "GPU"},
                            {"driver", info.driver},
                            {"same_gpu_as_gl", info.runs_gl},
                            {"other_gpu_than_gl", info.apart_from_gl},
                            {"unusable", with_flags(info.unusable)},
                            {"svm", info.svm},
                            {"usm", info.usm}});
        }
        return {{"devices", list}};
    }
    const std::optional<gl::ContextInfo>& gl = modes.gl();
    if (!gl) unavailable("{}", no_gl);
    if (probe.kind == Probe::Kind::context)
        return {{"renderer", gl->renderer}, {"version", gl->version}, {"software", gl->software}};
    if (probe.kind == Probe::Kind::sharing) return sharing_table(modes.open(probe.mode, device));
    if (const std::string reason = modes.obstacle(probe.mode, device, true); !reason.empty())
        unavailable("{}", reason);
    const runtime::Choice choice = modes.open(probe.mode, device);
    return {{"detail", choice.route->create({*choice.device, choice.sync, {}, 0})->detail()}};
}

}  // namespace

std::vector<Probe> probes() {
    std::vector<Probe> list(1);
    runtime::Compiler unused;
    for (const auto& backend : backends::all()) {
        if (!backend->routes()[0].in_gl)
            list.push_back({Probe::Kind::devices, {std::string(backend->name())}});
    }
    for (const Mode& mode : runtime::Modes(backends::all(), std::nullopt, unused).all())
        list.push_back({Probe::Kind::mode, mode});
    for (const auto& backend : backends::all()) {
        if (!backend->routes()[0].in_gl)
            list.push_back(
                {Probe::Kind::sharing, {std::string(backend->name()), "copy", "finish"}});
    }
    return list;
}

int probe(const Options& options) {
    HiddenContext hidden{nullptr, options.settings.device};
    std::string no_gl = "OpenGL did not start";
    try {
        hidden = open_hidden_context(options, options.context);
    } catch (const Error& error) {
        no_gl = error.what();
    }
    runtime::Compiler compiler;
    runtime::Modes modes(backends::all(),
                         hidden.context ? std::optional(gl::attach()) : std::nullopt, compiler);
    const std::vector<Probe> list = probes();
    for (std::size_t i = options.first_probe; i < list.size(); ++i) {
        Json line;
        try {
            line = answer(list[i], modes, hidden.device, no_gl);
        } catch (const Error& error) {
            line = {{"error", with_flags(error.what())}};
        }
        print("\n" + line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
    }
    return 0;
}

}  // namespace baton::cli
