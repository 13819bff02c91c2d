#include "common/json/writer.h"
#include "workload/report/findings.h"

namespace daybook::workload {
namespace {

constexpr int kWorkloadJsonVersion = 1;
constexpr int kDecimals = 4;

std::optional<double> Divided(std::optional<double> value, double by) {
  if (!value || by == 0) return std::nullopt;
  return *value / by;
}

class StudyWriter {
 public:
  explicit StudyWriter(const WorkloadFindings& findings)
      : findings_(findings), study_(findings.study) {}

  std::string Write() && {
    json_.BeginObject().Key("format_version").Integer(kWorkloadJsonVersion);
    Log();
    json_.Key("size_unit").String(SizeUnitName(study_.unit));
    json_.Key("people").Integer(study_.people);
    Time("first_submit", study_.first_submit);
    Time("last_submit", study_.last_submit);
    WriteUsage(study_.total);
    Waits(study_.wait);
    Slowdown();
    json_.Key("jobs_without_size").Integer(study_.jobs_without_size);
    json_.Key("jobs_below_bins").Integer(study_.jobs_below_bins);
    Bins();
    Queues();
    Outcomes();
    Checks();
    SparseEnds();
    Sizes();
    Requests();
    Arrivals();
    Load();
    json_.EndObject();
    return std::move(json_).Finish();
  }

 private:
  void Figure(absl::string_view key, std::optional<double> value) {
    json_.Key(key).Number(value, kDecimals);
  }
  void Hours(absl::string_view key, std::optional<double> seconds) {
    Figure(key, Divided(seconds, kSecondsPerHour));
  }
  void Time(absl::string_view key, std::optional<Instant> instant) {
    json_.Key(key);
    if (instant && study_.has_dates) {
      json_.String(study_.calendar.Format(*instant));
    } else {
      json_.Integer(instant);
    }
  }
  void TextOrNull(absl::string_view key, absl::string_view text) {
    json_.Key(key);
    text.empty() ? json_.Null() : json_.String(text);
  }

  void Log() {
    const LogSummary& log = findings_.log;
    json_.Key("log").BeginObject().Key("file").String(findings_.file_name);
    json_.Key("format").String(LogFormatName(log.format));
    TextOrNull("columns", log.columns);
    TextOrNull("timezone", study_.has_dates ? study_.calendar.name() : "");
    json_.Key("records_read").Integer(log.records).Key("bad_rows").Integer(log.bad_rows);
    json_.Key("other_records").Integer(log.records - log.bad_rows - log.rows);
    json_.Key("repeated_rows").Integer(study_.repeated_rows);
    json_.Key("requeue_rows").Integer(study_.continuing_rows);
    json_.Key("jobs_found").Integer(study_.jobs_found).Key("dropped").BeginObject();
    for (const FilterCount& filter : study_.filters) {
      json_.Key(filter.name).Integer(filter.dropped);
    }
    json_.EndObject().EndObject();
  }

  void WriteUsage(const JobSums& usage) {
    json_.Key("jobs").Integer(usage.jobs).Key("jobs_that_ran").Integer(usage.ran);
    json_.Key("jobs_with_request").Integer(usage.with_request);
    Figure("requested_hours", usage.RequestedHours());
    Figure("used_hours", usage.UsedHours());
    Figure("used_size_hours", usage.UsedSizeHours());
    Figure("mean_requested_hours", usage.MeanRequestedHours());
    Figure("request_used_share", usage.RequestUsedShare());
    Figure("mean_job_request_used_share", usage.MeanJobUsedShare());
    Figure("mean_bounded_slowdown", usage.MeanSlowdown());
    Figure("energy_kwh", usage.EnergyKwh());
    json_.Key("jobs_with_energy").Integer(usage.with_energy);
    Figure("cpu_efficiency", usage.cpu.Share());
    json_.Key("jobs_with_cpu_time").Integer(usage.cpu.jobs);
    Figure("memory_efficiency", usage.memory.Share());
    json_.Key("jobs_with_memory_use").Integer(usage.memory.jobs);
  }

  void Percentiles(const Spread& spread, double unit) {
    json_.BeginObject().Key("samples").Integer(spread.samples);
    Figure("p50", Divided(spread.p50, unit));
    Figure("p90", Divided(spread.p90, unit));
    Figure("p99", Divided(spread.p99, unit));
    Figure("max", Divided(spread.max, unit));
    json_.EndObject();
  }

  void Waits(const Spread& wait) {
    Hours("mean_wait_hours", wait.mean);
    json_.Key("wait_hours");
    Percentiles(wait, kSecondsPerHour);
  }

  void Slowdown() {
    json_.Key("bounded_slowdown");
    Percentiles(study_.slowdown, 1);
  }

  void Bins() {
    json_.Key("bins").BeginArray();
    for (const SizeBin& bin : study_.bins) {
      json_.BeginObject().Key("from").Integer(bin.from).Key("to").Integer(bin.to);
      WriteUsage(bin.usage);
      Waits(bin.wait);
      Hours("limit_hours", bin.limit_seconds);
      json_.Key("jobs_over_limit").Integer(bin.jobs_over_limit);
      json_.EndObject();
    }
    json_.EndArray();
  }

  void Queues() {
    json_.Key("queues").BeginArray();
    for (const QueueFigures& queue : study_.queues) {
      json_.BeginObject();
      TextOrNull("name", queue.name);
      json_.Key("jobs").Integer(queue.jobs);
      Waits(queue.wait);
      json_.EndObject();
    }
    json_.EndArray();
  }

  void Outcomes() {
    json_.Key("outcomes").BeginObject();
    for (size_t state = 0; state < study_.outcomes.size(); ++state) {
      if (study_.outcomes[state] > 0)
        json_.Key(kJobStateNames[state]).Integer(study_.outcomes[state]);
    }
    json_.EndObject();
  }

  void Checks() {
    json_.Key("checks").BeginObject();
    for (const LogCheck& check : study_.checks) {
      json_.Key(check.key);
      if (check.checked == 0) {
        json_.Null();
        continue;
      }
      json_.BeginObject().Key("checked").Integer(check.checked).Key("jobs").Integer(check.found);
      json_.Key("completed").Integer(check.completed).EndObject();
    }
    json_.EndObject();
  }

  void SparseEnds() {
    json_.Key("sparse_ends");
    if (!study_.sparse_ends) {
      json_.Null();
      return;
    }
    json_.BeginObject();
    Time("steady_from", study_.sparse_ends->steady_from);
    Time("steady_until", study_.sparse_ends->steady_until);
    json_.Key("jobs_before").Integer(study_.sparse_ends->jobs_before);
    json_.Key("jobs_after").Integer(study_.sparse_ends->jobs_after).EndObject();
  }

  void Sizes() {
    const auto sized = static_cast<double>(study_.total.jobs - study_.jobs_without_size);
    JobSums so_far;
    json_.Key("sizes").BeginArray();
    for (const SizeFigures& size : study_.sizes) {
      so_far.Merge(size.usage);
      json_.BeginObject().Key("size").Integer(size.size).Key("jobs").Integer(size.usage.jobs);
      Figure("mean_requested_hours", size.usage.MeanRequestedHours());
      Figure("cumulative_share", Divided(so_far.jobs, sized));
      Figure("cumulative_requested_hours", so_far.RequestedHours());
      Figure("cumulative_used_hours", so_far.UsedHours());
      json_.EndObject();
    }
    json_.EndArray();
  }

  void Requests() {
    int64_t so_far = 0;
    json_.Key("requests").BeginArray();
    for (const RequestCount& request : study_.requests) {
      so_far += request.jobs;
      json_.BeginObject().Key("seconds").Integer(request.seconds).Key("jobs").Integer(request.jobs);
      Figure("cumulative_share", Divided(so_far, study_.total.with_request));
      json_.EndObject();
    }
    json_.EndArray();
  }

  void Arrivals() {
    json_.Key("arrivals");
    if (!study_.arrivals) {
      json_.Null();
      return;
    }
    const ArrivalSums sums = SumArrivals(*study_.arrivals);
    const auto counts = [this](absl::Span<const int64_t> values) {
      json_.BeginArray();
      for (const int64_t value : values) json_.Integer(value);
      json_.EndArray();
    };
    json_.BeginObject().Key("by_hour");
    counts(sums.by_hour);
    json_.Key("by_weekday");
    counts(sums.by_weekday);
    json_.Key("by_weekday_and_hour").BeginArray();
    for (const auto& day : *study_.arrivals) counts(day);
    json_.EndArray().EndObject();
  }

  void Load() {
    const bool sized = study_.jobs_without_size < study_.total.jobs;
    json_.Key("load").BeginObject();
    TextOrNull("step", study_.load.step);
    json_.Key("steps").BeginArray();
    for (const LoadStep& step : study_.load.steps) {
      json_.BeginObject();
      Time("start", step.start);
      json_.Key("submitted").Integer(step.submitted);
      Figure("allocated", sized ? std::optional(step.in_use) : std::nullopt);
      Figure("waiting_jobs", step.waiting_jobs);
      json_.EndObject();
    }
    json_.EndArray().EndObject();
  }

  const WorkloadFindings& findings_;
  const Study& study_;
  JsonWriter json_;
};

}  // namespace

std::string WorkloadJson(const WorkloadFindings& findings) { return StudyWriter(findings).Write(); }

}  // namespace daybook::workload
