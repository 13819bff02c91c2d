#include <cmath>
#include <string>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/data/time_axis.h"
#include "site/page/html.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"

namespace daybook::site {
namespace {

// A rate keeps every decimal that it was given, so that a reader can redo the sum.
std::string RateText(const Published& data, Value rate) {
  if (!rate) return "no price";
  int decimals = 2;
  for (; decimals < 6; ++decimals) {
    const double scaled = *rate * std::pow(10.0, decimals);
    if (std::abs(scaled - std::round(scaled)) <= 1e-6) break;
  }
  return Money(CurrencySign(data), rate, decimals);
}

// A price list's or an emission factor's source, which is a link if it is a web address.
page::Link SourceLink(const Json& file) {
  const std::string source = file.Text("source");
  return {source, page::IsWebAddress(source) ? source : ""};
}

Table RateTable(const Published& data, const PagePeriod& period) {
  const Json pricing = data.File("pricing");
  const Json rollup = data.Rollup(period);
  const std::string basis = pricing.Text("basis");
  Table table{
      .title = "How is the figure made up?",
      .subtitle = "Allocated hours, at their price in the cloud",
      .columns = {"Priced as", "Hours", "Price an hour", "Cost"},
      .note = Sentences({ThroughNote(data, period),
                         absl::StrCat("Prices as of ", InWords(pricing.Text("asof")),
                                      basis.empty() ? "" : "; basis: ", basis, ". Source:")}),
      .link = SourceLink(pricing),
      .half = true};
  const auto money = [&data](Value cost) {
    return Cell{.text = cost ? Money(CurrencySign(data), cost) : "not counted", .exact = cost};
  };
  const auto add = [&](const std::string& name, Value hours, Value rate, Value cost) {
    table.cells.push_back(
        {{name}, Cell::Of(hours), {.text = RateText(data, rate), .exact = rate}, money(cost)});
  };
  if (const Value hours = rollup.Number("priced_cpu_hours")) {
    add(data.Has(Resource::kGpu) ? "CPUs of jobs without GPUs" : "CPUs", hours,
        pricing.Number("usd_per_cpu_hour"), rollup.Number("cloud_cost_avoided_cpu_usd"));
  }
  for (const auto& [model, hours] : rollup.Members("gpu_hours_by_model")) {
    const Value rate = pricing.At("usd_per_gpu_hour").Member(model).Number();
    add(data.ModelName(model), hours.Number(), rate, Times(hours.Number(), rate));
  }
  table.cells.push_back({{"Total"}, {"–"}, {"–"}, money(rollup.Number("cloud_cost_avoided_usd"))});
  return table;
}

Notice WithheldCost(const Published& data, const PagePeriod& period) {
  const Json pricing = data.File("pricing");
  if (pricing.Flag("available") && !data.DetailThrough(period)) {
    return {NotSettledText(data, "The cost is")};
  }
  const std::string reason = pricing.Text("reason");
  return {absl::StrCat("The cost is withheld, not guessed, because ",
                       reason == "no-source" ? "no price list with a source has been set."
                       : reason == "no-asof" ? "the price list has no date."
                                             : "the price list does not cover this hardware.")};
}

void AddCost(const Published& data, const PagePeriod& period, Section& section) {
  const Headlines headlines = Headlines::Of(data, period);
  Tiles tiles{{headlines.CostTile()}};
  for (const Resource resource : data.processors())
    tiles.items.push_back(headlines.HoursTile(resource));
  headlines.AddTo(section, tiles);
  if (!headlines.totals.cost) {
    section.Add(WithheldCost(data, period));
    return;
  }
  const TimeAxis months = TimeAxis::History(data, period, period.is_year ? 12 : 13);
  const std::string currency = data.File("pricing").Text("currency");
  const auto cost = [&data](const Json& month) { return SiteTotals::OfStep(data, month).cost; };
  section.Add(RateTable(data, period))
      .Add(months.MarkedUnsettled(data).Plot(
          {.title = "What would each month have cost?",
           .subtitle = absl::StrCat("Cloud cost avoided, in ", currency.empty() ? "USD" : currency),
           .series = {{"Cost avoided", months.Values(cost)}},
           .half = true}));
  if (const Value hours = data.Rollup(period).Number("unpriced_cpu_hours"); hours > 0) {
    section.Add(
        Paragraph{absl::StrCat("The cost leaves out days with ", Amount(hours, "CPU-hours"), ".")});
  }
}

page::Terms CostMeaning(const Published& data) {
  const bool cpus = data.File("pricing").Number("usd_per_cpu_hour").has_value();
  const char* priced = !data.Has(Resource::kGpu) ? ""
                       : cpus ? "A GPU’s price includes the CPUs that its job held."
                              : "Jobs without GPUs have no price.";
  return {{
      {"What it is",
       "What a cloud provider would charge, at the listed prices, for the hours that were "
       "allocated here. The same prices apply to every period."},
      {"It is not a net saving",
       "Nothing is taken off for buying, powering, housing or staffing the cluster."},
      {"It is not a bill",
       "A buyer on this scale would get discounts, and people who pay by the hour run less. "
       "Allocated hours count whether or not they were busy."},
      {"It leaves things out",
       Sentences({"Storage, data transfer and support are not priced.", priced})},
  }};
}

std::string CarbonBasis(const Published& data) {
  const Json carbon = data.File("carbon");
  if (!carbon.Flag("available"))
    return "Carbon is withheld, since no emission factor with a source and a date has been set.";
  return absl::StrCat("Carbon is that energy × ", carbon.Number("pue").value_or(0),
                      " for cooling and other overhead (PUE) × ",
                      carbon.Number("grams_per_kwh").value_or(0), " g of CO₂e per kWh, as of ",
                      InWords(carbon.Text("asof")), ". Source:");
}

void AddEnergy(const Published& data, const PagePeriod& period, Section& section) {
  const Json sensors = data.Rollup(period).At("gpu_telemetry");
  if (!sensors.Number("energy_kwh")) {
    section.Add(Notice{Sentences({SourceNotice(data, "dcgm", "GPU telemetry").text,
                                  "Energy and carbon are not estimated without it."})});
    return;
  }
  const Value carbon = sensors.Number("carbon_kg");
  section.Add(Tiles{{
      {"Energy used by GPUs", Amount(sensors.Number("energy_kwh"), "kWh"),
       "measured by the GPUs themselves"},
      {"Carbon", carbon ? Amount(carbon, "kg") : "Withheld",
       "CO₂e, from that energy and the overhead of cooling"},
      {"Coverage", Percent(sensors.Number("coverage")), "of those GPUs’ time has readings"},
  }});
  const TimeAxis steps = TimeAxis::Steps(data, period);
  section.Add(
      steps.Plot({.title = "How much energy did the GPUs use?",
                  .subtitle = absl::StrCat("Kilowatt-hours each ", steps.unit()),
                  .series = {{"Energy (kWh)", steps.Values("gpu_telemetry.energy_kwh")}},
                  .note = Sentences({"CPUs, memory, storage and the network are not measured.",
                                     CarbonBasis(data)}),
                  .link = data.File("carbon").Flag("available") ? SourceLink(data.File("carbon"))
                                                                : page::Link{}}));
}

}  // namespace

Document ValuePage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document = PeriodDocument(data, period, "Value delivered", "The worth of the computing");
  AddCost(data, period, document.AddSection());
  document.AddSection("What cost avoided means").Add(CostMeaning(data));
  if (data.Has(Resource::kGpu)) AddEnergy(data, period, document.AddSection("Energy and carbon"));
  return document;
}

}  // namespace daybook::site
