#include "cli/demo/demand.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace daybook::cli::demo {
namespace {

// Researchers ask for about this share of the installed GPUs in an average week.
constexpr double kMeanLoad = 0.84;
constexpr double kGpuHoursPerJob = 9.6;

struct Person {
  const Lab* lab;
  Date joins;
  Date leaves;
  double appetite;
  // What scales this person's run times.
  double habit;
  bool busy = false;
};

bool IsStudent(const Person& person) { return absl::string_view(person.lab->type) == "course"; }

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

class Demand {
 public:
  explicit Demand(const Scenario& scenario) : scenario_(scenario) {
    for (const Lab& lab : Labs()) {
      for (int i = 0; i < lab.people; ++i) people_.push_back(NewPerson(lab));
    }
  }

  std::vector<DemoJob> Make() && {
    for (Date date = scenario_.first; date <= scenario_.today; ++date) AddDay(date);
    std::erase_if(jobs_, [&](const DemoJob& job) { return job.submit >= scenario_.now; });
    std::stable_sort(jobs_.begin(), jobs_.end(),
                     [](const DemoJob& a, const DemoJob& b) { return a.submit < b.submit; });
    return std::move(jobs_);
  }

 private:
  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }
  int Between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }
  double Around(double median, double spread) {
    return std::lognormal_distribution(std::log(median), spread)(random_);
  }
  size_t Pick(const std::vector<double>& weights) {
    return std::discrete_distribution<size_t>(weights.begin(), weights.end())(random_);
  }

  Person NewPerson(const Lab& lab) {
    Person person{.lab = &lab, .appetite = Around(1, 0.7), .habit = Around(1, 0.35)};
    if (IsStudent(person)) {
      // Each takes the course once: on the first of its runs after some day.
      person.joins = scenario_.first + Between(0, 330);
      while (CourseWeek(person.joins) == 0) ++person.joins;
      person.joins -= 7 * (CourseWeek(person.joins) - 1);
      person.leaves = person.joins + 70;
      return person;
    }
    person.joins = scenario_.first + (Chance(0.55) ? 0 : Between(0, 380));
    person.leaves = person.joins + (Chance(0.6) ? 1000 : Between(30, 300));
    person.busy = Chance(0.6);
    return person;
  }

  void AddDay(Date date) {
    std::vector<double> researchers;
    std::vector<double> students;
    for (Person& person : people_) {
      // People work in spells of a few weeks.
      if (Chance(person.busy ? 0.04 : 0.06)) person.busy = !person.busy;
      const bool here = person.joins <= date && date < person.leaves;
      researchers.push_back(here && person.busy && !IsStudent(person) ? person.appetite : 0);
      students.push_back(here && IsStudent(person) ? 1 : 0);
    }
    std::vector<double> gpus;
    for (size_t pool = 0; pool < kPools.size(); ++pool) {
      gpus.push_back(scenario_.InstalledGpus(pool, date));
    }
    const double capacity = 24 * (gpus[0] + gpus[1] + gpus[2]);
    const double count = kMeanLoad * capacity / kGpuHoursPerJob * Rhythm(date) * Around(1, 0.1);
    for (int i = 0; i < count; ++i) AddJob(date, Pick(researchers), Pick(gpus));

    if (CourseWeek(date) == 0 || std::count(students.begin(), students.end(), 1) == 0) return;
    // Homework is due every other week.
    const int homework = CourseWeek(date) % 2 == 0 ? Between(30, 70) : Between(5, 20);
    for (int i = 0; i < homework; ++i) AddJob(date, Pick(students), 0);
  }

  void AddJob(Date date, size_t who, size_t pool) {
    static const std::vector<double> by_hour = {3, 2, 1,  1,  1,  1, 1, 2, 4, 7, 9, 10,
                                                8, 9, 10, 10, 10, 9, 7, 5, 5, 6, 5, 4};
    constexpr std::array<int, 6> kSizes = {0, 1, 2, 4, 8, 16};
    const Person& person = people_[who];
    DemoJob job{.person = static_cast<int>(who), .lab = person.lab, .pool = pool};
    job.submit =
        scenario_.calendar.Start(date) + Pick(by_hour) * kSecondsPerHour + Between(0, 3599);
    job.interactive = Chance(IsStudent(person) ? 0.6 : 0.15);
    job.gpus = job.interactive || IsStudent(person) ? 1 : kSizes[Pick({20, 47, 14, 12, 6, 1})];
    job.patience_seconds = static_cast<int64_t>(Around(job.interactive ? 3 : 60, 0.8) * 3600);
    const double median_hours = job.interactive || IsStudent(person) ? 0.8 : 3.1 * person.habit;
    ChooseRun(Around(median_hours * 3600, job.interactive ? 0.7 : 1.15), job);
    jobs_.push_back(job);
  }

  void ChooseRun(double needed_seconds, DemoJob& job) {
    constexpr std::array<int64_t, 7> kLimitHours = {1, 2, 4, 8, 12, 24, 48};
    const double guess_hours = needed_seconds * Around(2.2, 0.6) / 3600;
    job.limit_minutes =
        60 * *std::lower_bound(kLimitHours.begin(), kLimitHours.end() - 1, guess_hours);
    job.seconds = 1 + static_cast<int64_t>(needed_seconds);
    constexpr std::array<JobState, 4> kFates = {JobState::kCompleted, JobState::kFailed,
                                                JobState::kCancelled, JobState::kOutOfMemory};
    job.state = kFates[Pick({83, 9, 6, 2})];
    if (job.state != JobState::kCompleted) job.seconds = 5 + job.seconds * Between(0, 40) / 100;
    if (job.seconds >= 60 * job.limit_minutes) {
      job.seconds = 60 * job.limit_minutes;
      job.state = JobState::kTimeout;
    }
  }

  const Scenario& scenario_;
  std::mt19937_64 random_{7};
  std::vector<Person> people_;
  std::vector<DemoJob> jobs_;
};

}  // namespace

std::vector<DemoJob> MakeDemand(const Scenario& scenario) { return Demand(scenario).Make(); }

}  // namespace daybook::cli::demo
