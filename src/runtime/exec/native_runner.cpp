#include "runtime/exec/native_runner.hpp"

#include <cstring>

#include "compiler/lang/evaluate.hpp"
#include "core/error.hpp"
#include "core/native_step.hpp"

namespace baton::runtime {
namespace {

/// Reads a kernel's fields in the order that `plan::Native` describes.
class FieldReader {
public:
    explicit FieldReader(const NativeTask& task) : task_(task) {}

    template <class Number>
    std::vector<Number> next(std::size_t count) {
        std::vector<Number> numbers;
        while (numbers.size() < count) {
            const plan::Field& field = task_.kernel.fields[read_++];
            std::uint32_t bits = 0;
            std::memcpy(&bits, &task_.fields[field.offset], sizeof bits);
            numbers.push_back(static_cast<Number>(lang::number_of(bits, field.value->type.scalar)));
        }
        return numbers;
    }

    Size next_size() {
        const std::vector<int> sides = next<int>(2);
        return {sides[0], sides[1]};
    }

private:
    const NativeTask& task_;
    std::size_t read_ = 0;
};

}  // namespace

void launch_kernel_file(compute::Device& device, const compute::Program& program,
                        const NativeTask& task) {
    const effect::Call& call = task.native.call();
    FieldReader fields(task);
    compute::NativeLaunch launch{.program = &program, .kernel = call.index, .timer = task.timer};
    launch.shape = {fields.next_size(), fields.next<int>(call.grid.size()),
                    fields.next<int>(call.block.size()), call.shared ? fields.next<int>(1)[0] : 0};
    auto memory = task.memories.begin();
    for (const effect::Call::Argument& argument : call.arguments) {
        launch.arguments.push_back({argument.binding < 0 ? compute::Memory{} : *memory++,
                                    fields.next<double>(argument.numbers.size())});
        if (argument.binding >= 0 &&
            task.native.effect->bindings[argument.binding].kind == effect::Binding::Kind::layer)
            fields.next_size();
    }
    device.launch_native(launch);
}

/// One step's callback, from its set-up to its tear-down.
class Callbacks::Worker : Pinned {
public:
    Worker(DevicePtr device, const effect::Effect& effect)
        : step(effect.callback), name_(effect.name), device_(std::move(device)) {
        const std::string_view backend = device_->language();
        place = step->backends.contains(std::string(backend))
                    ? NativeDevice{backend, device_->native_context(), device_->native_queue()}
                    : NativeDevice{"host"};
        in_place([&] { work_ = step->set_up(place); });
        if (!work_) bad_usage("the set-up of '{}' gives no function to call", name_);
    }
    ~Worker() override {
        device_->settle();
        try {
            in_place([&] { work_ = nullptr; });
        } catch (const Error&) {
            // The device has failed, and the work is torn down without it.
            return;
        }
    }

    /// `reads` says which layers hold something already.
    void run(const NativeFrame& frame, std::span<NativeLayer> layers,
             std::span<const compute::Memory> memories, const std::vector<bool>& reads) {
        if (place.backend != "host") return in_place([&] { work_(frame); });
        for (std::size_t i = 0; i < layers.size(); ++i) {
            std::vector<std::byte>& copy = copies_[std::string(layers[i].name)];
            const std::size_t bytes = byte_count(layers[i].format, layers[i].size);
            // The last frame's upload may still read it.
            if (bytes > copy.size()) device_->finish();
            copy.resize(std::max(bytes, copy.size()));
            layers[i].memory = copy.data();
            if (reads[i]) device_->download(copy.data(), memories[i], bytes);
        }
        device_->finish();
        work_(frame);
        for (std::size_t i = 0; i < layers.size(); ++i) {
            if (layers[i].writable)
                device_->upload(memories[i], layers[i].memory,
                                byte_count(layers[i].format, layers[i].size));
        }
    }

    std::shared_ptr<const NativeStep> step;
    NativeDevice place;

private:
    void in_place(const std::function<void()>& code) const {
        place.backend == "host" ? code() : device_->call_native(name_, code);
    }

    std::string name_;
    DevicePtr device_;
    std::map<std::string, std::vector<std::byte>> copies_;  ///< The layers on the host, by name.
    NativeWork work_;
};

void Callbacks::inherit(const Callbacks& old, const Steps& steps) {
    for (const effect::Instance& step : steps) {
        const auto found = old.workers_.find(step.identity);
        if (device_ == old.device_ && found != old.workers_.end() && step.effect->callback &&
            is_same_step(*step.effect->callback, *found->second->step))
            workers_.insert(*found);
    }
}

void Callbacks::call(const NativeTask& task, const FrameTime& time, const FrameCamera* camera) {
    const effect::Effect& effect = *task.native.effect;
    std::shared_ptr<Worker> worker = workers_.contains(task.step.identity)
                                         ? workers_.at(task.step.identity)
                                         : std::make_shared<Worker>(device_, effect);
    workers_[task.step.identity] = worker;

    const effect::Call& call = task.native.call();
    FieldReader fields(task);
    fields.next_size();
    std::vector<NativeLayer> layers;
    std::vector<compute::Memory> memories;
    std::vector<bool> reads;
    std::vector<NativeValue> values;
    std::list<std::vector<double>> numbers;
    std::size_t next = 0;
    for (const effect::Call::Argument& argument : call.arguments) {
        if (argument.binding < 0) {
            values.push_back({argument.name,
                              numbers.emplace_back(fields.next<double>(argument.numbers.size()))});
            continue;
        }
        const plan::Argument& use = task.kernel.arguments[next];
        const compute::Memory memory = task.memories[next++];
        const effect::Binding& binding = effect.bindings[argument.binding];
        if (binding.kind == effect::Binding::Kind::buffer) {
            values.push_back({argument.name, task.step.values[argument.binding]});
            continue;
        }
        layers.push_back({argument.name, memory.handle, memory.kind == compute::Memory::Kind::image,
                          use.written, binding.storage(), fields.next_size()});
        memories.push_back(memory);
        reads.push_back(use.read);
    }
    if (task.timer != nullptr) task.timer->start();
    worker->run({call.function, worker->place, layers, values, time, camera}, layers, memories,
                reads);
    if (task.timer != nullptr) task.timer->stop();
}

}  // namespace baton::runtime
