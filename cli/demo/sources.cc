#include "cli/demo/sources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "daybook/v1/readings.pb.h"

namespace daybook::cli::demo {
namespace {

constexpr double kTebibyte = 1099511627776.0;
constexpr double kIdleWatts = 55;

// Seconds of cards, cores or MiB.
struct ResourceLoad {
  int64_t installed = 0;
  int64_t down = 0;
  int64_t allocated = 0;
};

struct DayLoad {
  ByResource<ResourceLoad> of{};
  // What the allocated cards would draw beyond idling, were they always busy.
  double busy_joules = 0;
};
using Loads = std::map<Date, DayLoad>;

template <typename Add>
void SplitOverDays(const Scenario& scenario, Instant from, Instant to, Loads& loads, Add add) {
  for (Date date = scenario.calendar.DateOf(from); from < to && date < scenario.today; ++date) {
    const Instant end = std::min(to, scenario.calendar.Start(date + 1));
    add(loads[date], end - from);
    from = end;
  }
}

Loads LoadsOf(const Scenario& scenario, const std::vector<DemoJob>& jobs) {
  Loads loads;
  for (Date date = scenario.first; date < scenario.today; ++date) {
    for (const Resource resource : kResources) {
      loads[date].of[resource].installed =
          scenario.Installed(resource, date) * scenario.calendar.Length(date);
    }
  }
  for (const Outage& outage : scenario.outages) {
    SplitOverDays(scenario, outage.from, outage.to, loads, [&](DayLoad& load, int64_t seconds) {
      for (const Resource resource : kResources) {
        load.of[resource].down += seconds * outage.nodes * kPools[outage.pool].node[resource];
      }
    });
  }
  for (const DemoJob& job : jobs) {
    if (job.start == kNoTime) continue;
    const Instant end = job.end == kNoTime ? scenario.now : job.end;
    SplitOverDays(scenario, job.start, end, loads, [&](DayLoad& load, int64_t seconds) {
      for (const Resource resource : kResources) {
        load.of[resource].allocated += job.holds[resource] * seconds;
      }
      load.busy_joules += (kPools[job.pool].busy_watts - kIdleWatts) *
                          static_cast<double>(job.holds[Resource::kGpu] * seconds);
    });
  }
  return loads;
}

std::string SacctText(const Scenario& scenario, const std::vector<DemoJob>& jobs) {
  std::string text =
      "JobIDRaw|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ElapsedRaw|"
      "TimelimitRaw|AllocTRES|ReqTRES|NNodes|NCPUS|TotalCPU\n";
  const auto time = [](Instant at) { return at == kNoTime ? "Unknown" : absl::StrCat(at); };
  int id = 100'000;
  for (const DemoJob& job : jobs) {
    const NodePool& pool = kPools[job.pool];
    const int64_t cpus = job.holds[Resource::kCpu];
    const int64_t nodes = std::max<int64_t>(1, job.slots / pool.slots_per_node());
    std::string tres = absl::StrCat("cpu=", cpus, ",");
    if (pool.model) {
      absl::StrAppend(&tres, "gres/gpu:", pool.model, "=", job.slots, ",gres/gpu=", job.slots, ",");
    }
    absl::StrAppend(&tres, "mem=", job.holds[Resource::kMemory], "M,node=", nodes);
    const bool ran = job.start != kNoTime;
    const int64_t elapsed = ran ? (job.end == kNoTime ? scenario.now : job.end) - job.start : 0;
    // Slurm learns a job's CPU time when it ends.
    const int64_t used =
        job.end == kNoTime ? 0 : std::llround(job.efficiency * static_cast<double>(cpus * elapsed));
    absl::StrAppendFormat(
        &text, "%d|u%03d|%s|%s|%s|%s|%d|%d|%s|%s|%d|%d|%s|%s|%d|%d|%d-%02d:%02d:%02d\n", ++id,
        job.person, job.lab->account, pool.partition, job.interactive ? "interactive" : "normal",
        kJobStateNames[static_cast<size_t>(job.state)], job.submit, job.submit, time(job.start),
        time(job.end), elapsed, job.limit_minutes, ran ? tres : "", tres, nodes, cpus,
        used / kSecondsPerDay, used / kSecondsPerHour % 24, used / 60 % 60, used % 60);
  }
  return text;
}

std::string SreportText(const Loads& loads) {
  std::string text;
  for (const auto& [date, day] : loads) {
    for (const Resource resource : kResources) {
      const ResourceLoad& load = day.of[resource];
      absl::StrAppendFormat(&text, "%s|juniper|%s|%d|%d|0|%d|0|%d\n", FormatDate(date),
                            kResourceTerms[resource].tres, load.allocated, load.down,
                            load.installed - load.down - load.allocated, load.installed);
    }
  }
  return text;
}

std::string SinfoText() {
  std::string text;
  for (const NodePool& pool : kPools) {
    const std::string gres =
        pool.model ? absl::StrCat("gpu:", pool.model, ":", pool.node[Resource::kGpu]) : "(null)";
    for (int node = 1; node <= pool.nodes; ++node) {
      absl::StrAppendFormat(&text, "%s-%d|%s|mixed|%d|%d\n",
                            pool.model ? pool.model : pool.partition, node, gres,
                            pool.node[Resource::kCpu], pool.node[Resource::kMemory]);
    }
  }
  return text;
}

// `age` runs from 0 to 1 over the scenario.
v1::StorageCapacity CapacityAt(Date date, double age, bool expanded) {
  v1::StorageCapacity capacity;
  const auto add = [&](const char* name, double used, double total) {
    v1::Filesystem& filesystem = *capacity.add_filesystems();
    filesystem.set_name(name);
    filesystem.set_used_bytes(std::llround(used * kTebibyte));
    filesystem.set_total_bytes(std::llround(total * kTebibyte));
    capacity.set_used_bytes(capacity.used_bytes() + filesystem.used_bytes());
    capacity.set_total_bytes(capacity.total_bytes() + filesystem.total_bytes());
  };
  add("projects", 480 + 390 * std::pow(age, 1.2), expanded ? 1280 : 840);
  // Scratch is purged on the first of each month.
  add("scratch", 110 + 40 * age + 1.6 * date.day(), 280);
  add("home", 19 + 9 * age, 48);
  return capacity;
}

v1::GpuTelemetry TelemetryOf(const DayLoad& day, int64_t day_seconds, double efficiency) {
  const ResourceLoad& load = day.of[Resource::kGpu];
  const auto up = static_cast<double>(load.installed - load.down);
  const double joules = kIdleWatts * up + (0.3 + 0.7 * efficiency) * day.busy_joules;
  v1::GpuTelemetry telemetry;
  telemetry.set_gpus(static_cast<int32_t>(load.installed / day_seconds));
  telemetry.set_coverage(up / static_cast<double>(load.installed));
  telemetry.set_sm_active(efficiency * static_cast<double>(load.allocated) / up);
  telemetry.set_sm_active_gpu_seconds(up);
  telemetry.set_memory_high_water_bytes(std::min(79.6e9, 44e9 + 50e9 * efficiency));
  telemetry.set_mean_power_watts(joules / up);
  telemetry.set_power_gpu_seconds(up);
  telemetry.set_energy_joules(joules);
  return telemetry;
}

v1::Readings ReadingsOf(const Scenario& scenario, const Loads& loads) {
  std::mt19937_64 random(11);
  std::lognormal_distribution<double> noise(0, 0.09);
  v1::Readings readings;
  readings.set_storage(v1::SOURCE_STATE_OK);
  readings.set_storage_io(v1::SOURCE_STATE_OK);
  readings.set_dcgm(v1::SOURCE_STATE_OK);
  readings.set_directory(v1::SOURCE_STATE_OK);
  readings.mutable_directory_counts()->set_accounts(412);
  readings.mutable_directory_counts()->set_groups(64);
  for (const auto& [date, load] : loads) {
    const double age =
        static_cast<double>(date - scenario.first) / static_cast<double>(loads.size());
    v1::DayReadings& day = *readings.add_days();
    day.set_date(DayNumber(date));
    *day.mutable_storage_capacity() = CapacityAt(date, age, date >= scenario.expansion);
    *readings.mutable_storage_capacity() = day.storage_capacity();
    const auto allocated = static_cast<double>(load.of[Resource::kCpu].allocated);
    day.mutable_read()->set_bytes(std::llround(allocated * 4e5 * noise(random) * noise(random)));
    day.mutable_written()->set_bytes(std::llround(allocated * 1e5 * noise(random) * noise(random)));
    day.mutable_read()->set_coverage(1);
    day.mutable_written()->set_coverage(1);
    if (load.of[Resource::kGpu].down == load.of[Resource::kGpu].installed) continue;
    *day.mutable_gpu_telemetry() =
        TelemetryOf(load, scenario.calendar.Length(date), (0.55 + 0.08 * age) * noise(random));
  }
  return readings;
}

}  // namespace

DemoSources DescribeCluster(const Scenario& scenario, const std::vector<DemoJob>& jobs) {
  const Loads loads = LoadsOf(scenario, jobs);
  return {SacctText(scenario, jobs), SreportText(loads), SinfoText(),
          ReadingsOf(scenario, loads).SerializeAsString()};
}

}  // namespace daybook::cli::demo
