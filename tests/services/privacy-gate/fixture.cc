#include "tests/services/privacy-gate/fixture.h"

#include <numeric>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "common/base/histogram.h"
#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "format/release/outbox.h"
#include "joblog/job/job.h"
#include "services/privacy-gate/collect/collect.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {
namespace {

constexpr char kClusterYaml[] = R"(
gpu_models: {a100: {display: A100, tflops_fp16_dense: 312}, h100: {display: H100}}
capacity_timeline: [{effective: 2024-01-01, gpus: {a100: 8}}]
)";

struct PersonRow {
  Usage usage;
  int64_t cpu_only_seconds = 0;
  bool ran = false;
  bool started = false;
};
using PersonRows = std::map<std::pair<std::string, uint64_t>, PersonRow>;

void AddToRow(const TestJob& job, uint64_t person, PersonRows& rows) {
  PersonRow& row = rows[{job.account, person}];
  row.usage += {job.gpu_seconds, job.cpu_seconds, job.jobs};
  if (job.gpu_seconds == 0) row.cpu_only_seconds += job.cpu_seconds;
  row.ran |= job.ran;
  row.started |= job.ran && job.jobs > 0;
}

Usage StoreRows(const PersonRows& rows, v1::PersonalUsage& usage) {
  Usage total;
  for (const auto& [key, row] : rows) {
    if (usage.accounts().empty() || *usage.accounts().rbegin() != key.first) {
      usage.add_accounts(key.first);
    }
    usage.add_account(usage.accounts_size() - 1);
    usage.add_person(key.second);
    usage.add_gpu_seconds(row.usage.gpu_seconds);
    usage.add_cpu_seconds(row.usage.cpu_seconds);
    usage.add_cpu_only_seconds(row.cpu_only_seconds);
    usage.add_jobs(row.usage.jobs);
    usage.add_ran(row.ran);
    usage.add_started(row.started);
    total += row.usage;
  }
  return total;
}

// `all` are the day's rows.
v1::LabelUsage& StoreLabel(const std::string& name, const PersonRows& rows, const PersonRows& all,
                           v1::LabelUsage& label) {
  label.set_name(name);
  v1::PersonalUsage usage;
  const Usage total = StoreRows(rows, usage);
  label.set_gpu_seconds(total.gpu_seconds);
  label.set_cpu_seconds(total.cpu_seconds);
  std::vector<int64_t> places;
  std::set<uint64_t> people;
  for (const auto& [key, row] : rows) {
    places.push_back(std::distance(all.begin(), all.find(key)));
    if (row.usage.gpu_seconds > 0) people.insert(key.second);
  }
  label.mutable_people()->Assign(people.begin(), people.end());
  const auto packed = [](const auto& column) {
    return PackedColumn::Of(column.size(), [&](size_t at) { return *(column.begin() + at); });
  };
  label.set_rows(packed(places));
  label.add_seconds_of_rows(packed(usage.gpu_seconds()));
  label.add_seconds_of_rows(packed(usage.cpu_seconds()));
  label.set_starts_of_rows(packed(usage.jobs()));
  return label;
}

// A job waits as long as it holds a GPU.
void AddWait(const TestJob& job, v1::Waits& waits) {
  waits.set_samples(waits.samples() + 1);
  waits.add_buckets(Histogram::BucketOf(job.gpu_seconds));
  waits.add_counts(1);
  waits.set_p50(std::max(waits.p50(), static_cast<double>(job.gpu_seconds)));
}

void AddToBin(int32_t from, const TestJob& job, uint64_t person,
              google::protobuf::RepeatedPtrField<v1::WorkloadBin>& bins) {
  v1::WorkloadBin& bin = *bins.Add();
  bin.set_from(from);
  bin.set_jobs(1);
  bin.set_used_seconds(job.gpu_seconds);
  bin.add_people(person);
}

void AddStart(const TestJob& job, uint64_t person, v1::Day& day) {
  AddToBin(job.gpu_bin, job, person, *day.mutable_workload_by_gpus());
  AddToBin(job.node_bin, job, person, *day.mutable_workload_by_nodes());
  AddToBin(1, job, person, *day.mutable_workload_by_cores());
  AddWait(job, *day.mutable_waits());
  const int64_t longest = std::max(day.records().longest_job_seconds(), job.gpu_seconds);
  day.mutable_records()->set_longest_job_seconds(longest);
}

// All usage falls in the day's first hour.
void SetUsage(const PersonRows& rows, v1::Day& day) {
  const Usage total = StoreRows(rows, *day.mutable_usage());
  day.set_gpu_seconds(total.gpu_seconds);
  day.set_cpu_seconds(total.cpu_seconds);
  const auto& cpu_only = day.usage().cpu_only_seconds();
  day.set_cpu_only_seconds(std::accumulate(cpu_only.begin(), cpu_only.end(), int64_t{0}));
  day.set_jobs(total.jobs);
  day.add_hourly_gpu_seconds(total.gpu_seconds);
  day.add_hourly_cpu_seconds(total.cpu_seconds);
  day.mutable_jobs_by_state()->Resize(kJobStateNames.size(), 0);
  day.set_jobs_by_state(static_cast<int>(JobState::kCompleted), total.jobs);
  day.mutable_jobs_by_size()->Resize(kJobSizeNames.size(), 0);
  day.set_jobs_by_size(static_cast<int>(JobSize::k1), total.jobs);
  day.set_labels_have_usage(true);
}

void KeepWhatFormat1Had(v1::Day& day) {
  for (auto* labels : {day.mutable_models(), day.mutable_partitions()}) {
    for (v1::LabelUsage& label : *labels) {
      v1::LabelUsage kept;
      kept.set_name(label.name());
      kept.set_gpu_seconds(label.gpu_seconds());
      *kept.mutable_people() = label.people();
      label = kept;
    }
  }
  day.mutable_usage()->clear_started();
  day.mutable_usage()->clear_cpu_only_seconds();
  day.clear_cpu_only_seconds();
  day.clear_hourly_cpu_seconds();
  day.clear_workload_by_cores();
  day.clear_labels_have_usage();
}

// Memory, where there is such a folder, spares each release its waits for the disk.
TemporaryFolder QuickFolder() {
  absl::StatusOr<TemporaryFolder> folder = TemporaryFolder::Make("/dev/shm");
  return folder.ok() ? *std::move(folder) : TemporaryFolder::Make().value();
}

}  // namespace

v1::Day& FakeAggregate::Set(Date date, const std::vector<TestJob>& jobs) {
  v1::Day day;
  day.set_date(DayNumber(date));
  day.set_secret_fingerprint(secret);
  PersonRows rows;
  PersonRows on_gpus;
  std::map<std::string, std::pair<PersonRows, Histogram>> partitions;
  for (const TestJob& job : jobs) {
    const uint64_t person = KeyedHash(absl::StrCat(secret), job.person);
    AddToRow(job, person, rows);
    if (!job.ran) continue;
    if (job.gpu_seconds > 0) AddToRow(job, person, on_gpus);
    AddToRow(job, person, partitions[job.partition].first);
    if (job.jobs == 0) continue;
    AddStart(job, person, day);
    partitions[job.partition].second.Add(job.gpu_seconds);
  }
  SetUsage(rows, day);
  if (!on_gpus.empty()) StoreLabel("a100", on_gpus, rows, *day.add_models()).clear_cpu_seconds();
  for (const auto& [name, partition] : partitions) {
    StoreLabel(name, partition.first, rows, *day.add_partitions())
        .set_wait_counts(partition.second.Packed());
  }
  if (format1) KeepWhatFormat1Had(day);
  retracted_.erase(date);
  return (days_[date] = {++revision_, std::move(day)}).second;
}

void FakeAggregate::Set(absl::string_view lines) {
  std::map<Date, std::vector<TestJob>> days;
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipWhitespace())) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    std::vector<TestJob>& jobs = days[On(words[0])];
    const std::pair<std::string, std::string> place = absl::StrSplit(words[1], '@');
    for (size_t word = 2; word < words.size(); ++word) {
      const std::pair<std::string, std::string> job = absl::StrSplit(words[word], ':');
      const int64_t seconds = std::stoi(job.second) * kSecondsPerHour;
      jobs.push_back({place.first, job.first, seconds, seconds, true,
                      place.second.empty() ? "gpu" : place.second});
    }
  }
  for (const auto& [date, jobs] : days) Set(date, jobs);
}

void FakeAggregate::Retract(Date date) {
  days_.erase(date);
  retracted_.insert(date);
}

void FakeAggregate::LoseState() {
  ++state_;
  revision_ = 0;
  days_.clear();
}

absl::StatusOr<v1::Snapshot> FakeAggregate::Update(const v1::UpdateRequest& request,
                                                   TakeRecord take, Reporter&) {
  v1::Snapshot night = snapshot;
  night.set_state_id(absl::StrCat("state ", state_));
  night.set_revision(revision_);
  const int64_t known = request.state_id() == night.state_id() ? request.revision() : 0;
  for (const auto& [date, entry] : days_) {
    if (entry.first > known) RETURN_IF_ERROR(take(entry.second.SerializeAsString()));
  }
  for (const Date date : retracted_) night.add_retracted(DayNumber(date));
  RETURN_IF_ERROR(fault);
  return night;
}

absl::StatusOr<v1::RestartResponse> FakeAggregate::Restart(const v1::RestartRequest&) {
  RETURN_IF_ERROR(fault);
  LoseState();
  return v1::RestartResponse();
}

Rig::Rig() : cluster_yaml(kClusterYaml), folder_(QuickFolder()) {
  EXPECT_TRUE(WriteFile(root() / "key.pem", SigningKey::Generate().Pem(), 0600).ok());
}

Gate Rig::MakeGate() const {
  std::string groups = "partitions: [gpu, short, spare]\naccounts: {";
  for (const auto& [account, name] : allowlist) {
    const auto department = departments.find(name);
    absl::StrAppend(&groups, account, ": {display_name: ", name, ", department: ",
                    department == departments.end() ? name + "ology" : department->second,
                    ", division: Sciences, type: lab}, ");
  }
  for (const auto& [account, department] : unnamed_accounts) {
    absl::StrAppend(&groups, account, ": {department: ", department, ", division: Sciences}, ");
  }
  const std::string sources =
      absl::StrCat("timezone: UTC\nprivacy: {k_anonymity: ", k, ", resettle_days: ", resettle_days,
                   ", protection: ", protection, ", max_share: ", max_share,
                   "}\nreporting_year_starts: ", reporting_year_starts);
  return {ParseConfig({cluster_yaml, groups + "}\n", sources}).value(), root() / "state",
          root() / "key.pem", root() / "outbox"};
}

absl::StatusOr<v1::ReleaseReport> Rig::TryRun(Date today, bool dry_run) {
  v1::CollectOptions options;
  options.set_now(Calendar().Start(today) + 2 * kSecondsPerHour);
  options.set_dry_run(dry_run);
  reporter = {};
  return Collect(MakeGate(), options, aggregate, reporter);
}

v1::ReleaseReport Rig::Run(Date today) { return TryRun(today).value(); }
v1::ReleaseReport Rig::Run(absl::string_view today) { return Run(On(today)); }

std::map<std::string, std::string> Rig::Files() const {
  std::map<std::string, std::string> files;
  const std::optional<Release> release = ReadNewestRelease(root() / "outbox").value();
  if (!release) return files;
  for (const auto& [path, digest] : release->manifest.files) {
    files[path] = release->Read(path).value();
  }
  return files;
}

Element Rig::Read(const std::string& path) {
  return parser_.Parse(Files().at(path)).value().element();
}

Element Rig::PeriodNamed(const std::string& name) {
  const bool is_day = name.size() == 10;
  const std::string path = is_day ? absl::StrCat("data/daily/", name.substr(0, 7), ".json")
                           : name.size() == 7 ? "data/rollups/monthly.json"
                           : name.size() == 6 ? "data/rollups/reporting-yearly.json"
                                              : "data/rollups/yearly.json";
  for (const Json& period : Json(Read(path)).Items(is_day ? "days" : "periods")) {
    if (period.Text(is_day ? "date" : "period") == name) return period.element();
  }
  throw std::out_of_range(name + " is not published");
}

RowFigures Rig::Rows(const std::string& period, const char* figure, const char* table) {
  RowFigures rows;
  for (const Json& row : Json(PeriodNamed(period)).Items(table)) {
    rows[row.Text("name")] = row.Number(figure).value_or(-1);
  }
  return rows;
}

std::string JsonAt(Element top, const std::string& pointer) {
  Element value;
  return top.at_pointer(pointer).get(value) == simdjson::SUCCESS ? simdjson::minify(value)
                                                                 : "(missing)";
}

}  // namespace daybook::gate
