// Makes clips, and judges them, with ffmpeg and ffprobe.
#pragma once

#include "support/support.hpp"

namespace baton::test {

class WithClips : public WithFiles {
protected:
    void ffmpeg(const std::string& arguments) { succeed("ffmpeg -v error -y " + arguments); }
    /// Twelve frames of bars, or of what `source` says.
    void make(const std::string& arguments,
              const std::string& source = "testsrc2=s=96x64:r=24:d=0.5") {
        ffmpeg(fmt::format("-f lavfi -i '{}' {}", source, arguments));
    }
    std::string probe(const std::string& file, const std::string& entries,
                      const std::string& stream = "v") {
        return succeed(fmt::format(
            "ffprobe -v error -select_streams {} -show_entries {} -of default=nw=1:nk=1 {} | xargs",
            stream, entries, file));
    }
    std::string decoded(const std::string& file, const std::string& format = "yuv420p") {
        return succeed(
            fmt::format("ffmpeg -v error -i {} -vsync passthrough -sws_flags "
                        "neighbor+accurate_rnd+full_chroma_int -pix_fmt {} -f rawvideo -",
                        file, format));
    }
    /// The mean difference of their bytes, as a player decodes them.
    double difference(const std::string& one, const std::string& other,
                      const std::string& format = "rgb24") {
        const std::string a = decoded(one, format);
        const std::string b = decoded(other, format);
        if (a.size() != b.size() || a.empty()) return 255;
        double sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i)
            sum += std::abs(static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]));
        return sum / static_cast<double>(a.size());
    }
    std::string refusal(const std::string& arguments) {
        return succeed("! baton render " + arguments + " 2>&1");
    }
};

}  // namespace baton::test
