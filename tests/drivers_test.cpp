// Machines with drivers that are old, broken or not what they claim: tests/odd_driver.cpp.
#include "support.hpp"

namespace baton::test {
namespace {

class Drivers : public testing::Test {
protected:
    /// Runs baton with the odd driver, and with PoCL beside it if `pocl`.
    Folder::Outcome with(std::string_view kind, bool pocl, std::string_view arguments) {
        folder.write("icd/odd.icd", (program_folder() / "libbaton_odd_driver.so").string());
        return folder.shell(
            fmt::format("{} OCL_ICD_VENDORS=$PWD/icd BATON_ODD_DRIVER={} baton {}",
                        pocl ? "cp /etc/OpenCL/vendors/pocl.icd icd;" : "rm -f icd/pocl.icd;", kind,
                        arguments));
    }

    const Folder folder;
    const std::string render = "render --backend opencl --size 8x8 --scene grid -e none -o o.png";
};

TEST_F(Drivers, AutoGoesOnFromADeviceThatIsTooOldOrFails) {
    for (const auto& [kind, cause] : {std::pair{"old", "OpenCL 1.1, and baton needs 1.2"},
                                      {"broken", "CL_DEVICE_NOT_AVAILABLE"}}) {
        const Folder::Outcome automatic = with(kind, true, render);
        EXPECT_EQ(automatic.status, 0) << automatic.error;
        EXPECT_THAT(automatic.error,
                    testing::AllOf(HasSubstr("warning: Odd GPU cannot be used"), HasSubstr(cause)));
        const Folder::Outcome named = with(kind, true, render + " --device odd");
        EXPECT_EQ(named.status, 3);
        EXPECT_THAT(named.error, HasSubstr(cause));
        EXPECT_THAT(with(kind, true, "doctor").out, testing::Not(HasSubstr("crashed")));
    }
}

TEST_F(Drivers, ASoftwareGpuIsNotPreferred) {
    const Folder::Outcome outcome = with("software", true, render);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_THAT(outcome.error, testing::Not(HasSubstr("llvmpipe")));
    EXPECT_THAT(with("software", true, "doctor").out, HasSubstr("256 bits) (CPU)"));
}

TEST_F(Drivers, AnIdleRusticlNamesItsVariable) {
    const Folder::Outcome outcome = with("idle", false, render);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.error, HasSubstr("RUSTICL_ENABLE"));
    EXPECT_THAT(with("old", false, render).error, testing::Not(HasSubstr("RUSTICL_ENABLE")));
}

}  // namespace
}  // namespace baton::test
