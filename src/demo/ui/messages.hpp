// The error and the notice that the window shows. Both go to the log too.
#pragma once

#include <functional>
#include <utility>

#include "baton/error.hpp"
#include "core/timing.hpp"

namespace baton::ui {

class Messages {
public:
    Messages(std::function<void(std::string_view)> to, HintWording wording)
        : log(std::move(to)), wording_(wording) {}

    /// Runs `action`. If it throws, the error is shown, and false is returned.
    bool attempt(const std::function<void()>& action) {
        try {
            action();
            return true;
        } catch (const std::bad_alloc&) {
            fail("out of memory");
        } catch (const Error& failure) {
            fail(failure.message(wording_));
        } catch (const std::runtime_error& failure) {
            fail(failure.what());
        }
        return false;
    }
    void fail(const std::string& message) {
        if (std::exchange(error, message) != message) log(message);
        ++errors;
    }
    void tell(const std::string& message) {
        log(notice = message);
        notice_age.lap();
    }

    std::function<void(std::string_view)> log;
    std::string error;
    int errors = 0;  ///< How many have been shown.
    std::string notice;
    Stopwatch notice_age;

private:
    HintWording wording_;
};

}  // namespace baton::ui
