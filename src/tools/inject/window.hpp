// One of the program's windows, and the pipeline that processes it.
#pragma once

#include "baton/pipeline.hpp"
#include "core/timing.hpp"
#include "tools/inject/back_buffer.hpp"
#include "tools/inject/look.hpp"
#include "tools/inject/surface.hpp"

namespace baton::inject {

class Window : Pinned {
public:
    /// The second argument is true of a mistake in a file that has just been saved.
    using Report = std::function<void(const std::string&, bool)>;

    /// `report` gets warnings, and the errors that leave the last good chain running.
    Window(std::unique_ptr<Surface> surface, const Request& request, Report report);
    ~Window() override;

    /// Applies the look to the back buffer. If it throws, the frame is as the program drew it, and
    /// later calls do nothing until the look or one of its files changes.
    void process(const LookReloader& look);
    /// The back buffer as it is. Blocks.
    Image picture();
    void wait_for_builds();
    [[nodiscard]] void* borrowed_context() const { return surface_->borrowed(); }
    /// True if it works in a context of the program's that cannot serve this frame.
    [[nodiscard]] bool must_leave_context() const;

private:
    void in_context(const std::function<void()>& work);
    [[nodiscard]] Settings settings_for(const LookReloader& look) const;
    [[nodiscard]] bool reads_depth() const { return request_.near > 0 && back_->has_depth(); }
    /// The message, with what to do about a missing depth.
    [[nodiscard]] std::string explained(const Error& error) const;
    void follow(const LookReloader& look, bool check_files);

    std::unique_ptr<Surface> surface_;
    const Request& request_;
    Report report_;
    std::optional<BackBuffer> back_;
    std::optional<Pipeline> pipeline_;
    bool software_ = false;
    int version_ = 0;  ///< The version of the look that was last tried.
    /// A mistake in a file may be fixed at any time; a stop lasts until something is saved.
    enum class State { running, mistaken, stopped } state_ = State::stopped;
    Stopwatch since_check_;
};

}  // namespace baton::inject
