#include "services/ingest/sources/sources.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/ingest/directory/directory.h"
#include "services/ingest/prometheus/gpu_telemetry.h"
#include "services/ingest/prometheus/storage_io.h"
#include "services/ingest/storage/capacity.h"

namespace daybook::ingest {
namespace {

void AddCapacity(const Config& config, Reporter& reporter, v1::Readings& readings) {
  CapacityReading reading = ReadCapacity(config.sources.storage, config.cluster.filesystems,
                                         [&] { return reporter.Cancelled(); });
  for (const absl::Status& fault : reading.faults) {
    reporter.Warn(absl::StrCat("storage: ", fault.message()));
  }
  const bool some = reading.capacity.filesystems_size() > 0;
  readings.set_storage(StateOf(some, reading.faults.empty()));
  if (some) *readings.mutable_storage_capacity() = std::move(reading.capacity);
}

void AddDirectory(const DirectoryConfig& config, Reporter& reporter, v1::Readings& readings) {
  const DirectoryReading reading = ReadDirectory(config);
  if (!reading.fault.ok()) reporter.Warn(absl::StrCat("directory: ", reading.fault.message()));
  readings.set_directory(StateOf(reading.counts.has_value(), reading.fault.ok()));
  if (reading.counts) *readings.mutable_directory_counts() = *reading.counts;
}

void AddDays(const SourcesConfig& config, const Days& days, Reporter& reporter,
             v1::Readings& readings) {
  const auto cancelled = [&] { return reporter.Cancelled(); };
  ReadingsByDate by_date;
  if (ReadsStorageIo(config.prometheus)) {
    Prometheus prometheus(config.prometheus, cancelled);
    readings.set_storage_io(ReadStorageIo(prometheus, days, by_date, reporter));
  }
  if (config.dcgm.enabled) {
    Prometheus prometheus(config.prometheus, cancelled);
    readings.set_dcgm(ReadGpuTelemetry(prometheus, config.dcgm, days, by_date, reporter));
  }
  for (auto& [date, day] : by_date) {
    day.set_date(DayNumber(date));
    *readings.add_days() = std::move(day);
  }
}

}  // namespace

v1::Readings ReadOtherSources(const Config& config, const v1::Window& window, Instant now,
                              Reporter& reporter) {
  v1::Readings readings;
  readings.set_storage(v1::SOURCE_STATE_DISABLED);
  readings.set_storage_io(v1::SOURCE_STATE_DISABLED);
  readings.set_dcgm(v1::SOURCE_STATE_DISABLED);
  readings.set_directory(v1::SOURCE_STATE_DISABLED);
  if (config.sources.storage.enabled) AddCapacity(config, reporter, readings);
  if (config.sources.directory.enabled) AddDirectory(config.sources.directory, reporter, readings);
  const Date until = std::min(DateOfNumber(window.until()), config.calendar.DateOf(now));
  AddDays(config.sources, {config.calendar, DateOfNumber(window.since()), until}, reporter,
          readings);
  return readings;
}

}  // namespace daybook::ingest
