// The bookkeeping that all routes have in common, so that each route's file is only its hand-over.
#pragma once

#include <functional>

#include "device/interop/host.hpp"

namespace baton::interop {

/// Holds one `Item` for each share in each slot. An `Item` has the members `share` and `gl`, and
/// declares what it registers after `gl`, so that the registration ends first.
template <class Item>
class SlottedRoute : public Route {
public:
    [[nodiscard]] const GlObject& object(int slot, std::size_t share) const override {
        return slots[slot].items[share].gl;
    }

protected:
    struct Slot {
        std::vector<Item> items;
        std::vector<compute::Memory> memories;  ///< What `acquire` returns.
        DeviceWait wait;
    };

    /// `make(share, memory)` returns an item, and sets its memory if that is known already.
    template <class Make>
    SlottedRoute(const RouteSetup& setup, Make make) : sync(setup.sync) {
        for (int i = 0; i < setup.slots; ++i) {
            Slot& slot = slots.emplace_back(Slot{{}, {}, DeviceWait(setup.device, setup.sync)});
            for (const Share& share : setup.shares) {
                slot.items.push_back(make(share, slot.memories.emplace_back()));
            }
        }
    }

    Sync sync;
    std::vector<Slot> slots;
};

template <class Concrete>
std::unique_ptr<Route> create_route(const RouteSetup& setup) {
    return std::make_unique<Concrete>(setup);
}

}  // namespace baton::interop
