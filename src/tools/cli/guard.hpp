// Keeps what `render` writes off its inputs and read-only files, unless --replace is given, and
// its outputs off each other.
#pragma once

#include <set>

#include "tools/cli/commands.hpp"

namespace baton::cli {

class OutputGuard {
public:
    /// `patterns` are the outputs, one for each input. Throws `usage`, before anything is written,
    /// if one of their first files, or the trace, would land on a file that is to be kept.
    OutputGuard(const Options& options, const Inputs& inputs,
                const std::vector<std::string>& patterns);

    /// The frame's file. Throws `usage` if it is to be kept, however far into a sequence.
    Path file(const std::string& pattern, int frame);

private:
    /// A device and an inode, which see through links and other spellings.
    using Identity = std::pair<std::uint64_t, std::uint64_t>;
    const std::map<Identity, Path>& read_files();
    void check(const Path& output);

    const Options& options_;
    const Inputs& inputs_;
    std::optional<std::map<Identity, Path>> read_files_;
};

}  // namespace baton::cli
