// How baton reports failure. The library never prints and never exits.
#pragma once

#include <stdexcept>
#include <string>

#define BATON_API __attribute__((visibility("default")))

namespace baton {

/// Thrown by every call that can fail. `what()` names the cause, and is written for end users.
class BATON_API Error : public std::runtime_error {
public:
    enum class Kind {
        input,        ///< A bad file, effect or value.
        usage,        ///< Arguments that make no sense, or calls in the wrong order.
        unavailable,  ///< This machine lacks the mode or device that was asked for.
        driver,       ///< A GL, OpenCL, CUDA or Vulkan call failed.
    };

    Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
    [[nodiscard]] Kind kind() const noexcept { return kind_; }

private:
    Kind kind_;
};

}  // namespace baton
