#include "format/schema/figures.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "joblog/job/job.h"

namespace daybook {

const v1::ResourceFigures& ResourceOf(const v1::Figures& figures, Resource resource) {
  const int index = static_cast<int>(resource);
  return index < figures.resources_size() ? figures.resources(index)
                                          : v1::ResourceFigures::default_instance();
}

v1::ResourceFigures& MutableResource(v1::Figures& figures, Resource resource) {
  const int index = static_cast<int>(resource);
  for (int next = figures.resources_size(); next <= index; ++next) {
    figures.add_resources()->set_resource(static_cast<v1::Resource>(next));
  }
  return *figures.mutable_resources(index);
}

void SetTotalHours(v1::Figures& figures) {
  figures.mutable_total()->set_gpu_seconds(ResourceOf(figures, Resource::kGpu).allocated());
  figures.mutable_total()->set_cpu_seconds(ResourceOf(figures, Resource::kCpu).allocated());
}

void AddCount(absl::string_view name, int64_t count, Counts& counts) {
  if (count == 0) return;
  for (v1::NamedCount& entry : counts) {
    if (entry.name() == name) return entry.set_count(entry.count() + count);
  }
  v1::NamedCount& entry = *counts.Add();
  entry.set_name(std::string(name));
  entry.set_count(count);
}

// What is published is the double, rounded with ties to even. A long double holds a hundred times
// it exactly.
int64_t RoundedHours(int64_t seconds) {
  return std::llrint(static_cast<long double>(Hours(seconds)) * 100);
}

std::optional<double> Ratio(int64_t part, int64_t whole) {
  if (whole <= 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

Utilization UtilizationOf(const v1::ResourceFigures& resource) {
  const v1::Capacity& capacity = resource.capacity();
  return {Ratio(capacity.allocated(), capacity.available()),
          Ratio(capacity.allocated(), capacity.reported()),
          Ratio(capacity.available(), capacity.reported())};
}

std::optional<double> SuccessRate(const v1::Figures& figures) {
  int64_t completed = 0;
  int64_t ended = 0;
  for (const v1::NamedCount& entry : figures.states()) {
    const auto* found = std::ranges::find(kJobStateNames, entry.name());
    const auto state = static_cast<JobState>(found - kJobStateNames.begin());
    if (state == JobState::kCompleted) completed += entry.count();
    // A job whose state is missing or not understood may have succeeded as well as failed.
    if (IsFinal(state) && state != JobState::kOther) ended += entry.count();
  }
  return Ratio(completed, ended);
}

}  // namespace daybook
