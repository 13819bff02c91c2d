#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "site/pages/groups.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

// In each, $0 is k, $1 the fallback's name, $2 the days until a day settles, and $3 the largest
// share.
constexpr const char* kRulesOfBothLevels[] = {
    "No user name, user id, job id or node name is published.",
    ("A group, department or division is named only if the operators list it, and at least $0 of "
     "its people ran in the day, month or year shown. The rest is in “$1”. Totals are never "
     "altered."),
    ("A partition, a service level (QOS) or a hardware model is named only if the operators list "
     "it."),
};

constexpr const char* kDifferencingRules[] = {
    ("Usage stays in “$1” for $2. It is then named only where no adding or subtracting of "
     "published figures, across tables, periods or updates, gives an exact amount for fewer "
     "than $0 people."),
    ("Each kind of hours, and the count of jobs, is judged on its own. No amount of hours is "
     "named if more than $3 of it is one person’s."),
    ("What a day cannot name, its month or year may. What a group cannot name may still count "
     "for its department or division. So a year can show more than its months, and a "
     "department more than its groups."),
    "A figure marked ≥ is only the part that may be named.",
    ("A day has totals and group rows. Its waits, outcomes and sizes need $0 people who "
     "started a job."),
    ("Hours by partition, service level and model, the week by hour, waits by partition, "
     "figures by size and the cost are published when a month settles. Those hours are rounded"
     " to whole percents of the month’s total, and a partition that is one group’s own is not "
     "named."),
};

constexpr const char* kDifferencingRulesOfFormat1[] = {
    "Usage stays in “$1” for $2. It is then named only where no adding or subtracting of group "
    "rows and totals gives an exact amount for fewer than $0 people. A named figure therefore "
    "means “at least”.",
    "A day with fewer than $0 people shows only its totals. A partition or a service level also "
    "needs $0 people.",
};

const char* Unprotected(const Published& data) {
  if (!data.differencing()) {
    return "At this level, subtracting one published figure from another can reveal the usage of "
           "fewer people, and a named figure may be mostly one person’s.";
  }
  return data.policy().format_version == 1
             ? "These data were published under earlier rules, which do not cover subtraction "
               "across the tables of partitions and service levels, or one person who dominates a "
               "group."
             : "";
}

}  // namespace

void AddPrivacyRules(const Published& data, Section& section) {
  const Policy& policy = data.policy();
  page::Bullets rules;
  const auto add = [&](const auto& texts) {
    for (const char* text : texts) {
      rules.items.push_back(absl::Substitute(text, policy.k, policy.fallback.name,
                                             Count(policy.resettle_days, "day"),
                                             Format(policy.max_share * 100) + "%"));
    }
  };
  add(kRulesOfBothLevels);
  if (data.differencing() && policy.format_version == 1) add(kDifferencingRulesOfFormat1);
  if (policy.HasMonthlyDetail()) add(kDifferencingRules);
  section
      .Add(Paragraph{absl::StrCat("The level of protection is “", ProtectionName(policy.protection),
                                  "”, with a minimum of ", policy.k, " people. ",
                                  OtherSentence(policy.fallback.name))})
      .Add(rules)
      .Add(Paragraph{Sentences(
          {Unprotected(data),
           "The rules do not hide a day’s total when only one or two people ran, nor head counts, "
           "nor a group’s other members from one who subtracts their own usage. They do not cover "
           "estimates, late corrections, or what was published earlier."})});
}

}  // namespace daybook::site
