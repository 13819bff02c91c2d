#include "workload/study/study.h"

namespace daybook::workload {
namespace {

std::optional<double> Quotient(double sum, int64_t count) {
  if (count == 0) return std::nullopt;
  return sum / static_cast<double>(count);
}

}  // namespace

absl::string_view SizeUnitName(SizeUnit unit) {
  if (unit == SizeUnit::kNodes) return "nodes";
  return unit == SizeUnit::kProcessors ? "processors" : "gpus";
}

void JobSums::Merge(const JobSums& other) {
  jobs += other.jobs;
  ran += other.ran;
  with_request += other.with_request;
  with_size += other.with_size;
  with_use += other.with_use;
  requested_seconds += other.requested_seconds;
  used_seconds += other.used_seconds;
  used_size_seconds += other.used_size_seconds;
  compared += other.compared;
  compared_requested_seconds += other.compared_requested_seconds;
  compared_used_seconds += other.compared_used_seconds;
  used_share_sum += other.used_share_sum;
  with_slowdown += other.with_slowdown;
  slowdown_sum += other.slowdown_sum;
  with_energy += other.with_energy;
  energy_joules += other.energy_joules;
  cpu.Merge(other.cpu);
  memory.Merge(other.memory);
}

void JobSums::Efficiency::Merge(const Efficiency& other) {
  jobs += other.jobs;
  used += other.used;
  held += other.held;
}

std::optional<double> JobSums::Efficiency::Share() const {
  return held > 0 ? std::optional(used / held) : std::nullopt;
}

std::optional<double> JobSums::RequestedHours() const {
  if (jobs > 0 && with_request == 0) return std::nullopt;
  return Quotient(requested_seconds, kSecondsPerHour);
}

std::optional<double> JobSums::UsedHours() const {
  if (ran > 0 && with_use == 0) return std::nullopt;
  return Quotient(used_seconds, kSecondsPerHour);
}

std::optional<double> JobSums::UsedSizeHours() const {
  if (!UsedHours() || (used_seconds > 0 && with_size == 0)) return std::nullopt;
  return Quotient(used_size_seconds, kSecondsPerHour);
}

std::optional<double> JobSums::MeanRequestedHours() const {
  return Quotient(requested_seconds, with_request * kSecondsPerHour);
}

std::optional<double> JobSums::RequestUsedShare() const {
  return Quotient(compared_used_seconds, compared_requested_seconds);
}

std::optional<double> JobSums::MeanJobUsedShare() const {
  return Quotient(used_share_sum, compared);
}

std::optional<double> JobSums::MeanSlowdown() const {
  return Quotient(slowdown_sum, with_slowdown);
}

std::optional<double> JobSums::EnergyKwh() const {
  return Quotient(energy_joules, with_energy > 0 ? 1000 * kSecondsPerHour : 0);
}

}  // namespace daybook::workload
