#include "media/ffmpeg/tags.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace baton::video {
namespace {

/// These describe the old file's bytes, and not its content.
bool is_outdated(const std::string& key) {
    const std::string_view bare = std::string_view(key).substr(0, key.rfind('-'));
    return key.starts_with("_statistics") ||
           is_one_of(bare,
                     "encoder major_brand minor_version compatible_brands vendor_id duration bps "
                     "number_of_frames number_of_bytes alpha_mode rotate timecode variant_bitrate");
}

void copy_tags(const AVDictionary* from, AVDictionary*& to, bool keeps_metadata) {
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
        const std::string key = lower_case(tag->key);
        if (keeps_metadata ? !is_outdated(key) : is_one_of(key, "language filename mimetype"))
            av_dict_set(&to, tag->key, tag->value, 0);
    }
}

/// The keys that an MP4 or a MOV has no box of their own for.
std::vector<std::string> free_keys(const AVFormatContext& file) {
    constexpr std::string_view in_both =
        "title artist album date comment genre copyright description keywords location "
        "creation_time";
    const std::string_view own =
        file.oformat->name == std::string_view("mov")
            ? "author make model"
            : "album_artist composer grouping lyrics synopsis show episode_id network episode_sort "
              "season_number media_type hd_video gapless_playback compilation track disc";
    std::vector<std::string> keys;
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(file.metadata, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
        // A language may follow, as in "location-eng".
        const std::string key = lower_case(split(tag->key, '-')[0]);
        if (!is_one_of(key, in_both) && !is_one_of(key, own)) keys.emplace_back(tag->key);
    }
    return keys;
}

void copy_chapters(const AVFormatContext& from, AVFormatContext& to, const Target& target) {
    for (const AVChapter* old : std::span(from.chapters, from.nb_chapters)) {
        const auto ticks = [&](double seconds) {
            return std::llround(seconds / av_q2d(old->time_base));
        };
        const std::int64_t start = std::max<std::int64_t>(old->start - ticks(target.start), 0);
        std::int64_t end = old->end - ticks(target.start);
        if (target.length) end = std::min<std::int64_t>(end, ticks(*target.length));
        if (end < start || (end == start && target.length)) continue;
        // The file frees them.
        auto* chapter = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
        *chapter = {old->id, old->time_base, start, end, nullptr};
        av_dict_copy(&chapter->metadata, old->metadata, 0);
        int count = static_cast<int>(to.nb_chapters);
        av_dynarray_add(static_cast<void*>(&to.chapters), &count, chapter);
        to.nb_chapters = count;
    }
}

}  // namespace

void copy_track_tags(const AVStream& from, AVStream& to, const Target& target) {
    copy_tags(from.metadata, to.metadata, target.keeps_metadata);
}

std::vector<std::string> copy_movie_tags(const AVFormatContext& from, AVFormatContext& to,
                                         const Target& target, Dictionary& options) {
    std::vector<std::string> losses;
    const AVStream& video = *main_video(from);
    copy_tags(from.metadata, to.metadata, target.keeps_metadata);
    copy_track_tags(video, *to.streams[0], target);
    copy_chapters(from, to, target);
    for (const auto& [type, name] :
         {std::pair{AV_PKT_DATA_SPHERICAL, "360°"}, {AV_PKT_DATA_STEREO3D, "3D"}}) {
        const std::span mark = side_data_of(video, type);
        if (mark.empty()) continue;
        add_side_data(*to.streams[0], type, mark.data(), mark.size());
        // FFmpeg writes Google's boxes only so, and only into an MP4.
        to.strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
        if (target.container == "mov")
            losses.push_back(fmt::format("the {} mark is left out", name));
    }
    const std::vector<std::string> keys =
        is_one_of(target.container, "mp4 mov") ? free_keys(to) : std::vector<std::string>();
    if (keys.empty()) return losses;
    // FFmpeg writes either a list of free keys, or the boxes of iTunes, of which the cover is one.
    const auto is_cover = [](const AVStream* each) {
        return (each->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    };
    if (std::ranges::any_of(streams_of(to), is_cover)) {
        losses.push_back(fmt::format("the tags {} are left out", join(keys, ", ")));
    } else {
        av_dict_set(&options.entries, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
    }
    return losses;
}

}  // namespace baton::video
