#include "tools/inject/request.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::inject {
namespace {

void each_member(auto& request, const auto& visit) {
    visit("BATON_RUN_PRESET", request.preset);
    visit("BATON_RUN_OVERRIDES", request.overrides);
    visit("BATON_RUN_PANEL_FILE", request.panel_file);
    visit("BATON_RUN_FOLDER", request.folder);
    visit("BATON_RUN_PREFERS_GL", request.prefers_gl);
    visit("BATON_RUN_ALLOWS_NATIVE", request.allows_native);
    visit("BATON_RUN_BACKEND", request.mode.backend);
    visit("BATON_RUN_ROUTE", request.mode.route);
    visit("BATON_RUN_SYNC", request.mode.sync);
    visit("BATON_RUN_DEVICE", request.device);
    visit("BATON_RUN_IN_FLIGHT", request.in_flight);
    visit("BATON_RUN_NEAR", request.near);
    visit("BATON_RUN_FAR", request.far);
    visit("BATON_RUN_FOV", request.fov);
    visit("BATON_RUN_TOGGLE_KEY", request.toggle_key);
    visit("BATON_RUN_SCREENSHOT_KEY", request.screenshot_key);
}

}  // namespace

void put_in_environment(const Request& request) {
    each_member(request, [](const char* name, const auto& value) {
        setenv(name, fmt::format("{}", value).c_str(), 1);
    });
}

Request request_from_environment() {
    Request request;
    each_member(request, []<class Value>(const char* name, Value& value) {
        const char* text = std::getenv(name);
        if (text == nullptr) return;
        if constexpr (std::is_arithmetic_v<Value>) {
            value = static_cast<Value>(to_number(text).value_or(value));
        } else {
            value = text;
        }
    });
    return request;
}

}  // namespace baton::inject
