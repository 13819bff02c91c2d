#include "site/pages/words.h"

#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"
#include "site/data/dates.h"

namespace daybook::site {

std::string Percent(Value ratio) { return Format(ratio, Unit::kPercent); }

std::string Duration(Value seconds) { return Format(seconds, Unit::kSeconds); }

std::string Amount(Value value, absl::string_view unit) {
  return value ? absl::StrCat(Format(value), " ", unit) : "";
}

std::string Count(Value value, absl::string_view noun) {
  return Amount(value, absl::StrCat(noun, value == 1 ? "" : "s"));
}

std::string People(Value count) { return Amount(count, count == 1 ? "person" : "people"); }

std::string CurrencySign(const Published& data) {
  const std::string currency = data.File("pricing").Text("currency");
  return currency.empty() || currency == "USD" ? "$" : currency + " ";
}

std::string Money(absl::string_view sign, Value amount, int decimals) {
  if (!amount) return "";
  const bool cents = decimals == 0 && *amount > 0 && *amount < 100;
  return absl::StrCat(sign, Grouped(*amount, cents ? 2 : decimals));
}

std::string Kind(Resource resource) {
  return ByResource<const char*>{{"GPU", "CPU", "memory"}}[resource];
}

std::string Hours(Resource resource) { return std::string(kResourceTerms[resource].hours); }

std::string Capitalized(std::string text) {
  if (!text.empty()) text[0] = absl::ascii_toupper(text[0]);
  return text;
}

std::string Listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : i + 1 == items.size() ? " and " : ", ", items[i]);
  }
  return text;
}

std::string Sentences(std::initializer_list<absl::string_view> sentences) {
  std::string text;
  for (const absl::string_view sentence : sentences) {
    if (!sentence.empty()) absl::StrAppend(&text, text.empty() ? "" : " ", sentence);
  }
  return text;
}

Value Times(Value value, Value factor) {
  return value && factor ? Value(*value * *factor) : std::nullopt;
}

Cell Bar(Value value, Unit unit) {
  Cell cell = Cell::Of(value, unit);
  cell.bar = true;
  return cell;
}

Cell ShareCell(Value part, Value whole) {
  Cell cell = Cell::Of(Share(part, whole), Unit::kPercent);
  if (!cell.exact) cell.text = "–";
  return cell;
}

std::string Dated(const PagePeriod& period, absl::string_view file) {
  return absl::StrCat(period.id, "/", file);
}

Document PeriodDocument(const Published& data, const PagePeriod& period, absl::string_view topic,
                        absl::string_view lead) {
  const Value days = data.Rollup(period).Number("days");
  const bool gaps = days < static_cast<double>(period.last - period.first + 1);
  return {
      .title = absl::StrCat(topic, ", ", period.Name()),
      .lead = absl::StrCat(lead, period.first == period.last ? " on " : " from ",
                           RangeText(period.first, period.last),
                           gaps ? absl::StrCat(", with data for ", Count(days, "day")) : "", ".")};
}

Notice SourceNotice(const Published& data, absl::string_view source, absl::string_view name) {
  const std::string state = data.File("health").At("sources").Text(source);
  return {absl::StrCat(name, state == "disabled"      ? " is switched off on this cluster."
                             : state == "unavailable" ? " gave no figures at the last update."
                                                      : " has no figures for this period.")};
}

std::string CapacityNote(const SiteTotals& totals, Resource resource) {
  const ResourceTotals& hours = totals.of[resource];
  if (hours.days == 0) return "";
  const double without = hours.days - hours.days_from_sreport;
  const std::string unknown =
      absl::StrCat(Capitalized(Kind(resource)), " capacity is known for only ", Format(hours.days),
                   " of ", Count(totals.days, "day"), ".");
  const std::string assumed = absl::StrCat(
      without == totals.days ? "This period" : Count(without, "day"), " had no report of ",
      Kind(resource),
      " downtime from Slurm (sreport), so all that was installed counts as available.");
  return Sentences({hours.days < totals.days ? unknown : "", without > 0 ? assumed : ""});
}

std::string ThinDaysNote(const Published& data, const PagePeriod& period) {
  const Value days = data.Rollup(period).Number("days_totals_only");
  if (!(days > 0)) return "";
  return absl::StrCat("Leaves out ", Count(days, "day"), " on which fewer than ", data.policy().k,
                      " people started a job.");
}

std::string ThroughNote(const Published& data, const PagePeriod& period) {
  const std::optional<Date> through = data.DetailThrough(period);
  if (!through || *through >= period.last) return "";
  return absl::StrCat("From settled months, through ", DateText(*through), ".");
}

std::string NotSettledText(const Published& data, absl::string_view what) {
  return absl::StrCat(what, " published when a month settles, ",
                      Count(data.policy().resettle_days, "day"), " after its end.");
}

}  // namespace daybook::site
