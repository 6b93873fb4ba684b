#include "core/native_step.hpp"

#include <algorithm>
#include <deque>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

/// One set-up of a C step. It turns each frame into C's structs.
class CWorker {
public:
    CWorker(const baton_step& step, std::string name, const NativeDevice& device)
        : step_(step),
          name_(std::move(name)),
          backend_(device.backend),
          device_{backend_.c_str(), device.context, device.queue},
          state_(step.data) {
        if (step.set_up != nullptr) check(step.set_up(&state_, &device_));
    }
    CWorker(const CWorker&) = delete;
    CWorker& operator=(const CWorker&) = delete;
    ~CWorker() {
        if (step_.tear_down != nullptr) step_.tear_down(state_);
    }

    void run(const NativeFrame& frame) {
        std::deque<std::string> names;
        const auto text = [&](std::string_view name) { return names.emplace_back(name).c_str(); };
        std::deque<baton_native_layer> layers;
        std::vector<const baton_native_layer*> layer_list;
        for (const NativeLayer& layer : frame.layers) {
            const ImageDescription& format = layer.format;
            layer_list.push_back(&layers.emplace_back(
                baton_native_layer{text(layer.name),
                                   layer.memory,
                                   layer.is_image ? 1 : 0,
                                   layer.writable ? 1 : 0,
                                   static_cast<baton_format>(static_cast<int>(format.storage) + 1),
                                   {format.packing.channels, format.packing.planar ? 1 : 0},
                                   format.top_row_first ? 1 : 0,
                                   layer.size.width,
                                   layer.size.height}));
        }
        layer_list.push_back(nullptr);
        std::deque<baton_native_value> values;
        std::vector<const baton_native_value*> value_list;
        for (const NativeValue& value : frame.values)
            value_list.push_back(&values.emplace_back(
                baton_native_value{text(value.name), value.numbers.data(), value.numbers.size()}));
        value_list.push_back(nullptr);
        baton_native_frame given{text(frame.call),
                                 &device_,
                                 layer_list.data(),
                                 value_list.data(),
                                 frame.time.seconds,
                                 frame.time.step,
                                 frame.time.index,
                                 nullptr,
                                 nullptr,
                                 {}};
        if (const FrameCamera* camera = frame.camera) {
            given.view = camera->view.data();
            given.projection = camera->projection.data();
            std::ranges::copy(camera->jitter, given.jitter);
        }
        check(step_.run(state_, &given));
    }

private:
    void check(const char* error) const {
        if (error != nullptr) bad_input("{}: {}", name_, error);
    }

    baton_step step_;
    std::string name_;
    std::string backend_;
    baton_native_device device_;
    void* state_;
};

struct CSetUp {
    baton_step step;  ///< Only its functions and its data may be used.
    std::string name;

    NativeWork operator()(const NativeDevice& device) const {
        return [worker = std::make_shared<CWorker>(step, name, device)](const NativeFrame& frame) {
            worker->run(frame);
        };
    }
    [[nodiscard]] auto identity() const {
        return std::tie(step.data, step.set_up, step.run, step.tear_down);
    }
};

template <class Item>
const Item& named(std::span<const Item> items, std::string_view name, std::string_view kind) {
    const auto found = std::ranges::find(items, name, &Item::name);
    if (found == items.end()) bad_usage("the step has no {} '{}'", kind, name);
    return *found;
}

}  // namespace

const NativeLayer& NativeFrame::layer(std::string_view name) const {
    return named(layers, name, "layer");
}

std::span<const double> NativeFrame::value(std::string_view name) const {
    return named(values, name, "value").numbers;
}

std::shared_ptr<const NativeStep> native_step_of(const baton_step& step) {
    if (step.name == nullptr || step.declaration == nullptr || step.backends == nullptr ||
        step.run == nullptr)
        bad_usage("a baton_step needs a name, a declaration, its back ends and a function to run");
    NativeStep made{.declaration = step.declaration,
                    .set_up = CSetUp{step, step.name},
                    .animated = step.timeless == 0};
    for (const std::string_view backend : words(step.backends)) made.backends.emplace(backend);
    return std::make_shared<const NativeStep>(std::move(made));
}

bool is_same_step(const NativeStep& one, const NativeStep& other) {
    const auto* first = one.set_up.target<CSetUp>();
    const auto* second = other.set_up.target<CSetUp>();
    return &one == &other ||
           (first != nullptr && second != nullptr && first->identity() == second->identity() &&
            std::tie(one.declaration, one.backends, one.animated) ==
                std::tie(other.declaration, other.backends, other.animated));
}

}  // namespace baton
