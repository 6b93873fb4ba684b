#include "tools/cli/driver_caches.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "tools/cli/commands.hpp"

namespace baton::cli {
namespace {

namespace fs = std::filesystem;

/// Far more than the kernels of any one chain take while they compile.
constexpr std::uintmax_t least_room = std::uintmax_t{32} << 20U;

/// Why files cannot be kept in the folder, which is made if it is missing; empty if they can.
std::string fault_of(const Path& folder) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) return failure.message();
    if (access(folder.c_str(), W_OK) != 0) return std::generic_category().message(errno);
    return fs::space(folder, failure).available < least_room ? "its disk is full" : "";
}

/// Those of processes that were killed. A folder is locked just after it is made.
void remove_abandoned(const Path& parent) {
    std::error_code gone;
    const auto a_minute_ago = fs::file_time_type::clock::now() - std::chrono::minutes(1);
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, gone)) {
        if (entry.path().filename().string().starts_with("baton-pocl-") &&
            entry.last_write_time(gone) < a_minute_ago && FileLock(entry.path()))
            fs::remove_all(entry.path(), gone);
    }
}

}  // namespace

DriverCaches::DriverCaches() {
    Path parent = cache_folder();
    if (const std::string fault = parent.empty() ? "" : fault_of(parent); !fault.empty()) {
        say(fmt::format(
            "warning: kernels are compiled at each start, because {} cannot be used: {}",
            parent.string(), fault));
        setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
        parent.clear();
    }
    if (std::getenv("POCL_CACHE_DIR") != nullptr) return;
    std::error_code no_folder;
    for (const Path& other : {fs::temp_directory_path(no_folder), Path("/dev/shm")}) {
        if (parent.empty() && fault_of(other).empty()) parent = other;
    }
    std::string name = parent / "baton-pocl-XXXXXX";
    if (parent.empty() || mkdtemp(name.data()) == nullptr) return;
    folder_ = name;
    lock_ = FileLock(folder_);
    setenv("POCL_CACHE_DIR", name.c_str(), 1);
    remove_abandoned(parent);
}

DriverCaches::~DriverCaches() {
    std::error_code gone;
    if (!folder_.empty()) fs::remove_all(folder_, gone);
}

}  // namespace baton::cli
