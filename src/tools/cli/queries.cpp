#include "tools/cli/queries.hpp"

#include "core/error.hpp"
#include "device/gl/objects.hpp"
#include "tools/cli/context.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

bool can_share(Toolchain& toolchain, const std::string& backend, const std::string& device,
               GLenum target, GLenum format) {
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
    return toolchain.can_share(backend, device, target,
                               texture ? texture.get() : renderbuffer.get());
}

Json sharing_table(Toolchain& toolchain, const std::string& backend, const std::string& device) {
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
        table["formats"][name] = can_share(toolchain, backend, device, GL_TEXTURE_2D, format);
    }
    for (const auto& [name, target] : std::initializer_list<std::pair<const char*, GLenum>>{
             {"2D", GL_TEXTURE_2D},
             {"3D", GL_TEXTURE_3D},
             {"array", GL_TEXTURE_2D_ARRAY},
             {"cube face", GL_TEXTURE_CUBE_MAP_POSITIVE_X},
             {"renderbuffer", GL_RENDERBUFFER},
             {"multisampled", GL_TEXTURE_2D_MULTISAMPLE}}) {
        table["targets"][name] = can_share(toolchain, backend, device, target, GL_RGBA8);
    }
    table["targets"]["depth"] =
        can_share(toolchain, backend, device, GL_TEXTURE_2D, GL_DEPTH_COMPONENT32F);
    return table;
}

Json answer(const Query& query, Toolchain& toolchain, const std::string& device,
            const std::string& no_gl) {
    if (query.kind == Query::Kind::devices) {
        Json list = Json::array();
        for (const DeviceDescription& info : toolchain.devices(query.mode.backend)) {
            list.push_back({{"index", list.size()},
                            {"name", info.name},
                            {"type", info.cpu ? "CPU" : "GPU"},
                            {"driver", info.driver},
                            {"same_gpu_as_gl", info.runs_gl},
                            {"other_gpu_than_gl", info.apart_from_gl},
                            {"unusable", info.unusable},
                            {"svm", info.svm},
                            {"usm", info.usm}});
        }
        return {{"devices", list}};
    }
    if (!no_gl.empty()) unavailable("{}", no_gl);
    if (query.kind == Query::Kind::context) {
        const gl::ContextInfo gl = gl::attach();
        return {{"renderer", gl.renderer}, {"version", gl.version}, {"software", gl.software}};
    }
    if (query.kind == Query::Kind::sharing)
        return sharing_table(toolchain, query.mode.backend, device);
    const ModeInfo tried = toolchain.try_mode(query.mode, device, true);
    if (!tried.obstacle.empty()) unavailable("{}", tried.obstacle);
    return {{"detail", tried.detail}};
}

}  // namespace

std::vector<Query> queries() {
    std::vector<Query> list(1);
    const std::vector<ModeInfo> modes = plain_toolchain().modes();
    for (const Query::Kind kind : {Query::Kind::devices, Query::Kind::mode, Query::Kind::sharing}) {
        for (const ModeInfo& each : modes) {
            // Each back end that takes frames from GL has this mode, once.
            const bool stands_for_backend = each.mode.route == "copy" && each.mode.sync == "finish";
            if (kind == Query::Kind::mode || stands_for_backend) list.push_back({kind, each.mode});
        }
    }
    return list;
}

int answer_queries(const Options& options) {
    HiddenContext hidden{nullptr, options.settings.device};
    std::string no_gl;
    try {
        hidden = open_hidden_context(options, options.context);
    } catch (const Error& error) {
        no_gl = error.what();
    }
    Toolchain toolchain({.use_gl = hidden.context != nullptr, .hint_wording = word_as_flag});
    const std::vector<Query> list = queries();
    for (std::size_t i = options.first_query; i < list.size(); ++i) {
        Json line;
        try {
            line = answer(list[i], toolchain, hidden.device, no_gl);
        } catch (const Error& error) {
            line = {{"error", error.message(word_as_flag)}};
        }
        print("\n" + line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
    }
    return 0;
}

}  // namespace baton::cli
