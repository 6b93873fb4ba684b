// The plug-in `glare`. Its declaration, cl/plugins/glare.cl, calls `forward` and `inverse`.
#include <array>
#include <map>
#include <string>

#include "core/files.hpp"
#include "core/module.hpp"
#include "plugins/glare/fft.hpp"

namespace baton::glare {
namespace {

struct State {
    std::map<FftShape, std::unique_ptr<Fft>> transforms;  ///< Padding leaves only a few shapes.
    std::string error;
};

void transform(State& state, const baton_native_frame& frame) {
    const baton_native_layer& layer = *frame.layers[0];
    const auto planes = static_cast<int>(frame.values[0]->numbers[0]);
    const FftShape shape{2 * (layer.width - 1), layer.height / planes, planes};
    std::unique_ptr<Fft>& fft = state.transforms[shape];
    if (!fft) {
        const auto* module =
            static_cast<const FftModule*>(load_module(std::string("fft_") + frame.device->backend));
        fft = module->make(*frame.device, shape);
    }
    fft->run(layer.memory, std::string_view(frame.call) == "inverse");
}

const char* set_up(void** state, const baton_native_device*) {
    *state = new State;
    return nullptr;
}

const char* run(void* given, const baton_native_frame* frame) {
    State& state = *static_cast<State*>(given);
    try {
        transform(state, *frame);
        return nullptr;
    } catch (const std::exception& error) {
        state.error = error.what();
        return state.error.c_str();
    }
}

void tear_down(void* state) {
    delete static_cast<State*>(state);
}

}  // namespace
}  // namespace baton::glare

[[gnu::visibility("default")]] const baton_step* const* baton_plugin_steps() {
    using namespace baton::glare;
    static const std::string declaration(baton::embedded("cl/plugins/glare.cl"));
    static const baton_step step{
        sizeof step, "glare",  declaration.c_str(), BATON_FFT_BACKENDS, 1, nullptr, set_up,
        run,         tear_down};
    static const std::array<const baton_step*, 2> steps{&step, nullptr};
    return steps.data();
}
