#include "demo/ui/recovery.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

/// The most recovery presets to keep when nobody answers their offers.
constexpr std::size_t most_kept = 20;

Path lock_of(Path preset) {
    return preset.replace_extension(".lock");
}

void remove_with_lock(const Path& preset) {
    std::error_code gone;
    std::filesystem::remove(preset, gone);
    std::filesystem::remove(lock_of(preset), gone);
}

std::tm local_time(std::time_t seconds) {
    std::tm local{};
    localtime_r(&seconds, &local);
    return local;
}

std::pair<std::int64_t, std::int64_t> time_of(const Path& file) {
    const FileStamp stamp = stamp_of(file).value_or(FileStamp{});
    return {stamp.seconds, stamp.nanoseconds};
}

}  // namespace

Recovery::Recovery(std::string_view name)
    : folder_(state_folder().empty() ? Path() : state_folder() / name) {
    const std::vector<Path> presets = abandoned();
    if (!presets.empty()) offered_ = presets[0];
    for (std::size_t i = most_kept; i < presets.size(); ++i) remove_with_lock(presets[i]);
}

Recovery::~Recovery() {
    std::error_code gone;
    if (lock_) std::filesystem::remove(lock_of(own_), gone);
}

/// The newest first.
std::vector<Path> Recovery::abandoned() const {
    std::vector<Path> presets;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, no_folder)) {
        const Path lock = lock_of(entry.path());
        if (entry.path().extension() == ".toml" && (!stamp_of(lock) || FileLock(lock)))
            presets.push_back(entry.path());
    }
    std::ranges::sort(presets, std::greater(), time_of);
    return presets;
}

Path Recovery::keep(const Preset& preset) {
    if (folder_.empty()) bad_input("unsaved edits cannot be kept, because HOME is not set");
    // A failure shows in the write, whose message names the cause.
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    for (int attempt = 0; own_.empty(); ++attempt) {
        const Path name = folder_ / fmt::format("{:%Y-%m-%d_%H-%M-%S}_{}.toml",
                                                local_time(std::time(nullptr)), getpid() + attempt);
        if (stamp_of(name) || !write_file(lock_of(name), "", Existing::keep)) continue;
        own_ = name;
        lock_ = FileLock(lock_of(name));
    }
    write_file(own_, spell_preset(preset, ""));
    return own_;
}

void Recovery::drop() const {
    std::error_code gone;
    if (!own_.empty()) std::filesystem::remove(own_, gone);
}

void Recovery::discard_offered() {
    if (offered_.empty()) return;
    remove_with_lock(offered_);
    const std::vector<Path> presets = abandoned();
    offered_ = presets.empty() || presets[0] == offered_ ? Path() : presets[0];
}

void Recovery::draw_offer(const std::function<void()>& restore) {
    if (offered_.empty()) return;
    wrapped(fmt::format("Edits from {:%d %B, %H:%M} were not saved.",
                        local_time(time_of(offered_).first)),
            accent);
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    const bool restores = ImGui::Button("Restore them", {half, 0});
    tooltip(offered_.string());
    ImGui::SameLine();
    if (ImGui::Button("Discard them", {half, 0})) discard_offered();
    if (restores) restore();
    ImGui::Spacing();
}

}  // namespace baton::ui
