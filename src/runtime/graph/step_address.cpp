#include "runtime/graph/step_address.hpp"

#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::runtime {
namespace {

std::string_view bare_name(std::string_view effect) {
    effect.remove_prefix(effect.rfind('/') + 1);
    return effect.substr(0, effect.rfind('.'));
}

template <class Visit>
void each_step(const Settings& settings, const Visit& visit) {
    for (const auto chain : {StepPlace::effects, StepPlace::deformers, StepPlace::generator}) {
        for (int position = 0; position < std::ssize(*chains_of(settings)[chain]); ++position)
            visit(StepPlace{chain, position}, step_at(settings, {chain, position}).effect);
    }
}

/// How many steps go by the name. `found` becomes the `nth` of them, counted from 1.
int count_named(const Settings& settings, std::string_view name, int nth, StepPlace& found) {
    int count = 0;
    each_step(settings, [&](StepPlace place, const std::string& effect) {
        if ((effect == name || bare_name(effect) == name) && ++count == nth) found = place;
    });
    return count;
}

[[noreturn]] void no_step(const Settings& settings, std::string_view name) {
    std::vector<std::string> known;
    each_step(settings,
              [&](StepPlace, const std::string& effect) { known.emplace_back(bare_name(effect)); });
    bad_usage("no step uses the effect '{}'{}", name, suggestion(name, known));
}

}  // namespace

StepPlace find_step(const Settings& settings, std::string_view address) {
    StepPlace found;
    int count = count_named(settings, address, 1, found);
    if (count == 1) return found;
    if (count > 1) bad_usage("{1} steps use '{0}'; say '{0}#1' to '{0}#{1}'", address, count);
    const std::string_view name = address.substr(0, address.rfind('#'));
    const std::string_view number = address.substr(std::min(name.size() + 1, address.size()));
    int nth = 0;
    if (std::from_chars(number.begin(), number.end(), nth).ptr != number.end()) nth = 0;
    count = count_named(settings, name, nth, found);
    if (count == 0) no_step(settings, name);
    if (nth < 1 || nth > count)
        bad_usage("there is no step '{0}'; they go from '{1}#1' to '{1}#{2}'", address, name,
                  count);
    return found;
}

std::vector<StepPlace> steps_using(const Settings& settings, std::string_view effect) {
    std::vector<StepPlace> exact;
    std::vector<StepPlace> by_name;
    each_step(settings, [&](StepPlace place, const std::string& used) {
        if (used == effect) exact.push_back(place);
        if (bare_name(used) == effect) by_name.push_back(place);
    });
    if (exact.empty() && by_name.empty()) return {find_step(settings, effect)};
    return exact.empty() ? by_name : exact;
}

std::vector<std::pair<StepPlace, std::string>> addresses_of(const Settings& settings) {
    std::vector<std::pair<StepPlace, std::string>> addresses;
    std::map<std::string_view, int> seen;
    each_step(settings, [&](StepPlace place, const std::string& effect) {
        const std::string_view name = bare_name(effect);
        StepPlace unused;
        const int nth = ++seen[name];
        addresses.emplace_back(place, count_named(settings, name, 0, unused) == 1
                                          ? std::string(name)
                                          : fmt::format("{}#{}", name, nth));
    });
    return addresses;
}

}  // namespace baton::runtime
