#include "cli/demo/demand.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace daybook::cli::demo {
namespace {

// Researchers ask for about this share of each pool in an average week.
constexpr double kMeanLoad = 0.86;

struct DemoPerson {
  const Lab* lab;
  Date joins;
  Date leaves;
  double appetite;
  // What scales this person's run times.
  double habit;
  double efficiency;
  bool uses_gpus;
  bool busy = false;
};

bool IsStudent(const DemoPerson& person) { return absl::string_view(person.lab->type) == "course"; }

// The week of the ten-week course that `date` is in, from 1; or 0 between courses.
int CourseWeek(Date date) {
  for (const Date start : {Date(date.year(), 1, 12), Date(date.year(), 9, 28)}) {
    if (date >= start && date < start + 70) return static_cast<int>((date - start) / 7) + 1;
  }
  return 0;
}

double Rhythm(Date date) {
  // Conference deadlines fall in January, May and September.
  constexpr std::array<double, 12> kByMonth = {1.08, 0.98, 0.94, 1.02, 1.14, 0.86,
                                               0.78, 0.84, 1.1,  1.02, 1.06, 0.92};
  constexpr std::array<double, 7> kByWeekday = {1.16, 1.22, 1.2, 1.16, 1.06, 0.58, 0.62};
  const bool holidays = (date.month() == 12 && date.day() >= 22) || absl::GetYearDay(date) <= 3;
  return kByMonth[date.month() - 1] * kByWeekday[static_cast<int>(absl::GetWeekday(date))] *
         (holidays ? 0.45 : 1);
}

class DemandMaker {
 public:
  explicit DemandMaker(const Scenario& scenario) : scenario_(scenario) {
    for (const Lab& lab : Labs()) {
      for (int i = 0; i < lab.people; ++i) people_.push_back(NewPerson(lab));
    }
  }

  std::vector<DemoJob> Make() && {
    for (Date date = scenario_.first; date <= scenario_.today; ++date) AddDay(date);
    std::erase_if(jobs_, [&](const DemoJob& job) { return job.submit >= scenario_.now; });
    std::ranges::stable_sort(jobs_, {}, &DemoJob::submit);
    return std::move(jobs_);
  }

 private:
  using Choice = std::discrete_distribution<size_t>;

  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }
  int Between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }
  double Around(double median, double spread) {
    return std::lognormal_distribution(std::log(median), spread)(random_);
  }

  DemoPerson NewPerson(const Lab& lab) {
    DemoPerson person{.lab = &lab,
                      .appetite = Around(1, 1.3),
                      .habit = Around(1, 0.35),
                      .efficiency = Between(45, 98) / 100.0,
                      .uses_gpus = Chance(lab.gpu_share)};
    if (IsStudent(person)) {
      // Each student takes the course once: the first time that it is given after a random day.
      person.joins = scenario_.first + Between(0, 700);
      while (CourseWeek(person.joins) == 0) ++person.joins;
      person.joins -= 7 * (CourseWeek(person.joins) - 1);
      person.leaves = person.joins + 70;
      return person;
    }
    person.joins = scenario_.first + (Chance(0.6) ? 0 : Between(0, 720));
    person.leaves = person.joins + (Chance(0.6) ? 1000 : Between(60, 500));
    person.busy = Chance(0.6);
    return person;
  }

  void AddDay(Date date) {
    std::vector<double> on_cpus;
    std::vector<double> on_gpus;
    std::vector<double> students;
    for (DemoPerson& person : people_) {
      // People work in spells of a few weeks.
      if (Chance(person.busy ? 0.04 : 0.06)) person.busy = !person.busy;
      const bool here = person.joins <= date && date < person.leaves;
      const double appetite = here && person.busy && !IsStudent(person) ? person.appetite : 0;
      on_cpus.push_back(person.uses_gpus ? appetite / 10 : appetite);
      on_gpus.push_back(person.uses_gpus ? appetite : 0);
      students.push_back(here && IsStudent(person) ? 1 : 0);
    }
    // Demand grows by a tenth in a year.
    const double growth = 1 - 0.1 * static_cast<double>(scenario_.today - date) / 365;
    for (size_t pool = 0; pool < kPools.size(); ++pool) {
      const std::vector<double>& weights = kPools[pool].model ? on_gpus : on_cpus;
      Choice who(weights.begin(), weights.end());
      const int64_t slots = scenario_.InstalledNodes(pool, date) * kPools[pool].slots_per_node();
      wanted_[pool] += kMeanLoad * growth * Rhythm(date) * Around(1, 0.1) *
                       static_cast<double>(slots * kSecondsPerDay);
      while (wanted_[pool] > 0) AddJob(date, who(random_), pool);
    }

    if (CourseWeek(date) == 0 || std::ranges::count(students, 1) == 0) return;
    // Homework is due every other week.
    const int homework = CourseWeek(date) % 2 == 0 ? Between(20, 40) : Between(4, 12);
    Choice who(students.begin(), students.end());
    for (int i = 0; i < homework; ++i) AddJob(date, who(random_), kCoursePool);
  }

  void AddJob(Date date, size_t who, size_t pool) {
    const DemoPerson& person = people_[who];
    DemoJob job{.person = static_cast<int>(who), .lab = person.lab, .pool = pool};
    const auto hour = static_cast<int64_t>(hour_(random_));
    job.submit = scenario_.calendar.Start(date) + hour * kSecondsPerHour + Between(0, 3599);
    job.interactive = Chance(IsStudent(person) ? 0.6 : 0.12);
    const bool small = job.interactive || IsStudent(person);
    ChooseSize(small, job);
    job.efficiency = person.efficiency * (small || kPools[pool].model ? 0.5 : 1);
    job.patience_seconds = static_cast<int64_t>(Around(job.interactive ? 3 : 60, 0.8) * 3600);
    const double median_hours = small ? 0.8 : 6 * person.habit;
    ChooseRun(Around(median_hours * 3600, job.interactive ? 0.7 : 1.15), job);
    wanted_[pool] -= static_cast<double>(job.slots * job.seconds);
    jobs_.push_back(job);
  }

  // A job gets the cores and at most the memory that go with its slots, so no node is overfilled.
  void ChooseSize(bool small, DemoJob& job) {
    constexpr std::array<int64_t, 4> kGpus = {1, 2, 4, 8};
    constexpr std::array<int64_t, 7> kCores = {1, 4, 16, 32, 64, 256, 512};
    const NodePool& pool = kPools[job.pool];
    job.slots = small ? 1 : pool.model ? kGpus[gpus_(random_)] : kCores[cores_(random_)];
    job.slots = std::min(job.slots, pool.slots_per_node() * std::max(1, pool.nodes / 4));
    for (const Resource resource : kResources) {
      job.holds[resource] = job.slots * pool.node[resource] / pool.slots_per_node();
    }
    job.holds[Resource::kMemory] = job.holds[Resource::kMemory] * Between(1, 4) / 4;
  }

  void ChooseRun(double needed_seconds, DemoJob& job) {
    constexpr std::array<int64_t, 7> kLimitHours = {1, 2, 4, 8, 12, 24, 48};
    const double guess_hours = needed_seconds * Around(2.2, 0.6) / 3600;
    job.limit_minutes =
        60 * *std::lower_bound(kLimitHours.begin(), kLimitHours.end() - 1, guess_hours);
    job.seconds = 1 + static_cast<int64_t>(needed_seconds);
    constexpr std::array<JobState, 4> kFates = {JobState::kCompleted, JobState::kFailed,
                                                JobState::kCancelled, JobState::kOutOfMemory};
    job.state = kFates[fate_(random_)];
    if (job.state != JobState::kCompleted) job.seconds = 5 + job.seconds * Between(0, 40) / 100;
    if (job.seconds >= 60 * job.limit_minutes) {
      job.seconds = 60 * job.limit_minutes;
      job.state = JobState::kTimeout;
    }
  }

  const Scenario& scenario_;
  std::mt19937_64 random_{7};
  Choice hour_{3, 2, 1, 1, 1, 1, 1, 2, 4, 7, 9, 10, 8, 9, 10, 10, 10, 9, 7, 5, 5, 6, 5, 4};
  Choice gpus_{55, 20, 17, 8};
  Choice cores_{20, 14, 18, 16, 20, 9, 3};
  Choice fate_{83, 9, 6, 2};
  // The seconds of each pool's slots that people have yet to ask for.
  std::array<double, kPools.size()> wanted_{};
  std::vector<DemoPerson> people_;
  std::vector<DemoJob> jobs_;
};

}  // namespace

std::vector<DemoJob> MakeDemand(const Scenario& scenario) { return DemandMaker(scenario).Make(); }

}  // namespace daybook::cli::demo
