#include "device/local.hpp"
#include "device/machine.hpp"
#include "iree/device_list.hpp"
#include "iree/flags/amd_flags.hpp"
#include "support.hpp"

namespace paceline {
namespace {

// As runtime/src/iree/hal/drivers/amdgpu/driver.c words it. No wheel has that driver.
constexpr std::string_view k_amdgpu_dump = R"(# --device=amdgpu://
#   ROCR_VISIBLE_DEVICES: 2 Visible GPU Agents (Nodes 2, 3)
# --device=amdgpu://GPU-0e12
#   AMD Instinct MI300X (Node 2)
# --device=amdgpu://GPU-89e8
#   AMD Radeon PRO W7900 (Node 3)
)";

std::string amdgpu_name(std::string_view uri) {
  return device_meant_by(uri, parse_device_dump(k_amdgpu_dump)).value_or(ListedDevice{.name = "none"}).name;
}

TEST(DeviceList, AmdgpuCountsOnlyRealGpusAndDropsTheirNodes) {
  EXPECT_EQ(amdgpu_name("amdgpu://0"), "AMD Instinct MI300X");
  EXPECT_EQ(amdgpu_name("amdgpu://1"), "AMD Radeon PRO W7900");
  EXPECT_EQ(amdgpu_name("amdgpu://GPU-89e8"), "AMD Radeon PRO W7900");
  EXPECT_EQ(amdgpu_name("amdgpu"), "AMD Instinct MI300X + AMD Radeon PRO W7900");
  EXPECT_EQ(amdgpu_name("amdgpu://1,amdgpu://GPU-89e8"), "AMD Radeon PRO W7900");
  EXPECT_EQ(amdgpu_name("amdgpu://0,2"), "none");
}

TEST(AmdFlags, OnlyANameThatTheCompilerLacksIsRespelt) {
  constexpr std::string_view k_help =
    "  --iree-rocm-target-features=<string>\n  --iree-hip-target=<string>\n";
  const auto spelt = [&](const char* text) { return spelt_as_in(k_help, Flag(text)).text(); };
  EXPECT_EQ(spelt("--iree-rocm-target=iree-rocm-"), "--iree-hip-target=iree-rocm-");
  EXPECT_EQ(spelt("--iree-hip-target-features=+a"), "--iree-rocm-target-features=+a");
  EXPECT_EQ(spelt("--iree-hip-target=gfx942"), "--iree-hip-target=gfx942");
  EXPECT_EQ(spelt("--iree-hip-typo"), "--iree-hip-typo");
}

// A host whose /proc and /sys are files in `folder`.
DeviceIdentity machine_with_files(const TempFolder& folder, std::string_view kernel_module) {
  const Strings redirect{"sh", "-c",
                         R"sh(exec sh -c "$(echo "$3" | sed "s,/proc/,$0/,; s,/sys/,$0/,")" sh "$5")sh",
                         folder.path().string()};
  return must(describe_machine(*open_local_device({.wrapper = redirect}, {}), kernel_module));
}

TEST(DescribeMachine, TellsArmServersApartAndTakesTheModuleOfTheDevicesDriver) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd40\n"));
  for (const char* module : {"nvidia", "amdgpu"}) {
    must(make_folder(folder / "module" / module));
    must(write_file(folder / "module" / module / "version", module));
  }
  EXPECT_TRUE(machine_with_files(folder, "").cpu.ends_with(" part 0xd40"));
  EXPECT_EQ(machine_with_files(folder, "").driver_version, "");
  EXPECT_EQ(machine_with_files(folder, "amdgpu").driver_version, "amdgpu");
}

} // namespace
} // namespace paceline
