// The panel's edits of a chain that has links.
#include "demo/ui/rewiring.hpp"

#include <random>

#include "baton/preset.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

ui::Rewiring rewiring_of(Chain& chain) {
    return {chain, [](const std::string& effect) {
                static std::map<std::string, EffectInfo> known;
                if (!known.contains(effect)) known[effect] = describe_effect(effect);
                return known[effect];
            }};
}

TEST(Rewiring, WhatReadARemovedStepReadsItsInput) {
    Chain chain =
        parse_chain({"exposure", "bloom:as=b", "grade:from=frame:mask=b.glow", "blend:with=b"});
    rewiring_of(chain).remove(1);
    EXPECT_EQ(chain,
              parse_chain({"exposure:as=exposure", "grade:from=frame", "blend:with=exposure"}));
    rewiring_of(chain).remove(1);
    EXPECT_EQ(chain, parse_chain({"exposure:as=exposure", "blend:with=exposure:from=frame"}));
}

TEST(Rewiring, AMaskIsAddedOnTheStepsOwnInputAndCanBeTakenAway) {
    Chain chain = parse_chain({"tonemap", "grayscale"});
    rewiring_of(chain).add_mask(1, {"matte"});
    EXPECT_EQ(chain, parse_chain({"tonemap:as=tonemap", "matte:as=matte",
                                  "grayscale:from=tonemap:mask=matte"}));
    EXPECT_THAT(rewiring_of(chain).reason_against_swap(1), HasSubstr("grayscale reads 'matte'"));
    rewiring_of(chain).remove(1);
    EXPECT_EQ(chain, parse_chain({"tonemap:as=tonemap", "grayscale:from=tonemap"}));
}

TEST(Rewiring, NoSequenceOfEditsLeavesABrokenPreset) {
    std::mt19937 random(7);
    Toolchain toolchain({.use_gl = false});
    Chain chain;
    ui::Rewiring edits = rewiring_of(chain);
    for (int turn = 0; turn < 300; ++turn) {
        const int count = static_cast<int>(chain.size());
        const int step = static_cast<int>(random() % std::max(count, 1));
        const auto earlier = [&] {
            return edits.name_of(static_cast<int>(random() % (step + 1)) - 1);
        };
        const unsigned edit = count < 2 ? 0 : count > 6 ? 1 : random() % 9;
        if (edit == 0) {
            chain.insert(chain.begin() + step, Step{random() % 2 == 0 ? "blend" : "exposure"});
            edits.bind_missing_layers(step, {});
        }
        if (edit == 1) edits.remove(step);
        if (edit == 2 && step + 1 < count && edits.reason_against_swap(step).empty())
            std::swap(chain[step], chain[step + 1]);
        if (edit == 3) edits.set(step, "from", earlier());
        if (edit == 4) edits.set_mask(step, earlier());
        if (edit == 5) edits.add_mask(step, {"matte"});
        if (edit == 6) edits.reset(step);
        if (edit == 7) chain[step].enabled = !chain[step].enabled;
        if (edit == 8 && chain[step].effect == "blend") chain[step].values["with"] = earlier();
        const std::string text = spell_preset({.effects = chain}, "");
        ASSERT_EQ(error_of([&] {
                      toolchain.plan({.effects = parse_preset(text, "look.toml").effects.value()},
                                     {8, 8});
                  }),
                  "no error")
            << text;
    }
}

}  // namespace
}  // namespace baton::test
