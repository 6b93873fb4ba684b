// How baton reports failure. The library never prints and never exits.
#pragma once

#if __cplusplus < 202002L
#error "baton's C++ headers need C++20; compile with -std=c++20, or use baton/baton.h"
#include <baton needs C++20>  // A missing header ends the compilation, so no more errors follow.
#endif

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "baton/version.h"

#define BATON_API __attribute__((visibility("default")))

namespace baton {

/// A change of the settings that would avoid an error. It is data, so that a program can word it
/// for its own flags or menus.
struct Hint {
    enum class Kind {
        none,
        choose_device,         ///< Choose the GPU that OpenGL runs on.
        use_glx,               ///< Use a GLX context.
        use_opencl,            ///< Use the opencl back end.
        use_floats,            ///< Use a precision of 32.
        as_deformer,           ///< Move the step to the deformers.
        as_effect,             ///< Move the step to the effects.
        give_layer,            ///< Give a picture as `layer`.
        give_camera_or_layer,  ///< Give frames a camera, or a picture as `layer`.
        allow_native,          ///< Let a preset name native code.
    };
    Kind kind = Kind::none;
    std::string layer{};
};

/// Words a hint as a command, such as "use a GLX context".
using HintWording = std::string (*)(const Hint&);
/// The wording for callers of the library, which names the settings.
BATON_API std::string word_hint(const Hint& hint);

/// A place in an effect's file. Lines and columns count from 1.
struct SourceLocation {
    std::string file{};
    int line = 0;
    int column = 0;
};

/// Thrown by every call that can fail. `what()` names the cause, and is written for end users.
class BATON_API Error : public std::runtime_error {
public:
    enum class Kind {
        input,        ///< A bad file, effect or value.
        usage,        ///< Arguments that make no sense, or calls in the wrong order.
        unavailable,  ///< This machine lacks the mode or device that was asked for.
        driver,       ///< A GL, OpenCL, CUDA or Vulkan call failed.
    };

    /// `epilogue` ends the message, as the line of source under a compiler's error does.
    Error(Kind kind, std::string cause, Hint hint = {}, std::string epilogue = "",
          std::optional<SourceLocation> location = {});

    [[nodiscard]] Kind kind() const noexcept { return kind_; }
    /// What went wrong, without the location and the hint.
    [[nodiscard]] const std::string& cause() const noexcept { return details_->cause; }
    [[nodiscard]] const Hint& hint() const noexcept { return details_->hint; }
    [[nodiscard]] const std::string& epilogue() const noexcept { return details_->epilogue; }
    /// Where the mistake is in a user's file. If there are several, this is the first.
    [[nodiscard]] const std::optional<SourceLocation>& location() const noexcept {
        return details_->location;
    }
    /// `what()`, with the hint in other words.
    [[nodiscard]] std::string message(HintWording wording) const;

private:
    Kind kind_;
    struct Details {
        std::string cause;
        Hint hint;
        std::string epilogue;
        std::optional<SourceLocation> location;
    };
    std::shared_ptr<const Details> details_;  ///< Shared, so that copying an Error cannot throw.
};

}  // namespace baton
