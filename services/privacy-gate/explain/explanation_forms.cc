#include "services/privacy-gate/explain/explanation_forms.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "common/base/shown.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/json/writer.h"
#include "services/privacy-gate/explain/explain.h"
#include "services/privacy-gate/rules/settle.h"

namespace daybook::gate {
namespace {

struct KeyAndText {
  const char* key;
  const char* text;
};
const ByMeasure<KeyAndText> kMeasureWords = {
    {{{"gpu_hours", "GPU-hours"}, {"cpu_hours", "CPU-hours"}, {"jobs", "jobs"}}}};
const ByTier<KeyAndText> kTierWords = {
    {{{"groups", "Group"}, {"departments", "Department"}, {"divisions", "Division"}}}};
const ByLabelKind<KeyAndText> kLabelWords = {
    {{{"model", "GPU model"}, {"partition", "Partition"}, {"qos", "QOS"}}}};

double Published(const Usage& usage, Measure measure) {
  return measure == Measure::kJobs ? static_cast<double>(usage.jobs) : Hours(usage[measure]);
}

double LabelHours(const LabelExplanation& label, int64_t seconds) {
  return Ratio(seconds, kResourceTerms[label.resource].seconds_per_hour).value_or(0);
}

// What the rows of a tier used, and how much of it is named.
RowExplanation SumOf(const std::vector<RowExplanation>& rows) {
  RowExplanation sum;
  for (const RowExplanation& row : rows) {
    sum.used += row.used;
    sum.named += row.named;
  }
  return sum;
}

void WriteUsage(JsonWriter& json, absl::string_view prefix, const Usage& usage) {
  for (const Measure measure : kMeasures) {
    json.Key(absl::StrCat(prefix, kMeasureWords[measure].key));
    measure == Measure::kJobs ? json.Integer(usage.jobs) : json.Number(Hours(usage[measure]), 2);
  }
}

void BeginReason(JsonWriter& json, const Reason& reason) {
  json.BeginObject().Key("code").String(reason.code).Key("text").String(reason.text);
  json.Key("remedy").String(reason.remedy);
}

void WriteExplainedRow(JsonWriter& json, const RowExplanation& row) {
  json.BeginObject().Key("name").String(row.name).Key("named").Bool(row.has_row);
  WriteUsage(json, "", row.used);
  WriteUsage(json, "named_", row.named);
  json.Key("people").Integer(row.people).Key("reasons").BeginArray();
  std::map<Reason, std::vector<Measure>> reasons;
  for (const Measure measure : kMeasures) {
    for (const Reason& reason : row.reasons[measure]) reasons[reason].push_back(measure);
  }
  for (const auto& [reason, measures] : reasons) {
    BeginReason(json, reason);
    json.Key("measures").BeginArray();
    for (const Measure measure : measures) json.String(kMeasureWords[measure].key);
    json.EndArray().EndObject();
  }
  json.EndArray().EndObject();
}

void WriteExplainedLabel(JsonWriter& json, const LabelExplanation& label) {
  json.BeginObject().Key("table").String(
      absl::StrCat(kResourceTerms[label.resource].key, "_by_", kLabelWords[label.kind].key));
  json.Key("name").String(label.name).Key("hours").Number(LabelHours(label, label.seconds), 2);
  json.Key("named_hours").Number(LabelHours(label, label.named_seconds), 2);
  json.Key("reasons").BeginArray();
  for (const Reason& reason : label.reasons) {
    BeginReason(json, reason);
    json.EndObject();
  }
  json.EndArray().EndObject();
}

std::string AsJson(const Period& period, const Rules& rules, const Explanation& explanation) {
  JsonWriter json;
  json.BeginObject().Key("period").String(period.Name());
  json.Key("protection")
      .String(ProtectionName(rules.config().privacy.protection))
      .Key("k")
      .Integer(rules.k());
  json.Key("last_run").String(FormatDate(rules.today()));
  json.Key("settles_on").String(FormatDate(rules.SettlesOn(period)));
  json.Key("settled").Bool(rules.Settled(period));
  json.Key("days").Integer(explanation.days).Key("adopted_days").Integer(explanation.adopted_days);
  const RowExplanation groups = SumOf(explanation.rows[Tier::kGroup]);
  WriteUsage(json, "", explanation.total);
  WriteUsage(json, "allowlisted_", groups.used);
  WriteUsage(json, "named_", groups.named);
  json.Key("share_named").Number(Ratio(groups.named.gpu_seconds, groups.used.gpu_seconds), 4);
  for (const Tier tier : kTiers) {
    json.Key(kTierWords[tier].key).BeginArray();
    for (const RowExplanation& row : explanation.rows[tier]) WriteExplainedRow(json, row);
    json.EndArray();
  }
  json.Key("labels").BeginArray();
  for (const LabelExplanation& label : explanation.labels) WriteExplainedLabel(json, label);
  json.EndArray().EndObject();
  return std::move(json).Finish();
}

class TextAnswer {
 public:
  explicit TextAnswer(const Explanation& explanation) : explanation_(explanation) {}

  std::string Write(const Period& period, const Rules& rules) && {
    text_ = absl::StrCat(period.Name(), ": ", Counted(explanation_.days, "day"), " under ",
                         ProtectionName(rules.config().privacy.protection), ", k = ", rules.k());
    if (rules.differencing()) {
      absl::StrAppend(&text_, rules.Settled(period) ? ", settled" : ", settles", " on ",
                      FormatDate(rules.SettlesOn(period)));
    }
    text_ += "\n";
    for (const Tier tier : kTiers) AddTier(tier);
    AddLabels();
    if (!reasons_.empty()) text_ += "\nWhat to do\n";
    for (const Reason& reason : reasons_) {
      absl::StrAppend(&text_, "- ", reason.text, ":\n  ", reason.remedy, "\n");
    }
    text_ += "\nThis holds figures that the gate withholds: keep it on the cluster.\n";
    return std::move(text_);
  }

 private:
  struct Line {
    std::string name;
    std::string people;
    std::string measure;
    std::string used;
    std::string named;
    std::string why;
  };

  std::string Why(const std::set<Reason>& reasons) {
    reasons_.insert(reasons.begin(), reasons.end());
    return absl::StrJoin(reasons, "; ", [](std::string* text, const Reason& reason) {
      absl::StrAppend(text, reason.text);
    });
  }

  void AddTable(const std::vector<Line>& lines) {
    if (lines.size() < 2) return;
    int names = 0;
    int measures = 0;
    for (const Line& line : lines) {
      names = std::max(names, static_cast<int>(line.name.size()));
      measures = std::max(measures, static_cast<int>(line.measure.size()));
    }
    for (const Line& line : lines) {
      absl::StrAppendFormat(&text_, "\n%-*s  %6s  %-*s  %12s  %12s%s%s", names, line.name,
                            line.people, measures, line.measure, line.used, line.named,
                            line.why.empty() ? "" : "  ", line.why);
    }
    text_ += "\n";
  }

  static std::string Figure(const Usage& usage, Measure measure) {
    return Grouped(Published(usage, measure), measure == Measure::kJobs ? 0 : 1);
  }

  void AddTier(Tier tier) {
    std::vector<Line> lines = {
        {kTierWords[tier].text, "People", "Measure", "Used", "Named", "Why not all"}};
    for (const RowExplanation& row : explanation_.rows[tier]) {
      Line line{Printable(row.name), row.people ? absl::StrCat(*row.people) : "-"};
      for (const Measure measure : kMeasures) {
        if (row.used[measure] == 0 && row.named[measure] == 0) continue;
        lines.push_back({line.name, line.people, kMeasureWords[measure].text,
                         Figure(row.used, measure), Figure(row.named, measure),
                         Why(row.reasons[measure])});
        line = {};
      }
      if (line.name.empty()) continue;
      line.why = Why(row.reasons[Measure::kJobs]);
      lines.push_back(std::move(line));
    }
    AddTable(lines);
    const RowExplanation sum = SumOf(explanation_.rows[tier]);
    for (const Measure measure : kMeasures) {
      const std::optional<double> share = Ratio(sum.named[measure], sum.used[measure]);
      if (!share) continue;
      absl::StrAppendFormat(&text_, "Named: %s of %s allowlisted %s (%.1f%%), of %s in all.\n",
                            Figure(sum.named, measure), Figure(sum.used, measure),
                            kMeasureWords[measure].text, *share * 100,
                            Figure(explanation_.total, measure));
    }
  }

  void AddLabels() {
    std::vector<Line> lines = {{"Label", "", "Measure", "Used", "Named", "Why not all"}};
    for (const LabelExplanation& label : explanation_.labels) {
      lines.push_back({absl::StrCat(kLabelWords[label.kind].text, " ",
                                    label.name.empty() ? "unknown" : Printable(label.name)),
                       "", std::string(kResourceTerms[label.resource].hours),
                       Grouped(LabelHours(label, label.seconds), 1),
                       Grouped(LabelHours(label, label.named_seconds), 1), Why(label.reasons)});
    }
    AddTable(lines);
  }

  const Explanation& explanation_;
  std::string text_;
  std::set<Reason> reasons_;
};

}  // namespace

absl::StatusOr<std::string> AnswerExplain(const std::string& period, const Config& config,
                                          const Path& state, bool as_json) {
  ASSIGN_OR_RETURN(const Period parsed,
                   Period::Parse(period, config.privacy.reporting_year_starts));
  ASSIGN_OR_RETURN(Ledger ledger, Ledger::OpenToAnswer(state));
  ASSIGN_OR_RETURN(const v1::LedgerHead head, ledger.ReadHead());
  if (!head.has_today()) return Failure("the ledger has had no run yet; run `daybook collect`");
  Rules rules(config, DateOfNumber(head.today()));
  RETURN_IF_ERROR(RememberAccounts({}, ledger, rules));
  ASSIGN_OR_RETURN(const Explanation explanation, Explain(parsed, rules, ledger));
  return as_json ? AsJson(parsed, rules, explanation)
                 : TextAnswer(explanation).Write(parsed, rules);
}

}  // namespace daybook::gate
