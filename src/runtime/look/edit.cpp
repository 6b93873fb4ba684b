// Saving over a preset that somebody may have written by hand.
#include <algorithm>

#include "baton/preset.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "runtime/look/document.hpp"

namespace baton {
namespace {

/// One of a preset's two chains, as a file has it.
struct ChainText {
    std::string name;
    std::optional<Chain> Preset::* member;
    std::vector<std::string> steps{};  ///< None if the chain is not under [[name]] headers.

    /// A comment that holds the chain's place among the other tables.
    [[nodiscard]] std::string marker() const { return "#\t\t baton puts " + name + " here\n"; }
};

/// What baton itself would write before the chains.
std::string head_of(const Preset& preset, const std::string& origin) {
    const std::string text = spell_preset(preset, origin);
    return text.substr(0, text.find("\n[["));
}

/// Each step keeps the text of one that is equal to it, or else of one with its effect.
std::string edited_steps(const ChainText& chain, const Chain& before, const Chain& after,
                         const std::string& origin) {
    const auto text_of = [&](const Step& step) {
        Preset alone;
        alone.*chain.member = Chain{step};
        const std::string text = spell_preset(alone, origin);
        return text.substr(text.find("\n[["));
    };
    std::vector<std::string> texts(after.size());
    std::vector<bool> used(chain.steps.size());
    for (const bool equal : {true, false}) {
        for (std::size_t now = 0; now < after.size(); ++now) {
            for (std::size_t old = 0; texts[now].empty() && old < used.size(); ++old) {
                if (used[old] || (equal ? before.at(old) != after[now]
                                        : before.at(old).effect != after[now].effect))
                    continue;
                used[old] = true;
                texts[now] = preset::with_changes(chain.steps[old], text_of(before[old]),
                                                  text_of(after[now]));
            }
        }
    }
    for (std::size_t now = 0; now < after.size(); ++now) {
        if (texts[now].empty()) texts[now] = text_of(after[now]);
    }
    return join(texts, "");
}

std::string edited(const std::string& text, const std::string& origin, const Preset& before,
                   const Preset& after) {
    std::array<ChainText, 2> chains{
        {{"effects", &Preset::effects}, {"deformers", &Preset::deformers}}};
    std::string rest;
    for (const preset::Section& section : preset::sections_of(text)) {
        auto* const chain = section.path.empty()
                                ? chains.end()
                                : std::ranges::find(chains, section.path[0], &ChainText::name);
        if (chain == chains.end()) {
            rest += section.text;
            continue;
        }
        if (chain->steps.empty()) rest += chain->marker();
        if (chain->steps.empty() || section.path.size() == 1) chain->steps.emplace_back();
        chain->steps.back() += section.text;
    }
    std::set<std::string> stale;
    for (const ChainText& chain : chains) {
        if (!chain.steps.empty() || before.*chain.member == after.*chain.member) continue;
        stale.insert(chain.name);
        rest += chain.marker();
    }
    rest = preset::with_changes(rest, head_of(before, origin), head_of(after, origin), stale);
    for (const ChainText& chain : chains) {
        const std::size_t place = rest.find(chain.marker());
        if (place == std::string::npos) continue;
        rest.replace(place, chain.marker().size(),
                     edited_steps(chain, (before.*chain.member).value_or(Chain{}),
                                  (after.*chain.member).value_or(Chain{}), origin));
    }
    return rest;
}

std::string comment_lines(const std::string& text) {
    std::string comments;
    for (const std::string_view line : split(text, '\n')) {
        if (trim(line).starts_with('#')) comments += std::string(line) + "\n";
    }
    return comments;
}

}  // namespace

std::string edit_preset(const std::string& text, const std::string& origin, const Preset& wanted) {
    const Preset before = parse_preset(text, origin, NativeCode::allowed);
    const std::string plain = spell_preset(wanted, origin);
    const Preset after = parse_preset(plain, origin, NativeCode::allowed);
    if (spell_preset(before, origin) == plain) return text;
    std::string lines = normalise_text(text);
    if (!lines.ends_with('\n')) lines += '\n';
    std::string result;
    try {
        result = edited(lines, origin, before, after);
        if (spell_preset(parse_preset(result, origin, NativeCode::allowed), origin) != plain)
            result.clear();
    } catch (const std::runtime_error&) {
        result.clear();
    }
    // A layout that cannot be followed, such as keyframes under headers of their own.
    if (result.empty()) result = comment_lines(lines) + plain;
    if (text.find("\r\n") == std::string::npos) return result;
    const std::vector<std::string_view> pieces = split(result, '\n');
    return join({pieces.begin(), pieces.end()}, "\r\n");
}

}  // namespace baton
