// The command line, as values.
#pragma once

#include <optional>
#include <set>

#include "baton/media.hpp"
#include "baton/preset.hpp"
#include "tools/inject/request.hpp"

namespace baton::cli {

struct Options {
    std::string command;  ///< Empty for the window.
    std::vector<std::string> files;
    std::set<std::string> given;  ///< The long names of the options.
    std::string output;
    bool replace = false;  ///< An output may be an input, or read-only.
    bool json = false;

    /// The mode, device, schedule and frames in flight.
    Settings settings;
    std::string context = "auto";
    media::PictureOptions picture;  ///< The result's format, and an output's bits and colour space.

    std::string preset;
    /// What the command line sets over the preset. An empty or unset member leaves the preset's.
    Preset scene;
    Look look;
    std::optional<double> time;
    media::FrameSelection frames;
    std::string codec;
    std::optional<int> quality;
    std::optional<Format> pixel_format;
    std::optional<Format> out_pixel_format;
    std::string extension;

    std::string emit;
    bool source = false;  ///< `effects --source`.
    NativeCode native = NativeCode::refused;
    std::set<std::string> starters;  ///< The extensions that `new --cuda` and its kin ask for.
    std::string model;               ///< `new --from`.
    std::vector<std::string> suites;
    std::string svg;
    int timeout = 30;
    int first_query = 0;
    bool vsync = true;
    bool tour = false;
    std::string trace;
    double ui_scale = 0;

    std::vector<std::string> program;  ///< For `run`, with its arguments.
    inject::Request injection;         ///< The camera and the keys.
    bool panel = false;

    [[nodiscard]] video::Options movie() const {
        return {codec, quality, picture.bits, picture.space, false, picture.metadata};
    }
};

/// Nothing if it has printed the help or the version. Throws `usage`.
std::optional<Options> parse_options(int count, const char* const* arguments);

/// For commands that make no pipeline. It has no GL context, and words hints as flags.
Toolchain plain_toolchain();

}  // namespace baton::cli
