// Nothing is lost: inputs, presets that are saved over, unsaved edits, and recordings.
#include <unistd.h>

#include "demo/ui/edits.hpp"
#include "demo/ui/recovery.hpp"
#include "demo/ui/saving.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Keeping : public WithFiles {
protected:
    void SetUp() override { folder.write("in.png", encoded(picture, "in.png")); }

    const Image picture = random_image({37, 21}, Format::rgba8, 1);
};

TEST_F(Keeping, AnOutputThatIsReadOrIsReadOnlyNeedsReplace) {
    folder.write("own.fs", R"(/*{"IMPORTED": {"p": {"PATH": "o.png"}}}*/
void main() { gl_FragColor = 0.5 * IMG_THIS_PIXEL(p); })");
    for (const auto& [arguments, cause] :
         {std::pair{"o.png -e vignette -o o.png", "is an input"},
          {"o.png -e vignette -o link.png", "is an input"},
          {"in.png --layer depth=o.png -e fog -o ./o.png", "is an input"},
          {"in.png -e own.fs -o o.png", "is an input"},
          {"in.png -e vignette -o o.png $(chmod a-w o.png)", "is read-only"}}) {
        const std::string command = fmt::format(
            "rm -f o.png; cp in.png o.png; ln -sf o.png link.png; baton render {}", arguments);
        const Folder::Outcome outcome = folder.shell(command);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.error, testing::AllOf(HasSubstr(cause), HasSubstr("--replace")));
        EXPECT_EQ(folder.read("o.png"), folder.read("in.png")) << arguments;
        succeed(command + " --replace && ! cmp in.png o.png");
    }
}

TEST_F(Keeping, ACacheFolderThatCannotBeUsedGivesAWarningAndThePicture) {
    for (const std::string backend : {"opencl", "gl"}) {
        const std::string render = "baton render in.png -e vignette --backend " + backend + " -o ";
        succeed("XDG_CACHE_HOME=$PWD/cache " + render + "first.png");
        succeed("find cache -type f -exec truncate -s 40 {} +; XDG_CACHE_HOME=$PWD/cache " +
                render + "damaged.png");
        EXPECT_THAT(messages("XDG_CACHE_HOME=$PWD/in.png " + render + "none.png"),
                    HasSubstr("kernels are compiled at each start"));
        succeed("cmp first.png damaged.png && cmp first.png none.png");
    }
}

TEST_F(Keeping, AFullCacheFolderGivesAWarningAndThePicture) {
    const std::string in_full =
        "mkdir -p full; unshare -rm sh -c 'mount -t tmpfs -o size=4k none full && "
        "head -c 4096 /dev/zero >full/all && XDG_CACHE_HOME=$PWD/full ";
    if (folder.shell(in_full + "true'").status != 0)
        GTEST_SKIP() << "no small disk can be mounted here";
    EXPECT_THAT(messages(in_full + "baton render in.png -e vignette --backend opencl -o o.png'"),
                testing::AllOf(HasSubstr("its disk is full"), HasSubstr("opencl/")));
}

TEST_F(Keeping, AChainThatTheMemoryCannotHoldIsRefused) {
    if (on_gpu()) GTEST_SKIP() << "a GPU's driver reports this itself";
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > 400L << 30U)
        GTEST_SKIP() << "this machine may have the 480 GiB that it takes";
    std::string bindings = "#bind layer src\n#bind layer !&dst\n";
    std::string blocks;
    std::string sum;
    for (int i = 0; i < 60; ++i) {
        bindings += fmt::format("#bind layer &l{} size=16384 state\n", i);
        blocks += fmt::format("@KERNEL {{ @l{0}.set(@l{0} + 1); }}\n", i);
        sum += fmt::format(" + @l{}", i);
    }
    folder.write("own.cl", bindings + blocks + "@KERNEL { @dst.set(@src" + sum + "); }");
    const Folder::Outcome outcome =
        folder.shell("baton render in.png -e own.cl --backend opencl -o o.png");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.error, testing::ContainsRegex("out of memory: .* needs [0-9]+ MiB"));
}

constexpr std::string_view commented = R"(# A comment of the user's
version = 2
description = "mine"
fps = 24

[[effects]]
name = "vignette"   # keep this gentle
values.amount = 0.25  # é

# The second.
[[effects]]
name = "exposure"
keys.stops = [{ time = 0, value = 0, ease = "smooth" }, { time = 4, value = 1 }]
)";

TEST_F(Keeping, SavingOverAPresetChangesOnlyWhatWasEdited) {
    const std::string path = folder.write("look.toml", commented);
    // A window knows its scene, camera and time, and not the file's description.
    const Preset defaults{.camera = Camera{}};
    Preset shown{
        .scene = "demo", .camera = Camera{}, .time = 7, .effects = load_preset(path).effects};
    ui::save_chosen_preset(shown, defaults, path);
    EXPECT_EQ(folder.read("look.toml"), commented);

    shown.effects.value()[0].values["amount"] = "0.5";
    ui::save_chosen_preset(shown, defaults, path);
    std::string wanted(commented);
    EXPECT_EQ(folder.read("look.toml"), wanted.replace(wanted.find("0.25"), 4, "0.5"));

    succeed("chmod a-w look.toml");
    EXPECT_THAT(error_of([&] { ui::save_chosen_preset(shown, defaults, path); }),
                HasSubstr("read-only"));
}

TEST_F(Keeping, AnyEditOfAnyLayoutReadsBackAndKeepsTheComments) {
    const std::vector<std::function<void(Chain&)>> edits{
        [](Chain& chain) { std::swap(chain[0], chain[1]); },
        [](Chain& chain) { chain.insert(chain.begin() + 1, {"blur", {{"radius", "3"}}}); },
        [](Chain& chain) { chain.push_back({"dither"}); },
        [](Chain& chain) { chain.pop_back(); },
        [](Chain& chain) { chain[0].enabled = false; },
        [](Chain& chain) { chain[0].values.clear(); },
        [](Chain& chain) { chain[1].values["step.iterations"] = "2"; },
        [](Chain& chain) { chain[0].values["amount"] = "1,2,3"; },
        [](Chain& chain) { chain[1].keys.clear(); }};
    std::string from_windows = "\xEF\xBB\xBF";
    for (const char c : commented) from_windows += c == '\n' ? "\r\n" : std::string(1, c);
    for (const std::string& text :
         {std::string(commented), from_windows,
          std::string("version = 2 # A comment\neffects = [{name = 'vignette', values = {amount = "
                      "0.25}}, # gentle\n {name = 'exposure'}]"),
          std::string("version = 1 # A comment\n[[effects]] # gentle\nname = "
                      "'vignette'\n[effects.values]\namount "
                      "= 0.25\n[[effects]]\nname = 'exposure'")}) {
        for (const auto& edit : edits) {
            Preset wanted = parse_preset(text, "a.toml");
            edit(wanted.effects.value());
            const std::string edited = edit_preset(text, "a.toml", wanted);
            EXPECT_EQ(parse_preset(edited, "a.toml").effects, wanted.effects) << edited;
            EXPECT_THAT(edited, HasSubstr("# A comment"));
            EXPECT_TRUE(text.find("[[") == std::string::npos ||
                        edited.find("gentle") != std::string::npos)
                << edited;
        }
    }
}

TEST(Edits, ALookIsUnsavedFromAnEditUntilItIsUndoneOrSaved) {
    Preset look{.effects = parse_chain({"bloom"})};
    ui::Edits edits(look);
    look.time = 3;
    EXPECT_TRUE(edits.is_saved(look));
    look.effects.value()[0].values["amount"] = "2";
    edits.settle(look);
    EXPECT_FALSE(edits.is_saved(look));
    edits.undo(look, false);
    EXPECT_TRUE(edits.is_saved(look));
    edits.undo(look, true);
    edits.mark_saved(look);
    EXPECT_TRUE(edits.is_saved(look));
}

TEST_F(Keeping, UnsavedEditsAreOfferedOnlyOnceTheirWindowHasClosed) {
    // An absolute name takes the place of the user's state folder.
    const std::string place = folder.path / "recovery";
    const Preset edited{.effects = parse_chain({"bloom:amount=2"})};
    std::optional<ui::Recovery> open(std::in_place, place);
    const Path kept = open->keep(edited);
    EXPECT_EQ(ui::Recovery(place).offered(), "");
    open.reset();
    ui::Recovery next(place);
    EXPECT_EQ(next.offered(), kept);
    EXPECT_EQ(load_preset(kept).effects, edited.effects);
    next.keep({});
    next.drop();
    next.discard_offered();
    EXPECT_THAT(files_in(place, ".toml"), testing::IsEmpty());
}

}  // namespace
}  // namespace baton::test
