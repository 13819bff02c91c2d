#include "joblog/logs/csv_columns.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

enum class UnitKind : uint8_t { kNone, kTime, kDuration, kMemory, kEnergy, kCount, kShare };

struct FieldSpec {
  absl::string_view name;
  UnitKind quantity;
  // Column keys, the most trusted first.
  absl::string_view known_as;
};

// In the order of CsvField. Eagle's plain times can be an hour off, so those with a zone come
// first.
constexpr std::array<FieldSpec, kCsvFields> kFieldSpecs = {{
    {"submit", UnitKind::kTime,
     "submittimetz submittime submit submitted submittedat submissiontime timesubmit queuedat "
     "queuedtimestamp arrival arrivaltime ctime qtime"},
    {"eligible", UnitKind::kTime, "eligibletime eligible timeeligible"},
    {"start", UnitKind::kTime,
     "starttimetz starttime start started startedat timestart starttimestamp"},
    {"end", UnitKind::kTime,
     "endtimetz endtime end ended endedat timeend endtimestamp finishtime finished finishedat"},
    {"wait", UnitKind::kDuration, "waittime wait queuewait"},
    {"run", UnitKind::kDuration,
     "runtime run elapsedraw elapsed elapsedtime duration wallclockused walltimeused"},
    {"limit", UnitKind::kDuration,
     "wallclockreq timelimit limit walltimereq reqwalltime requestedwalltime requestedtime "
     "walltime"},
    {"id", UnitKind::kNone, "jobidraw jobid jobuniqueid job jobnumber idjob id"},
    {"user", UnitKind::kNone, "user username userhash userid owner uid iduser"},
    {"account", UnitKind::kNone, "account accounthash accountid project group"},
    {"queue", UnitKind::kNone, "partition queue queuename class partitionid partitionidx"},
    {"qos", UnitKind::kNone, "qos"},
    {"cluster", UnitKind::kNone, "cluster clusterid"},
    {"flags", UnitKind::kNone, "flags"},
    {"state", UnitKind::kNone, "statesimple newstatus state jobstate status"},
    {"exit", UnitKind::kNone, "exitcode exitstatus"},
    {"nodes", UnitKind::kNone,
     "nodesused nodes nodenum nnodes allocnodes numnodes nodecount nodesalloc"},
    {"cpus", UnitKind::kNone,
     "processorsused cpus cpunum ncpus alloccpus numcpus processors procs cores "
     "cpusalloc cpualloc cpucount ncpu numcores corecount"},
    {"gpus", UnitKind::kCount,
     "gpusused gpus gpunum ngpus numgpus allocgpus gpusalloc gpualloc gpucount ngpu"},
    {"requested_nodes", UnitKind::kNone, "nodesreq reqnodes requestednodes nodesrequested"},
    {"requested_cpus", UnitKind::kNone,
     "processorsreq reqcpus requestedcpus coresrequested cpusreq"},
    {"requested_gpus", UnitKind::kCount, "gpusreq gpusrequested reqgpus requestedgpus"},
    {"tres", UnitKind::kNone, "alloctres tresalloc reqtres tresreq"},
    {"requested_memory", UnitKind::kMemory, "memreq memoryreq reqmemtotal reqmem requestedmemory"},
    {"used_memory", UnitKind::kMemory, "memused memoryused usedmemory"},
    {"energy", UnitKind::kEnergy, "consumedenergyraw consumedenergy energy"},
    {"suspended", UnitKind::kDuration, "timesuspended"},
    {"cpu_time", UnitKind::kDuration, "totalcpu cput"},
    {"cpu_efficiency", UnitKind::kShare, "cpueff cpuefficiency"},
    {"memory_efficiency", UnitKind::kShare, "maxmemeff memeff memoryefficiency"},
}};

struct UnitSpec {
  UnitKind quantity;
  // The first is the one that is shown.
  absl::string_view spellings;
  double scale;
};

constexpr UnitSpec kUnitSpecs[] = {
    {UnitKind::kDuration, "s sec secs seconds", 1},
    {UnitKind::kDuration, "min m mins minutes", 60},
    {UnitKind::kDuration, "h hr hrs hours", 3600},
    {UnitKind::kDuration, "d days", 86400},
    {UnitKind::kDuration, "ms", 1e-3},
    {UnitKind::kDuration, "us", 1e-6},
    {UnitKind::kDuration, "ns", 1e-9},
    {UnitKind::kTime, "relative", 1},
    {UnitKind::kMemory, "mb mib", 1024},
    {UnitKind::kMemory, "kb kib", 1},
    {UnitKind::kMemory, "gb gib", 1024 * 1024},
    {UnitKind::kMemory, "bytes", 1.0 / 1024},
    {UnitKind::kEnergy, "j joules", 1},
    {UnitKind::kEnergy, "wh watthours", 3600},
    {UnitKind::kEnergy, "kwh", 3.6e6},
    {UnitKind::kCount, "or0", 1},
    {UnitKind::kShare, "ratio", 1},
    {UnitKind::kShare, "percent pct", 0.01},
};

constexpr absl::string_view kSacctKeys =
    "jobid jobidraw user uid account group partition qos cluster flags state exitcode submit "
    "eligible start end elapsed elapsedraw timelimit nnodes allocnodes ncpus alloccpus reqnodes "
    "reqcpus reqmem alloctres reqtres consumedenergy consumedenergyraw totalcpu";

bool HasWord(absl::string_view words, absl::string_view word) {
  const auto split = absl::StrSplit(words, ' ');
  return std::find(split.begin(), split.end(), word) != split.end();
}

const FieldSpec& SpecOf(CsvField field) { return kFieldSpecs[static_cast<size_t>(field)]; }

// No spelling gives the usual unit.
const UnitSpec* FindUnit(UnitKind quantity, absl::string_view spelling) {
  for (const UnitSpec& unit : kUnitSpecs) {
    if (unit.quantity != quantity) continue;
    if (spelling.empty() || HasWord(unit.spellings, spelling)) return &unit;
  }
  return nullptr;
}

CsvLayout::Source MakeSource(size_t place, const std::string& name, UnitKind quantity,
                             absl::string_view spelling) {
  CsvLayout::Source source{place, name};
  const UnitSpec* unit = FindUnit(quantity, spelling);
  if (unit == nullptr) return source;
  source.scale = unit->scale;
  if (spelling.empty()) return source;
  source.unit = std::string(unit->spellings.substr(0, unit->spellings.find(' ')));
  return source;
}

// The unit that ends a name such as "walltime_min" or "Runtime (hours)".
std::string UnitInName(absl::string_view name, UnitKind quantity) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(name, absl::ByAnyChar("_ -.()[]"), absl::SkipEmpty());
  if (words.size() < 2) return "";
  const std::string last = absl::AsciiStrToLower(words.back());
  return FindUnit(quantity, last) != nullptr ? last : "";
}

// A column with a known name, which may end in a unit.
std::optional<CsvLayout::Source> Recognise(const FieldSpec& spec,
                                           const std::vector<std::string>& header,
                                           const std::vector<std::string>& keys) {
  for (const absl::string_view known : absl::StrSplit(spec.known_as, ' ')) {
    for (size_t place = 0; place < keys.size(); ++place) {
      absl::string_view unit = keys[place];
      if (!absl::ConsumePrefix(&unit, known)) continue;
      if (unit.empty() || FindUnit(spec.quantity, unit) != nullptr) {
        return MakeSource(place, header[place], spec.quantity, unit);
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> KeysOf(const std::vector<std::string>& header) {
  std::vector<std::string> keys(header.size());
  std::ranges::transform(header, keys.begin(), ColumnKey);
  return keys;
}

std::optional<size_t> PlaceOfColumn(const std::string& column,
                                    const std::vector<std::string>& header) {
  const auto exact = std::ranges::find(header, column);
  const std::optional<int64_t> number = ParseDigits(column);
  if (number && *number >= 1 && *number <= static_cast<int64_t>(header.size())) return *number - 1;
  if (exact != header.end()) return exact - header.begin();
  const std::vector<std::string> keys = KeysOf(header);
  const auto alike = std::ranges::find(keys, ColumnKey(column));
  if (alike != keys.end() && !alike->empty()) return alike - keys.begin();
  return std::nullopt;
}

absl::StatusOr<ColumnChoice::Mapped> ParseMapped(absl::string_view entry) {
  const std::pair<absl::string_view, absl::string_view> sides =
      absl::StrSplit(entry, absl::MaxSplits('=', 1));
  std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(sides.first));
  const auto* spec = std::ranges::find_if(kFieldSpecs, [&](const FieldSpec& s) {
    return s.name == name || HasWord(s.known_as, ColumnKey(name));
  });
  if (spec == kFieldSpecs.end() || !absl::StrContains(entry, '=')) {
    const auto named = [](std::string* out, const FieldSpec& s) { absl::StrAppend(out, s.name); };
    return UsageError("--columns: ", Quoted(entry), " is not FIELD=COLUMN; the fields are ",
                      absl::StrJoin(kFieldSpecs, ", ", named));
  }
  const std::pair<absl::string_view, absl::string_view> source =
      absl::StrSplit(absl::StripAsciiWhitespace(sides.second), absl::MaxSplits(':', 1));
  const std::string unit = absl::AsciiStrToLower(source.second);
  if (!unit.empty() && FindUnit(spec->quantity, unit) == nullptr) {
    return UsageError(
        "--columns: ", Quoted(unit), " is not a unit of ", spec->name,
        "; durations take ns, us, ms, s, min, h or d, memory bytes, kb, mb or gb, "
        "energy j, wh or kwh, efficiencies ratio or percent, GPUs or0, and times relative");
  }
  return ColumnChoice::Mapped{static_cast<CsvField>(spec - kFieldSpecs.begin()),
                              std::string(source.first), unit};
}

}  // namespace

absl::string_view CsvFieldName(CsvField field) { return SpecOf(field).name; }

absl::StatusOr<ColumnChoice> ParseColumnChoice(absl::string_view text) {
  ColumnChoice choice;
  if (text.empty()) return choice;
  if (!absl::StrContains(text, '=')) {
    for (const absl::string_view name : absl::StrSplit(text, absl::ByAnyChar(",|"))) {
      choice.names.emplace_back(absl::StripAsciiWhitespace(name));
    }
    return choice;
  }
  for (const absl::string_view entry : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    ASSIGN_OR_RETURN(choice.mapped.emplace_back(), ParseMapped(entry));
  }
  return choice;
}

absl::StatusOr<CsvLayout> CsvLayout::Of(const std::vector<std::string>& header,
                                        const ColumnChoice& choice) {
  CsvLayout layout;
  std::vector<std::string> keys = KeysOf(header);
  const auto has = [&keys](absl::string_view key) { return std::ranges::count(keys, key) > 0; };
  layout.is_slurm_table_ =
      has("timesubmit") && (has("idjob") || has("iduser") || has("cpusreq") || has("tresalloc"));
  layout.is_nrel_table_ = has("wallclockreq");
  std::bitset<kCsvFields> chosen;
  for (const ColumnChoice::Mapped& mapped : choice.mapped) {
    const auto field = static_cast<size_t>(mapped.field);
    chosen[field] = true;
    if (mapped.column.empty()) continue;
    const std::optional<size_t> place = PlaceOfColumn(mapped.column, header);
    if (!place) return UsageError("--columns: the header has no column ", Quoted(mapped.column));
    const UnitKind quantity = kFieldSpecs[field].quantity;
    Source& source = layout.sources_[field].emplace(
        MakeSource(*place, mapped.column, quantity,
                   mapped.unit.empty() ? UnitInName(header[*place], quantity) : mapped.unit));
    source.chosen = true;
    keys[*place].clear();
  }
  for (size_t field = 0; field < kCsvFields; ++field) {
    if (!chosen[field]) layout.sources_[field] = Recognise(kFieldSpecs[field], header, keys);
  }
  // With a start time, the wait is not needed.
  if (layout[CsvField::kStart]) layout.Drop(CsvField::kWait);
  if (layout.is_slurm_table_) {
    layout.SetUnit(CsvField::kLimit, "min");
    // The table's requested memory is for one CPU or one node, as its top bit says. TRES has the
    // whole job's, and is read in its place.
    if (!chosen[static_cast<size_t>(CsvField::kRequestedMemory)]) {
      layout.Drop(CsvField::kRequestedMemory);
    }
  }
  return layout;
}

void CsvLayout::SetUnit(CsvField field, absl::string_view unit) {
  std::optional<Source>& source = sources_[static_cast<size_t>(field)];
  if (!source || !source->unit.empty()) return;
  source = MakeSource(source->place, source->name, SpecOf(field).quantity, unit);
}

std::string CsvLayout::Missing() const {
  using enum CsvField;
  const CsvLayout& has = *this;
  std::vector<absl::string_view> missing;
  if (!has[kSubmit]) missing.emplace_back("submit");
  if (!has[kStart] && !has[kWait] && !(has[kEnd] && has[kRun])) {
    missing.emplace_back("start or wait");
  }
  if (!has[kEnd] && !has[kRun]) missing.emplace_back("end or run");
  return absl::StrJoin(missing, "; ");
}

bool CsvLayout::Reads(size_t place) const {
  return std::ranges::any_of(sources_, [place](const std::optional<Source>& source) {
    return source && source->place == place;
  });
}

std::string CsvLayout::Describe() const {
  std::vector<std::string> entries;
  for (size_t field = 0; field < kCsvFields; ++field) {
    const std::optional<Source>& source = sources_[field];
    if (!source) continue;
    entries.push_back(absl::StrCat(kFieldSpecs[field].name, "=", source->name,
                                   source->unit.empty() ? "" : ":", source->unit));
  }
  return absl::StrJoin(entries, ",");
}

std::optional<FirstRecord> FindCsvHeader(LineReader& lines, const ColumnChoice& choice) {
  return FindRecord(lines, [&choice](const Fields& fields) {
    std::vector<std::string> header;
    header.reserve(fields.size());
    for (size_t i = 0; i < fields.size(); ++i) header.emplace_back(fields[i]);
    // Any one name will do, so that a misspelt other gets its own message.
    for (const ColumnChoice::Mapped& mapped : choice.mapped) {
      if (!ParseDigits(mapped.column) && !mapped.column.empty() &&
          PlaceOfColumn(mapped.column, header)) {
        return true;
      }
    }
    const std::vector<std::string> keys = KeysOf(header);
    const auto known = [&](const FieldSpec& spec) {
      return Recognise(spec, header, keys).has_value();
    };
    // A row of data could have one cell that reads like the name of a time, but hardly two.
    const auto* times_end = kFieldSpecs.begin() + static_cast<size_t>(CsvField::kLimit);
    return std::count_if(kFieldSpecs.begin(), times_end, known) >= 2;
  });
}

bool AreSacctColumns(const std::vector<std::string>& names) {
  const std::vector<std::string> keys = KeysOf(names);
  const auto any_of = [&keys](absl::string_view words) {
    return std::ranges::any_of(keys,
                               [words](const std::string& key) { return HasWord(words, key); });
  };
  // Only the CSV reader can work a start out from a wait.
  if (!any_of("start") && Recognise(SpecOf(CsvField::kWait), names, keys)) return false;
  if (any_of("submit start") && any_of("jobidraw alloctres allocgres")) return true;
  for (const FieldSpec& spec : kFieldSpecs) {
    const std::optional<CsvLayout::Source> source = Recognise(spec, names, keys);
    if (source && !HasWord(kSacctKeys, keys[source->place])) return false;
  }
  return any_of("jobid jobidraw");
}

}  // namespace daybook
