// A thread with an OpenGL context of its own, which shares nothing with any other.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "device/gl/context.hpp"

namespace baton::gl {

/// Work runs in the order in which it was given. Any thread may give it.
class ContextThread : public Pinned {
public:
    /// Null if the source has no OpenGL 4.5.
    static std::unique_ptr<ContextThread> open(const ContextSource& source);
    ~ContextThread() override;

    /// Blocks, and throws what `work` throws, or else what work that was posted before it threw.
    void run(const std::function<void()>& work);
    void post(std::function<void()> work);

private:
    ContextThread() = default;
    void push(std::function<void()> work);
    void serve();

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::function<void()>> queue_;  ///< An empty one ends the thread.
    // Only the thread touches the next two members.
    std::unique_ptr<Context> context_;
    std::exception_ptr failure_;
    std::thread thread_{&ContextThread::serve, this};
};

}  // namespace baton::gl
