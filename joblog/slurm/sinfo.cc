#include "joblog/slurm/sinfo.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "common/base/status.h"
#include "joblog/slurm/host_list.h"
#include "joblog/text/table.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

struct SinfoLayout {
  size_t names = 0;
  size_t gres = 1;
  size_t state = 2;
  size_t cpus = 3;
  // It may lie past the last column.
  size_t memory = 4;
};

std::optional<SinfoLayout> LayoutOfHeader(const std::vector<std::string>& header) {
  const auto find = [&header](absl::string_view key, absl::string_view other = "?") -> size_t {
    const auto matches = [&](const std::string& name) {
      return ColumnKey(name) == key || ColumnKey(name) == other;
    };
    return std::ranges::find_if(header, matches) - header.begin();
  };
  const SinfoLayout layout{find("nodelist", "hostnames"), find("gres"), find("state"), find("cpus"),
                           find("memory")};
  if (std::max({layout.names, layout.gres, layout.state, layout.cpus}) == header.size()) {
    return std::nullopt;
  }
  return layout;
}

bool IsOnline(absl::string_view state) {
  const std::string lower =
      absl::StrReplaceAll(absl::AsciiStrToLower(state),
                          {{"power_down", ""}, {"powered_down", ""}, {"powering_down", ""}});
  constexpr absl::string_view kOffline[] = {"down", "drain", "drng",  "fail",
                                            "unk",  "inval", "maint", "fut"};
  return std::ranges::none_of(
      kOffline, [&lower](absl::string_view word) { return absl::StrContains(lower, word); });
}

absl::Status AddNodes(const Fields& fields, const SinfoLayout& layout, Nodes& nodes) {
  const std::optional<std::vector<std::string>> names = ExpandHostList(fields[layout.names]);
  const std::optional<GpuMix> gpus = ParseGres(fields[layout.gres]);
  const std::optional<GpuMix> shards = ParseGres(fields[layout.gres], "shard");
  const std::optional<GpuMix> mps = ParseGres(fields[layout.gres], "mps");
  const std::optional<int64_t> cpus = ParseCount(fields[layout.cpus]);
  const std::optional<int64_t> memory =
      layout.memory < fields.size() && !fields[layout.memory].empty()
          ? ParseCount(fields[layout.memory])
          : 0;
  if (!names || nodes.size() + names->size() > 2 * kMostHosts) return Failure("unreadable nodes");
  if (!gpus || gpus->total > 1024 || !shards || !mps) return Failure("unreadable GRES");
  if (!cpus || *cpus > 1'000'000) return Failure("the CPUs are not a whole number");
  if (!memory || *memory > 1'000'000'000) return Failure("the memory is not a whole number");
  const SlurmNode node{
      *gpus, *shards, *mps, static_cast<int32_t>(*cpus), *memory, IsOnline(fields[layout.state])};
  for (const std::string& name : *names) nodes[name] = node;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Nodes> ReadSinfo(LineReader& lines) {
  const std::string advice = absl::StrCat(
      "; expected the output of sinfo --all --noheader --Node --format='", kSinfoFormat, "'");
  const std::optional<FirstRecord> first =
      FindRecord(lines, [](const Fields& fields) { return fields.size() >= 4; });
  if (!first || first->fields.size() < 4) return Failure(lines.name(), ": no nodes", advice);
  const std::optional<SinfoLayout> named = LayoutOfHeader(first->fields);
  SinfoLayout layout = named.value_or(SinfoLayout());
  if (!named && first->fields.size() == 6) layout.gres = 5;

  Nodes nodes;
  TextTable table(lines, *first, named.has_value());
  while (table.Next()) {
    const absl::Status status =
        table.fits() ? AddNodes(table.fields(), layout, nodes) : Failure(table.Misfit());
    if (!status.ok()) {
      return Failure(lines.name(), ":", table.line_number(), ": ", status.message(), advice);
    }
  }
  RETURN_IF_ERROR(lines.status());
  if (nodes.empty()) return Failure(lines.name(), ": no nodes", advice);
  return nodes;
}

}  // namespace daybook
