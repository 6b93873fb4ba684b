// Reads the JSON in which Shadertoy's site and its API export a whole shader.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/effect/glsl.hpp"
#include "compiler/effect/shadertoy.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

class ExportReader {
public:
    using Node = nlohmann::json;

    explicit ExportReader(const Source& source) : path_(source.path) {
        const auto shallow = [&](int depth, Node::parse_event_t, const Node&) {
            if (depth > 16) bad_input("{}: its JSON is nested too deeply", path_);
            return true;
        };
        shader_ = Node::parse(source.text, shallow);
        for (const char* wrapper : {"shaders", "Shader"}) {
            if (shader_.contains(wrapper)) shader_ = Node(shader_[wrapper]);
            if (!shader_.is_array()) continue;
            if (shader_.size() != 1)
                bad_input("{}: it holds {} shaders; export them one to a file", path_,
                          shader_.size());
            shader_ = Node(shader_[0]);
        }
    }

    Toy read() {
        const Node info = shader_.value("info", Node::object());
        Toy toy{.description =
                    fmt::format("{}. From Shadertoy{}{}.", info.value("name", "A shader"),
                                info.contains("username") ? ", by " : "", text(info, "username"))};
        for (const Node& pass : shader_.at("renderpass")) {
            const std::string type = text(pass, "type");
            if (type == "common") {
                toy.common = code_of_page(pass, "Common");
            } else if (is_one_of(type, "buffer image")) {
                pages_.push_back(pass);
            } else {
                refuse(type, "pass");
            }
        }
        std::ranges::stable_sort(pages_, {}, [](const Node& page) {
            return std::pair(text(page, "type"), text(page, "name"));
        });
        const auto images = std::ranges::count(pages_, "image",
                                               [](const Node& page) { return text(page, "type"); });
        if (images != 1 || pages_.size() > 5)
            bad_input("{}: a shader has one image pass, and up to four buffers", path_);
        for (const Node& page : pages_) {
            const bool is_image = &page == &pages_.back();
            const std::string name = !text(page, "name").empty() ? text(page, "name")
                                     : is_image                  ? "Image"
                                                                 : "Buffer";
            Toy::Page& made = toy.passes.emplace_back(
                Toy::Page{is_image ? "image" : fmt::format("buffer_{:c}", 'a' + toy.passes.size()),
                          code_of_page(page, name)});
            for (const Node& input : page.value("inputs", Node::array())) {
                const int number = input.value("channel", -1);
                if (number < 0 || number > 3)
                    bad_input("{}: {} has no channel {}", path_, name, number);
                made.channels.at(number) = channel_of(input, number);
            }
        }
        choose_chain_input(toy);
        return toy;
    }

private:
    /// The site writes some numbers and truths as strings, and its API does not.
    static std::string text(const Node& object, const char* key, const char* other_key = "") {
        const Node value = object.value(key, object.value(other_key, Node("")));
        return value.is_string() ? value.get<std::string>() : value.dump();
    }

    [[noreturn]] void refuse(const std::string& type, std::string_view role) const {
        const std::string what = type == "cubemap"  ? "cube map"
                                 : type == "volume" ? "3D texture"
                                 : is_one_of(type, "sound music musicstream mic")
                                     ? "sound"
                                     : "'" + type + "'";
        bad_input("{}: it has a {} {}, which baton does not run", path_, what, role);
    }

    [[nodiscard]] std::shared_ptr<const Source> code_of_page(const Node& page,
                                                             const std::string& name) const {
        return std::make_shared<const Source>(
            Source{fmt::format("{} ({})", path_, name), normalise_text(text(page, "code"))});
    }

    Toy::Channel channel_of(const Node& input, int number) {
        using Kind = Toy::Channel::Kind;
        const std::string type = text(input, "type", "ctype");
        const Node sampler = input.value("sampler", Node::object());
        Toy::Channel channel{
            .sampling = {
                text(sampler, "filter") != "nearest", text(sampler, "filter") == "mipmap",
                text(sampler, "wrap") == "repeat" ? Sampling::Wrap::repeat : Sampling::Wrap::edge}};
        if (type == "keyboard") {
            channel.kind = Kind::keyboard;
        } else if (type == "buffer") {
            // A buffer that has no pass is empty.
            for (int page = 0; page + 1 < std::ssize(pages_); ++page) {
                for (const Node& output : pages_[page].value("outputs", Node::array())) {
                    if (text(output, "id") != text(input, "id")) continue;
                    channel.kind = Kind::buffer;
                    channel.buffer = page;
                }
            }
        } else if (is_one_of(type, "texture video webcam")) {
            channel.kind = Kind::layer;
            channel.layer =
                layer_for(type, Path(text(input, "filepath", "src")).filename(), number);
            channel.layer.top_row_first = text(sampler, "vflip") == "false";
            channel.decodes = text(sampler, "srgb") == "true";
        } else {
            refuse(type, "input");
        }
        return channel;
    }

    /// A picture is named after the first channel that reads it.
    Binding layer_for(const std::string& type, const std::string& file, int number) {
        const auto [known, is_new] = layers_.try_emplace({type, file});
        if (!is_new) return known->second;
        std::string name = fmt::format("iChannel{}", number);
        if (const int earlier = uses_.at(number)++; earlier > 0)
            name += fmt::format("_{}", earlier + 1);
        const Path beside = Path(path_).parent_path() / file;
        const bool is_there = type == "texture" && !file.empty() && stamp_of(beside);
        if (type != "texture" && moving_.empty()) moving_ = name;
        return known->second = {.name = name,
                                .source = name,
                                .tooltip = type == "webcam" ? "a webcam" : file,
                                .file = is_there ? beside.lexically_normal().string() : ""};
    }

    /// The chain so far is the first video or webcam, or else a missing picture on channel 0.
    void choose_chain_input(Toy& toy) const {
        for (Toy::Page& page : toy.passes) {
            for (Toy::Channel& channel : page.channels) {
                Binding& layer = channel.layer;
                if (layer.name == (moving_.empty() ? "iChannel0" : moving_) && layer.file.empty())
                    layer.source = "src";
            }
        }
    }

    std::string path_;
    Node shader_;
    std::vector<Node> pages_;
    std::map<std::pair<std::string, std::string>, Binding> layers_;
    std::array<int, 4> uses_{};
    std::string moving_;
};

}  // namespace

Effect parse_shadertoy_export(std::string name, const std::shared_ptr<const Source>& source) {
    Toy toy;
    try {
        toy = ExportReader(*source).read();
    } catch (const nlohmann::json::exception& error) {
        const std::string_view text = error.what();
        bad_input("{}: this is not Shadertoy's JSON: {}", source->path,
                  text.substr(text.find("] ") + 2));
    }
    return effect_of(std::move(name), source, toy);
}

}  // namespace baton::effect
