#include "baton/keys.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace baton {

std::vector<double> value_at(const std::vector<Key>& keys, double seconds) {
    if (keys.empty()) bad_usage("a list of keys needs at least one");
    const auto next = std::ranges::upper_bound(keys, seconds, {}, &Key::time);
    if (next == keys.begin()) return next->value;
    const Key& last = *(next - 1);
    if (next == keys.end() || last.ease == Key::Ease::hold) return last.value;
    if (next->value.size() != last.value.size())
        bad_usage("the keys at {} s and {} s differ in length", last.time, next->time);
    double fraction = (seconds - last.time) / (next->time - last.time);
    if (last.ease == Key::Ease::smooth) fraction *= fraction * (3 - 2 * fraction);
    std::vector<double> value = last.value;
    for (std::size_t i = 0; i < value.size(); ++i)
        value[i] = std::lerp(value[i], next->value[i], fraction);
    return value;
}

}  // namespace baton
