#include "core/error.hpp"

namespace baton {
namespace {

std::string compose(const std::string& cause, const Hint& hint, HintWording wording,
                    const std::string& epilogue, const std::optional<SourceLocation>& at) {
    return (at ? fmt::format("{}:{}:{}: error: ", at->file, at->line, at->column) : "") + cause +
           (hint.kind == Hint::Kind::none ? "" : "; " + wording(hint)) + epilogue;
}

}  // namespace

std::string word_hint(const Hint& hint) {
    using enum Hint::Kind;
    const std::string layer = fmt::format("give a picture as the layer '{}'", hint.layer);
    switch (hint.kind) {
        case choose_device:
            return "choose that GPU as the device";
        case use_glx:
            return "use a GLX context";
        case use_opencl:
            return "use the opencl back end";
        case use_floats:
            return "use a precision of 32";
        case as_deformer:
            return "put it among the deformers";
        case as_effect:
            return "put it among the effects";
        case allow_native:
            return "if you trust that code, load the preset with native code allowed";
        case give_camera_or_layer:
            return "say in the settings that frames have a camera, or " + layer;
        default:
            return hint.kind == give_layer ? layer : "";
    }
}

Error::Error(Kind kind, std::string cause, Hint hint, std::string epilogue,
             std::optional<SourceLocation> location)
    : std::runtime_error(compose(cause, hint, word_hint, epilogue, location)),
      kind_(kind),
      details_(std::make_shared<const Details>(
          Details{std::move(cause), std::move(hint), std::move(epilogue), std::move(location)})) {}

std::string Error::message(HintWording wording) const {
    return compose(cause(), hint(), wording, epilogue(), location());
}

}  // namespace baton
