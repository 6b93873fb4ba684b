// Runs the hooks of mpv's files on named textures. Whether a hook runs may depend on the sizes,
// which are known only when a frame arrives; so each is a pass, and one that is off copies the
// texture that it would have replaced, or has one pixel.
#pragma once

#include "compiler/effect/mpv_file.hpp"
#include "compiler/effect/shader_graph.hpp"

namespace baton::effect {

class MpvPass;

class MpvHooks {
public:
    /// Bools that must all hold, by their hashes.
    using Conditions = std::map<std::uint64_t, lang::Expr>;
    struct Plane {
        ShaderGraph::TextureId texture = -1;
        int components = 3;
        lang::Expr offset{};  ///< How far the picture lies from its true place: a float2 of pixels,
                              ///< or null.
        Conditions exists{};
        lang::Expr size = ShaderGraph::size_of(texture);  ///< While it exists.
    };
    /// A file, and the value of each of its parameters. Those that are baked are constants.
    struct File {
        std::shared_ptr<const MpvFile> blocks;
        lang::Exprs values;
    };

    MpvHooks(ShaderGraph& graph, std::vector<File> files, lang::Expr input_size,
             lang::Expr target_size);

    /// True if a hook has one of these points, or reads one of these textures.
    [[nodiscard]] bool mention(std::string_view names) const;
    /// Names the plane, runs every hook of that point on it, and gives what they leave.
    Plane run(const std::string& point, Plane plane);
    /// Whether each file has a pass that is on.
    [[nodiscard]] std::vector<Switch> switches() const;

    lang::Expr prescaled_size;  ///< NATIVE_CROPPED: the size of the picture before the player's own
                                ///< scaler.
    lang::Expr prescaled_offset;

private:
    struct Outcome {
        Conditions is_on;
        lang::Expr size;
    };
    /// None if the hook needs a texture that is never there.
    [[nodiscard]] std::optional<Outcome> outcome_of(const File& file, const MpvFile::Hook& hook,
                                                    const std::string& point) const;
    void add(const File& file, const MpvFile::Hook& hook, const std::string& point);
    void give_inputs(MpvPass& pass, const File& file, const MpvFile::Hook& hook,
                     const std::string& point);
    [[nodiscard]] const MpvFile::Picture* find_picture(const std::string& name) const;
    ShaderGraph::TextureId texture_of(const MpvFile::Picture& picture);

    ShaderGraph& graph_;
    std::vector<File> files_;
    lang::Expr input_size_;
    lang::Expr target_size_;
    std::map<std::string, Plane> planes_;
    std::map<const MpvFile::Picture*, ShaderGraph::TextureId> pictures_;
    std::map<const File*, Conditions> alternatives_;  ///< The file runs if any of these holds.
    std::size_t passes_ = 0;
};

/// For a texture of that many components, which are halves.
Format format_for_components(int components);

}  // namespace baton::effect
