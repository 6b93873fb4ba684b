// `render --trace`.
#pragma once

#include "tools/cli/commands.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::cli {

/// Does nothing if the option was not given. It must not outlive the GL context, if there is one.
class Tracing {
public:
    Tracing(const Options& options, bool has_gl) {
        if (options.trace.empty()) return;
        file_.emplace(options.trace);
        recorder_.emplace(has_gl);
    }

    /// Before each frame.
    void next() {
        if (!file_) return;
        recorder_->poll();
        file_->add(recorder_->take());
        recorder_->listen(!file_->is_full());
    }
    void write() {
        if (!file_) return;
        file_->add(recorder_->finish());
        say(file_->write());
    }

private:
    std::optional<trace::TraceFile> file_;
    std::optional<trace::Recorder> recorder_;
};

}  // namespace baton::cli
