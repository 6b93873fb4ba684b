#include "device/compute/kernel_cache.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::compute {
namespace {

namespace fs = std::filesystem;

/// An entry is this line, then the binary. Drivers can crash on a damaged one, so it is checked
/// here.
std::string header(const std::string& key, std::string_view binary) {
    return fmt::format("baton kernels {} {:016x} {:016x}\n", key.size(), hash_bytes(key),
                       hash_bytes(binary));
}

std::unique_ptr<Program> try_load(Device& device, const ProgramSource& source, const Path& file,
                                  const std::string& key, std::uintmax_t limit) {
    try {
        const std::string entry = read_file(file, limit);
        const std::string binary = entry.substr(entry.find('\n') + 1);
        if (!entry.starts_with(header(key, binary))) return nullptr;
        std::error_code ignored;
        fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
        return device.load(binary, source);
    } catch (const Error&) {
        return nullptr;
    }
}

void evict(const CacheOptions& options) {
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, Path>> entries;
    std::error_code gone;
    for (const auto& entry : fs::directory_iterator(options.folder, gone)) {
        const std::uintmax_t size = entry.file_size(gone);
        if (!gone && entry.path().extension() == ".bin") {
            entries.emplace_back(entry.last_write_time(gone), size, entry.path());
        }
    }
    std::ranges::sort(entries, std::greater());
    std::uintmax_t total = 0;
    for (const auto& [time, size, path] : entries) {
        total += size;
        if (total > options.max_bytes) fs::remove(path, gone);
    }
}

}  // namespace

std::unique_ptr<Program> build_cached(Device& device, const ProgramSource& source,
                                      const CacheOptions& options) {
    // A binary does not say what its kernels' parameters are, nor which headers it was made from.
    if (options.folder.empty() || !source.natives.empty()) return device.build(source);
    const std::string key = fmt::format("{}\n{}\n{}\n{}", device.info().name, device.info().driver,
                                        device.compiler(), source.text);
    const Path file = options.folder / fmt::format("{:016x}.bin", hash_bytes(key));
    if (auto program = try_load(device, source, file, key, options.max_bytes)) return program;

    std::unique_ptr<Program> program = device.build(source);
    try {
        fs::create_directories(options.folder);
        const std::string binary = program->binary();
        write_file(file, header(key, binary) + binary);
        evict(options);
    } catch (const std::runtime_error&) {
        // A read-only or full disk costs only the next start's time.
        return program;
    }
    return program;
}

}  // namespace baton::compute
