#include "joblog/logs/csv_sample.h"

#include <cmath>
#include <optional>
#include <string>

#include "joblog/logs/written_number.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

// How often something held, of the times that it could.
struct Votes {
  void Add(bool holds) {
    ++all;
    yes += holds;
  }
  bool Over(double share) const { return yes > share * all; }

  int all = 0;
  int yes = 0;
};

}  // namespace

CsvSample SampleCsv(LineReader& lines, const FirstRecord& first, bool is_header,
                    const CsvLayout& layout, TimeParser times, char decimal_mark) {
  using enum CsvField;
  constexpr int kSampledRows = 1000;
  CsvSample sample;
  absl::StatusOr<LineReader> copy = LineReader::OfText("", std::string(lines.Head()));
  if (!copy.ok()) return sample;
  TextTable table(*copy, first, is_header);
  const auto text = [&](CsvField field) {
    const std::optional<CsvLayout::Source>& source = layout[field];
    return source ? table.fields()[source->place] : absl::string_view();
  };
  Votes waits;
  Votes cpu_percents;
  Votes memory_percents;
  // A job can use a little more than it asked for, but few use several times as much.
  const auto vote_on_unit = [&](CsvField field, Votes& percents) {
    const double share = ParseWrittenNumber(text(field), decimal_mark).value_or(0);
    if (share > 0) percents.Add(share > 3);
  };
  for (int row = 0; row < kSampledRows && table.Next(); ++row) {
    if (!table.fits()) continue;
    for (const CsvField field : {kGpus, kRequestedGpus}) {
      sample.has_gpu_counts |= !IsAbsent(text(field)) && text(field) != "-1";
    }
    vote_on_unit(kCpuEfficiency, cpu_percents);
    vote_on_unit(kMemoryEfficiency, memory_percents);
    const int64_t submit = times.Parse(text(kSubmit)).instant;
    const int64_t start = times.Parse(text(kStart)).instant;
    if (submit == kNoTime || start <= submit) continue;
    const double queue = ParseWrittenNumber(text(kQueue), decimal_mark).value_or(0);
    waits.Add(queue > 0 && std::abs(queue - static_cast<double>(start - submit)) < 1);
  }
  sample.queue_is_wait = waits.Over(0.5);
  sample.cpu_efficiency_in_percent = cpu_percents.Over(0.1);
  sample.memory_efficiency_in_percent = memory_percents.Over(0.1);
  return sample;
}

}  // namespace daybook
