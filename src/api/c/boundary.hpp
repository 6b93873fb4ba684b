// What every function of the C interface does at its edge.
#pragma once

#include <cstring>

#include "baton/baton.h"
#include "baton/pipeline.hpp"
#include "baton/preset.hpp"
#include "core/error.hpp"

namespace baton::c {

/// Keeps what one function has given to its caller, at addresses that stay.
class ReturnedData {
public:
    template <class Item>
    const Item* keep(Item item) {
        auto kept = std::make_shared<const Item>(std::move(item));
        return static_cast<const Item*>(kept_.emplace_back(std::move(kept)).get());
    }
    const char* text(std::string_view text) { return keep(std::string(text))->c_str(); }
    /// What `convert` makes of each item, and a null.
    template <class Items, class Convert>
    auto list(const Items& items, const Convert& convert) {
        std::vector<decltype(convert(*items.begin()))> pointers;
        pointers.reserve(items.size() + 1);
        for (const auto& item : items) pointers.push_back(convert(item));
        pointers.push_back(nullptr);
        return keep(std::move(pointers))->data();
    }

private:
    std::vector<std::shared_ptr<const void>> kept_;
};

/// Turns the exception that is being handled into a status and this thread's message.
baton_status status_of_exception() noexcept;

template <class Work>
baton_status guarded(const Work& work) noexcept {
    try {
        work();
        return BATON_OK;
    } catch (...) {
        return status_of_exception();
    }
}

template <class Pointee>
Pointee* given(Pointee* pointer, const char* name) {
    if (pointer == nullptr) bad_usage("{} is NULL", name);
    return pointer;
}

/// The caller's struct, which may be from an earlier or a later release. `least` is its first size.
template <class Struct>
Struct grown(const Struct* theirs, const char* name, std::size_t least = sizeof(Struct)) {
    const std::size_t size = given(theirs, name)->struct_size;
    if (size < least || size > 4096)
        bad_usage("{}: struct_size is {}; set it to the struct's sizeof", name, size);
    const auto* bytes = reinterpret_cast<const unsigned char*>(theirs);
    for (std::size_t i = sizeof(Struct); i < size; ++i) {
        if (bytes[i] != 0) bad_usage("{} uses a member that this release of baton lacks", name);
    }
    Struct ours{};
    std::memcpy(&ours, theirs, std::min(size, sizeof ours));
    return ours;
}

/// The caller's settings, at this release's size.
inline baton_settings grown(const baton_settings* settings) {
    return grown(settings, "the settings", offsetof(baton_settings, frame));
}
Settings settings_of(const baton_settings& from);

inline baton_format format_for_c(Format format) {
    return static_cast<baton_format>(static_cast<int>(format) + 1);
}

}  // namespace baton::c

struct baton_pipeline {
    baton::Pipeline pipeline;
    std::pair<decltype(baton_settings::log), void*> log{};
    baton_result result{};
    // By the function that gives them.
    baton::c::ReturnedData canvas{}, steps{}, effects{}, effect{}, modes{}, state{}, timings{};
};

struct baton_preset {
    baton::Preset preset;
    std::string text{};
};

namespace baton::c {

inline Pipeline& pipeline_of(baton_pipeline* handle) {
    return given(handle, "the pipeline")->pipeline;
}

}  // namespace baton::c
