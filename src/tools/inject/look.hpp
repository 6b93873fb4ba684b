// The chain and the pictures that a request asks for, as their files stand.
#pragma once

#include "demo/scene/show.hpp"
#include "tools/inject/request.hpp"

namespace baton::inject {

class Look {
public:
    explicit Look(Request request) : request_(std::move(request)) {}

    /// Reads the preset or the panel's file, if that has been saved since the last call. After an
    /// error it is as it was, until the file is saved again.
    void refresh();

    Preset preset;  ///< Only what is not about a scene.
    scene::Layers layers;
    int version = 0;  ///< It counts the reads that have succeeded.

private:
    void read_preset();

    Request request_;
    std::optional<FileStamp> preset_stamp_;  ///< Unset until the first read.
    FileStamp panel_stamp_;
};

}  // namespace baton::inject
