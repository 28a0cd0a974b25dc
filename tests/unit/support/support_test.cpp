#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/cgroup.h"
#include "support/check.h"
#include "support/log.h"
#include "support/options.h"

namespace winnow {
namespace {

Option<bool> flag{"TestFlag", false, ""};
Option<int64_t> number{"TestNumber", 1, ""};
Option<size_t> size{"TestSize", 0, ""};
Option<double> ratio{"TestRatio", 0.5, ""};
Option<std::string> path{"TestPath", "", ""};

LogChannel gc_log{"gc"};
LogChannel phase_log{"gc,phases"};

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST(Options, EachTypeParses) {
  for (const char* setting : {"+TestFlag", "TestNumber=-7", "TestSize=3G", "TestRatio=2.5", "TestPath=a=é b"}) {
    EXPECT_EQ(set_option(setting), "");
  }
  EXPECT_TRUE(*flag && flag.is_given());
  EXPECT_EQ(*number, -7);
  EXPECT_EQ(*size, size_t{3} << 30);
  EXPECT_EQ(*ratio, 2.5);
  EXPECT_EQ(*path, "a=é b");
}

TEST(Options, AMistakeIsNamedAndChangesNothing) {
  const size_t before = *size;
  for (const char* setting : {"TestFlag", "+TestFlag=1", "+TestSize", "TestSize", "TestSize=", "TestSize=-1",
                              "TestSize=k", "TestSize=1x", "TestSize=16777216t", "TestNumber=1.5", "TestRatio=nan"}) {
    EXPECT_CONTAINS(set_option(setting), setting);
  }
  EXPECT_EQ(*size, before);
  EXPECT_EQ(set_option("testsiz=1"), "Unrecognized VM option 'testsiz'. Did you mean 'TestSize'?");
  EXPECT_CONTAINS(set_option(""), "Unrecognized");
}

TEST(OptionsDeathTest, RejectionEndsTheRunWithStatusOne) {
  EXPECT_EXIT(number.reject("too odd"), testing::ExitedWithCode(1), "-XX:TestNumber=.*: too odd");
}

TEST(CheckDeathTest, AFailureRunsTheReporter) {
  set_crash_reporter([] { fmt::print(stderr, "report"); });
  EXPECT_DEATH(WINNOW_CHECK(getpid() == 0), "getpid\\(\\) == 0\nreport");
}

class Files : public testing::Test {
 protected:
  Files() { std::filesystem::create_directories(folder); }
  ~Files() override { std::filesystem::remove_all(folder); }

  void write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories(std::filesystem::path(folder + name).parent_path());
    std::ofstream(folder + name) << text;
  }
  std::string read(const std::string& name) const {
    std::string text;
    std::getline(std::ifstream(folder + name), text, '\0');
    return text;
  }

  const std::string folder = fmt::format("{}winnow é {}/", testing::TempDir(), getpid());
};

TEST_F(Files, LogLinesGoWhereTheirTagsWereSent) {
  EXPECT_EQ(configure_log("gc:file=" + folder + "one"), "");
  EXPECT_FALSE(phase_log.enabled());
  EXPECT_EQ(configure_log("gc*,gc=off:\"" + folder + "a:b\":tags"), "");
  gc_log.write("first");
  phase_log.write("second");
  const std::string line = read("one");
  EXPECT_EQ(line.front(), '[');
  EXPECT_EQ(line.substr(line.find('.') + 4), "s][info][gc] first\n");
  EXPECT_EQ(read("a:b"), "[gc,phases] second\n");
  EXPECT_EQ(configure_log("disable"), "");
  EXPECT_FALSE(gc_log.enabled());
}

TEST_F(Files, ABadLogSettingIsNamed) {
  EXPECT_CONTAINS(configure_log("gc+phase"), "Did you mean 'gc+phases'?");
  EXPECT_CONTAINS(configure_log("gc=loud"), "unknown level 'loud'");
  EXPECT_CONTAINS(configure_log("gc::colour"), "unknown decorator 'colour'");
  EXPECT_CONTAINS(configure_log("gc:file=" + folder + "missing/log"), "No such file or directory");
}

TEST_F(Files, TheTightestCgroupOfVersion2Counts) {
  write("self", "0::/job/step\n");
  write("job/memory.max", "1000\n");
  write("job/cpu.max", "max 100000\n");
  write("job/step/memory.max", "max\n");
  write("job/step/cpu.max", "250000 100000\n");
  const CgroupLimits limits = read_cgroup_limits(folder + "self", folder);
  EXPECT_EQ(limits.memory, 1000U);
  EXPECT_EQ(limits.processors, 3U);
}

TEST_F(Files, ACgroupOfVersion1MayBeMountedAtItsOwnRoot) {
  write("self", "4:cpu,cpuacct:/outside\n3:memory:/outside\n");
  write("memory/memory.limit_in_bytes", "2000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  const CgroupLimits limits = read_cgroup_limits(folder + "self", folder);
  EXPECT_EQ(limits.memory, 2000U);
  EXPECT_EQ(limits.processors, SIZE_MAX);
}

}  // namespace
}  // namespace winnow
