// The render loop's sources for what OpenGL draws.
#pragma once

#include <algorithm>
#include <utility>

#include "core/files.hpp"
#include "demo/scene/loaded_preset.hpp"

namespace baton::cli {

/// Draws a scene's frames with OpenGL.
class SceneSource : public FrameSource {
public:
    SceneSource(scene::LoadedPreset& loaded, const media::FrameRange& range, int first, Size size)
        : loaded_(loaded), range_(range), next_(range.frame(first)), size_(size) {}

    std::optional<SourceFrame> next() override {
        if (!next_) return {};
        SourceFrame frame = *std::exchange(next_, range_.after(*next_));
        frame.size = size_;
        loaded_.move_camera(frame.time.seconds);
        return frame;
    }

    std::optional<FrameCamera> draw(const Canvas& canvas, SourceFrame& frame) override {
        const std::optional<FrameCamera> camera = loaded_.draw(canvas, frame.time);
        frame.metadata = loaded_.scene->origin;
        return camera;
    }

private:
    scene::LoadedPreset& loaded_;
    const media::FrameRange& range_;
    std::optional<SourceFrame> next_;
    Size size_;
};

/// Writes the deformed mesh of each frame, and draws nothing. It is its own sink.
class MeshExport : public SceneSource, public FrameSink {
public:
    MeshExport(const SceneSource& frames, const scene::Scene& scene, Pipeline& pipeline,
               std::function<Path(int)> name)
        : SceneSource(frames), scene_(scene), pipeline_(pipeline), name_(std::move(name)) {}

    std::optional<FrameCamera> draw(const Canvas& canvas, SourceFrame& frame) override {
        if (!frame.wanted) return {};
        media::Pose pose{pipeline_.read_attribute(canvas, "P"),
                         pipeline_.read_attribute(canvas, "N")};
        if (scene_.movement) {
            const media::Pose moved = scene_.movement(frame.time.seconds);
            for (const auto list : {&media::Pose::positions, &media::Pose::normals})
                std::ranges::transform(pose.*list, moved.*list, (pose.*list).begin(), std::plus());
        }
        frame.metadata = media::encode_obj(*scene_.mesh, pose.positions, pose.normals);
        return {};
    }

    Image write(Image, const SourceFrame& frame) override {
        write_file(name_(frame.index), std::any_cast<const std::string&>(frame.metadata));
        return {};
    }
    void finish(bool) override {}

private:
    const scene::Scene& scene_;
    Pipeline& pipeline_;
    std::function<Path(int)> name_;
};

}  // namespace baton::cli
