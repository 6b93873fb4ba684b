#include "core/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <system_error>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void system_failure(const Path& path, std::string_view action, int code) {
    bad_input("{}: cannot {}: {}", path.string(), action, std::generic_category().message(code));
}

/// The files that are being written under a temporary name. They outlive `main`, because
/// `abandon_writes` may come at any time.
struct Temporaries {
    std::mutex mutex;
    std::set<Path> paths;
    std::uint64_t made = 0;
};
Temporaries& temporaries() {
    static auto* const all = new Temporaries;
    return *all;
}

/// A new file in `folder`, which is removed unless it has been renamed.
class Temporary {
public:
    explicit Temporary(const Path& folder) {
        const std::lock_guard lock(temporaries().mutex);
        do {
            path = folder / fmt::format(".baton-{}-{}.part", getpid(), temporaries().made++);
            file.reset(std::fopen(path.c_str(), "wbxe"));
            failure = file ? 0 : errno;
        } while (failure == EEXIST);
        if (file) temporaries().paths.insert(path);
    }
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() {
        const std::lock_guard lock(temporaries().mutex);
        if (temporaries().paths.erase(path) > 0) unlink(path.c_str());
    }

    Path path;
    File file;
    int failure = 0;  ///< An errno value.
};

/// Returns an errno value, or 0.
int write_whole(File file, std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) return errno;
    return std::fclose(file.release()) == 0 ? 0 : errno;
}

/// Returns an errno value, or 0.
int publish(const Path& temporary, const Path& path, Existing existing) {
    if (existing == Existing::keep) {
        if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) {
            return 0;
        }
        // Some network file systems lack RENAME_NOREPLACE, but a link never replaces either.
        if (errno != EINVAL) return errno;
        return link(temporary.c_str(), path.c_str()) == 0 ? 0 : errno;
    }
    struct stat old{};
    if (stat(path.c_str(), &old) == 0) chmod(temporary.c_str(), old.st_mode);
    return std::rename(temporary.c_str(), path.c_str()) == 0 ? 0 : errno;
}

/// A rename would replace a link in place of the file that it names.
Path through_link(const Path& path) {
    std::error_code ignored;
    const Path real = is_symlink(path, ignored) ? canonical(path, ignored) : Path();
    return real.empty() ? path : real;
}

Path xdg_folder(const char* variable, const char* under_home) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return Path(base) / "baton";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? Path(home) / under_home / "baton" : Path();
}

}  // namespace

std::optional<FileStamp> stamp_of(const Path& path) {
    struct stat info{};
    if (stat(path.c_str(), &info) != 0) return {};
    return FileStamp{info.st_ino, info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
}

std::string read_head(const Path& path, std::size_t count) {
    const File file(std::fopen(path.c_str(), "rbe"));
    if (!file) system_failure(path, "open", errno);
    std::string bytes;
    std::error_code no_size;
    if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
        bytes.reserve(std::min<std::size_t>(size, count));
    }
    std::array<char, 65536> block{};
    while (bytes.size() < count) {
        const std::size_t wanted = std::min(block.size(), count - bytes.size());
        const std::size_t got = std::fread(block.data(), 1, wanted, file.get());
        bytes.append(block.data(), got);
        if (got < wanted) break;
    }
    if (std::ferror(file.get()) != 0) system_failure(path, "read", errno);
    return bytes;
}

std::string read_file(const Path& path, std::size_t limit) {
    std::error_code no_size;  // A pipe has no size, so its length is checked as it is read.
    const std::uintmax_t size = std::filesystem::file_size(path, no_size);
    if (no_size || size <= limit) {
        std::string bytes = read_head(path, limit + 1);
        if (bytes.empty()) bad_input("{}: the file is empty", path.string());
        if (bytes.size() <= limit) return bytes;
    }
    bad_input("{}: the file is too large; the limit for its kind is {} MiB", path.string(),
              limit >> 20U);
}

bool is_png_file(const Path& path) {
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing) && read_head(path, 4) == "\x89PNG";
}

std::string read_text(const Path& path, std::size_t limit) {
    return normalise_text(read_file(path, limit));
}

bool write_file(const Path& path, std::string_view bytes, Existing existing) {
    std::error_code ignored;
    // A rename would replace a device or a pipe.
    if (existing == Existing::replace && std::filesystem::is_other(path, ignored)) {
        File file(std::fopen(path.c_str(), "wbe"));
        if (const int code = file ? write_whole(std::move(file), bytes) : errno)
            system_failure(path, "write", code);
        return true;
    }
    const Path target = existing == Existing::replace ? through_link(path) : path;
    Temporary temporary(target.parent_path());
    int code = temporary.failure;
    if (code == 0) code = write_whole(std::move(temporary.file), bytes);
    if (code == 0) code = publish(temporary.path, target, existing);
    if (code == EEXIST && existing == Existing::keep) return false;
    if (code != 0) system_failure(path, "write", code);
    return true;
}

struct PendingFile::Parts {
    Path target;
    std::optional<Temporary> temporary;  ///< None for a device or a pipe.
};

PendingFile::PendingFile(const Path& path) : parts_(std::make_unique<Parts>()) {
    std::error_code ignored;
    parts_->target = through_link(path);
    if (is_other(path, ignored)) return;
    if (const int code = parts_->temporary.emplace(parts_->target.parent_path()).failure)
        system_failure(path, "write", code);
}

PendingFile::~PendingFile() = default;

const Path& PendingFile::path() const {
    return parts_->temporary ? parts_->temporary->path : parts_->target;
}

void PendingFile::publish() {
    if (!parts_->temporary) return;
    if (const int code = baton::publish(path(), parts_->target, Existing::replace))
        system_failure(parts_->target, "write", code);
}

void abandon_writes() {
    temporaries().mutex.lock();
    for (const Path& path : temporaries().paths) unlink(path.c_str());
}

FileLock::FileLock(const Path& path) : file_(std::fopen(path.c_str(), "re"), std::fclose) {
    if (file_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0) file_.reset();
}

bool is_read_only(const Path& path) {
    struct stat info{};
    return stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode) &&
           ((info.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(path.c_str(), W_OK) != 0);
}

Path state_folder() {
    return xdg_folder("XDG_STATE_HOME", ".local/state");
}

Path config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}
Path cache_folder() {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

std::optional<std::string_view> find_embedded(std::string_view path) {
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.path == path) return std::string_view(file.begin, file.end);
    }
    return std::nullopt;
}

std::string_view embedded(std::string_view path) {
    if (const auto text = find_embedded(path)) return *text;
    throw std::logic_error(fmt::format("{} is not built in", path));
}

std::vector<std::string> embedded_names(std::string_view folder) {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : embedded_files()) {
        const Path path(file.path);
        if (path.parent_path() == folder) names.push_back(path.stem().string());
    }
    return names;
}

}  // namespace baton
