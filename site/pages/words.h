// Phrases that several pages share. Each gives the empty string for a missing value.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "site/data/published.h"
#include "site/data/totals.h"
#include "site/page/document.h"

namespace daybook::site {

using page::Cell;
using page::Cells;
using page::Chart;
using page::ChartKind;
using page::Document;
using page::Format;
using page::Notice;
using page::Paragraph;
using page::Section;
using page::Table;
using page::Tile;
using page::Tiles;
using page::Tone;
using page::Unit;

inline constexpr char kAllocatedSentence[] =
    "Hours are those that were allocated to jobs, busy or not.";

std::string Percent(Value ratio);
std::string Duration(Value seconds);
// "1,200 kWh".
std::string Amount(Value value, absl::string_view unit);
// "1 job", "1,200 jobs".
std::string Count(Value value, absl::string_view noun);
std::string People(Value count);
// What stands before an amount of the price list's currency.
std::string CurrencySign(const Published& data);
std::string Money(absl::string_view sign, Value amount, int decimals = 0);

// "CPU", as in "CPU time", and "CPU-hours".
std::string Kind(Resource resource);
std::string Hours(Resource resource);
std::string Capitalized(std::string text);
// "a, b and c".
std::string Listed(const std::vector<std::string>& items);
// The sentences that are not empty, as one paragraph.
std::string Sentences(std::initializer_list<absl::string_view> sentences);

Value Times(Value value, Value factor);
Cell Bar(Value value, Unit unit = Unit::kNumber);
// A dash where there is no share.
Cell ShareCell(Value part, Value whole);

// The page `file` of a period, from the top of the site.
std::string Dated(const PagePeriod& period, absl::string_view file);
// A document titled "TOPIC, PERIOD", whose lead ends with the period's days.
Document PeriodDocument(const Published& data, const PagePeriod& period, absl::string_view topic,
                        absl::string_view lead);

// Why a source of health.json has nothing to show: it is off, failing, or has no readings.
Notice SourceNotice(const Published& data, absl::string_view source, absl::string_view name);
// What utilization rests on, where some days lack sreport or any record of capacity.
std::string CapacityNote(const SiteTotals& totals, Resource resource);
// How many of the period's days are missing from waits, outcomes and sizes.
std::string ThinDaysNote(const Published& data, const PagePeriod& period);
// Through which day the figures that wait for a settled month go, unless that is the last.
std::string ThroughNote(const Published& data, const PagePeriod& period);
// Why `what` is not there yet.
std::string NotSettledText(const Published& data, absl::string_view what);

}  // namespace daybook::site
