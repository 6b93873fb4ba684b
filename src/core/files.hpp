// Reading and writing whole files. Every failure throws an Error that names the file.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace baton {

using Path = std::filesystem::path;

constexpr std::string_view effect_extensions = ".cl .fs .glsl .frag .hook .slangp .cu .comp .so";

/// True if `reference` names a file, and not a built-in effect, preset or scene.
inline bool is_path(std::string_view reference) {
    return reference.find_first_of("/.") != std::string_view::npos;
}
/// The file's name, written so that `is_path` holds.
inline std::string as_path(const std::string& file) {
    return is_path(file) ? file : "./" + file;
}

/// Refuses a file of more than `limit` bytes before reading it.
std::string read_file(const Path& path, std::size_t limit);
/// At most the first `count` bytes.
std::string read_head(const Path& path, std::size_t count);
/// False too if it is no file.
bool is_png_file(const Path& path);
/// `read_file`, then `normalise_text`.
std::string read_text(const Path& path, std::size_t limit);

/// Changes when the file is written, replaced by a rename, created or removed.
struct FileStamp {
    std::uint64_t inode = 0;
    std::int64_t bytes = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    bool operator==(const FileStamp&) const = default;
};
/// Nothing if there is no such file.
std::optional<FileStamp> stamp_of(const Path& path);

enum class Existing { replace, keep };
/// Writes under a temporary name and renames, so `path` is never seen half written.
/// Returns false, having written nothing, if `path` exists and is to be kept.
bool write_file(const Path& path, std::string_view bytes, Existing existing = Existing::replace);
/// A file that is written piece by piece under another name, and renamed when it is whole.
class PendingFile {
public:
    explicit PendingFile(const Path& path);
    /// Removes it, unless it has been published.
    ~PendingFile();

    /// The name to write under.
    [[nodiscard]] const Path& path() const;
    void publish();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};
/// For a process that is about to end: removes what is half written, and blocks any further write.
void abandon_writes();

/// An advisory lock on a file or folder that exists, which ends with the process at the latest.
class FileLock {
public:
    FileLock() = default;
    /// It does not wait: if another has the lock, this is false.
    explicit FileLock(const Path& path);
    explicit operator bool() const { return file_ != nullptr; }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
};

/// True if the file exists, and its permissions say that it is not to be written. A rename would
/// replace it all the same, and so would a write by root.
bool is_read_only(const Path& path);

/// baton's folders under the XDG base directories; empty if the user has no home.
Path config_folder();
Path cache_folder();
Path state_folder();

/// A file of the source tree that was built into the binary, such as "cl/prelude.cl".
std::optional<std::string_view> find_embedded(std::string_view path);
/// The text of an embedded file that must exist.
std::string_view embedded(std::string_view path);
/// The names, without folder or extension, of the embedded files in `folder`.
std::vector<std::string> embedded_names(std::string_view folder);

}  // namespace baton
