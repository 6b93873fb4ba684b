// What `baton run` asks for. It reaches the program, and its children, in the environment.
#pragma once

#include "baton/settings.hpp"

namespace baton::inject {

/// Paths in it are absolute, since the program may change its folder.
struct Request {
    std::string preset{};
    std::string overrides{};   ///< A preset's text: the chain and the layers of the command line.
    std::string panel_file{};  ///< The preset that the panel writes, if there is one.
    std::string folder{};      ///< Where baton was started.
    int prefers_gl = 0;     ///< 1 if no mode was given, so that any chain that can runs under gl.
    int allows_native = 0;  ///< 1 if the preset may name native code.
    Mode mode{};
    std::string device{};
    int in_flight = 1;
    double near = 0;  ///< Both are 0 unless they were given.
    double far = 0;
    double fov = 60;  ///< Degrees from bottom to top.
    std::string toggle_key = "F8";
    std::string screenshot_key = "F12";
};

void put_in_environment(const Request& request);
Request request_from_environment();

}  // namespace baton::inject
