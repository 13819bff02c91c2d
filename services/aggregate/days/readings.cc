#include "services/aggregate/days/readings.h"

namespace daybook::aggregate {
namespace {

// Coverage is a share of the cards that reported, so a few well-covered cards are not more data.
double CardDays(const v1::GpuTelemetry& telemetry) {
  return telemetry.gpus() * telemetry.coverage();
}

void MergeTelemetry(const v1::GpuTelemetry& fresh, v1::GpuTelemetry& kept) {
  const v1::GpuTelemetry other = CardDays(fresh) >= CardDays(kept) ? kept : fresh;
  if (CardDays(fresh) >= CardDays(kept)) kept = fresh;
  // Each figure has its own query, which can fail alone.
  if (other.has_sm_active() &&
      (!kept.has_sm_active() || other.sm_active_gpu_seconds() > kept.sm_active_gpu_seconds())) {
    kept.set_sm_active(other.sm_active());
    kept.set_sm_active_gpu_seconds(other.sm_active_gpu_seconds());
  }
  if (other.has_mean_power_watts() &&
      (!kept.has_mean_power_watts() || other.power_gpu_seconds() > kept.power_gpu_seconds())) {
    kept.set_mean_power_watts(other.mean_power_watts());
    kept.set_power_gpu_seconds(other.power_gpu_seconds());
  }
  if (other.has_memory_high_water_bytes() && !kept.has_memory_high_water_bytes()) {
    kept.set_memory_high_water_bytes(other.memory_high_water_bytes());
  }
  if (other.has_energy_joules() && !kept.has_energy_joules()) {
    kept.set_energy_joules(other.energy_joules());
  }
}

}  // namespace

void MergeReadings(const v1::DayReadings& fresh, v1::DayReadings& kept) {
  kept.set_date(fresh.date());
  if (fresh.has_read() && fresh.read().coverage() >= kept.read().coverage()) {
    *kept.mutable_read() = fresh.read();
  }
  if (fresh.has_written() && fresh.written().coverage() >= kept.written().coverage()) {
    *kept.mutable_written() = fresh.written();
  }
  if (fresh.has_gpu_telemetry()) {
    MergeTelemetry(fresh.gpu_telemetry(), *kept.mutable_gpu_telemetry());
  }
  const v1::StorageCapacity& capacity = fresh.storage_capacity();
  if (fresh.has_storage_capacity() &&
      (capacity.has_total_bytes() || !kept.storage_capacity().has_total_bytes())) {
    *kept.mutable_storage_capacity() = capacity;
  }
}

}  // namespace daybook::aggregate
