#include "device/gl/context_thread.hpp"

namespace baton::gl {

std::unique_ptr<ContextThread> ContextThread::open(const ContextSource& source) {
    std::unique_ptr<ContextThread> thread(new ContextThread);
    thread->run([&] { thread->context_ = source.make(); });
    return thread->context_ ? std::move(thread) : nullptr;
}

ContextThread::~ContextThread() {
    push({});
    thread_.join();
}

void ContextThread::run(const std::function<void()>& work) {
    const auto task = std::make_shared<std::packaged_task<void()>>([&] {
        work();
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    });
    std::future<void> done = task->get_future();
    push([task] { (*task)(); });
    done.get();
}

void ContextThread::post(std::function<void()> work) {
    push([this, work = std::move(work)] {
        try {
            work();
        } catch (...) {
            failure_ = std::current_exception();
        }
    });
}

void ContextThread::push(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    arrived_.notify_one();
}

void ContextThread::serve() {
    for (;;) {
        std::unique_lock lock(mutex_);
        arrived_.wait(lock, [&] { return !queue_.empty(); });
        const std::function<void()> work = std::move(queue_.front());
        queue_.pop_front();
        lock.unlock();
        if (!work) break;
        work();
    }
    context_.reset();
}

}  // namespace baton::gl
