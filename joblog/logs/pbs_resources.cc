#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "joblog/logs/events.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr double kKibOfByte = 1.0 / 1024;
constexpr int64_t kMostMib = std::numeric_limits<int32_t>::max();
// Sites define these resources themselves.
constexpr absl::string_view kGpuCounts[] = {"ngpus", "gpus", "gpu", "ngpu", "naccelerators"};
constexpr absl::string_view kGpuModels[] = {"gpu_type", "gputype", "gpu_model",
                                            "accelerator_model"};

double MibOf(absl::string_view text) {
  return static_cast<double>(ParseMemoryKib(text, kKibOfByte).value_or(0)) / 1024;
}

// Doubles, so that no product overflows before it is refused.
struct PbsAmounts {
  double nodes = 0;
  double cpus = 0;
  double gpus = 0;
  double memory_mib = 0;
  std::map<std::string, double> gpus_by_model;
};

// Sums the chunks of Torque's "2:ppn=8:gpus=1+host:ppn=4", PBS Pro's "2:ncpus=16:ngpus=1" or its
// "(host:ncpus=4:ngpus=1)+(other:ncpus=4)". A chunk that states no processors has `usual_cpus`.
PbsAmounts SumChunks(Attributes& told, absl::string_view key, double usual_cpus) {
  PbsAmounts sum;
  const auto count = [&](absl::string_view text) {
    const std::optional<int64_t> number = ParseDigits(text);
    if (!number) told.Refuse(key, "has a count that is not a whole number");
    return static_cast<double>(number.value_or(0));
  };
  const absl::string_view text = told.Text(key);
  for (const absl::string_view chunk : absl::StrSplit(text, '+', absl::SkipEmpty())) {
    const absl::string_view first = chunk.substr(0, chunk.find_first_of(":#"));
    const bool numbered =
        text[0] != '(' && !first.empty() && std::ranges::all_of(first, absl::ascii_isdigit);
    const double copies = numbered ? count(first) : 1;
    double cpus = usual_cpus;
    double gpus = 0;
    std::string model;
    for (const absl::string_view item : absl::StrSplit(chunk, absl::ByAnyChar(":#()"))) {
      const std::pair<absl::string_view, absl::string_view> sides = absl::StrSplit(item, '=');
      const std::string name = absl::AsciiStrToLower(sides.first);
      const absl::string_view value = sides.second;
      // A word without a value, such as "gpu", is a property of nodes.
      if (value.empty()) continue;
      if (name == "ppn" || name == "ncpus") cpus = count(value);
      if (name == "mem") sum.memory_mib += copies * MibOf(value);
      if (std::ranges::count(kGpuModels, name) > 0) model = absl::AsciiStrToLower(value);
      if (std::ranges::count(kGpuCounts, name) > 0 &&
          (name != "gpu" || absl::ascii_isdigit(value[0]))) {
        gpus = std::max(gpus, count(value));
      }
    }
    sum.nodes += copies;
    sum.cpus += copies * cpus;
    sum.gpus += copies * gpus;
    if (!model.empty()) sum.gpus_by_model[model] += copies * gpus;
  }
  return sum;
}

std::vector<absl::string_view> Distinct(std::vector<absl::string_view> words) {
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

// Of a list such as "a/0+a/1", "a/0-7,9" or "a/0*16".
struct PbsSlots {
  double hosts = 0;
  double slots = 0;
};

PbsSlots CountSlots(absl::string_view list) {
  const auto number = [](absl::string_view digits, int64_t otherwise) {
    return static_cast<double>(ParseDigits(digits).value_or(otherwise));
  };
  PbsSlots found;
  std::vector<absl::string_view> hosts;
  for (const absl::string_view entry : Distinct(absl::StrSplit(list, '+', absl::SkipEmpty()))) {
    const size_t slash = std::min(entry.find('/'), entry.size());
    hosts.push_back(entry.substr(0, slash));
    for (const absl::string_view slots :
         absl::StrSplit(entry.substr(std::min(slash + 1, entry.size())), ',')) {
      const size_t mark = slots.find_first_of("*-");
      if (mark == absl::string_view::npos) {
        ++found.slots;
      } else if (slots[mark] == '*') {
        found.slots += number(slots.substr(mark + 1), 1);
      } else {
        found.slots +=
            std::max(number(slots.substr(mark + 1), 0) - number(slots.substr(0, mark), 0), 0.0) + 1;
      }
    }
  }
  found.hosts = static_cast<double>(Distinct(std::move(hosts)).size());
  return found;
}

double FirstAboveZero(std::initializer_list<double> amounts) {
  const auto* found = std::ranges::find_if(amounts, [](double n) { return n > 0; });
  return found == amounts.end() ? 0 : *found;
}

double GpusOfWholeJob(Attributes& told) {
  constexpr absl::string_view kKeys[] = {"Resource_List.gpus", "Resource_List.gpu",
                                         "Resource_List.ngpu", "Resource_List.naccelerators"};
  for (const absl::string_view key : kKeys) {
    const absl::string_view text = told.Text(key);
    // "gpu=true" picks nodes, and counts nothing.
    if (text.empty() || !absl::ascii_isdigit(text[0])) continue;
    const std::optional<int64_t> count = ParseDigits(text.substr(0, text.find(':')));
    if (!count) told.Refuse(key, "is not a whole number");
    if (count > 0) return static_cast<double>(*count);
  }
  return 0;
}

GpuMix MixOf(const Attributes& told, int32_t total, const PbsAmounts& request) {
  std::map<std::string, double> models = request.gpus_by_model;
  for (const absl::string_view name : kGpuModels) {
    const absl::string_view model = told.Text(absl::StrCat("Resource_List.", name));
    if (models.empty() && !model.empty()) models[absl::AsciiStrToLower(model)] = 0;
  }
  // A lone model without a count of its own is that of all the job's GPUs.
  if (models.size() == 1 && models.begin()->second == 0) models.begin()->second = total;
  GpuMix mix{total, {}};
  double typed = 0;
  for (const auto& [model, count] : models) {
    if ((typed += count) > total) return {total, {}};
    if (count > 0) mix.typed.push_back({model, static_cast<int32_t>(count)});
  }
  return mix;
}

void ReadPbsUse(Attributes& told, Job& job) {
  job.time_limit_seconds = told.Duration("Resource_List.walltime");
  job.elapsed_seconds = told.Duration("resources_used.walltime");
  job.used_memory_kib =
      ParseMemoryKib(told.Text("resources_used.mem"), kKibOfByte).value_or(kUnknown);
  job.used_cpu_seconds = ParseDuration(told.Text("resources_used.cput")).value_or(kUnknown);
  double kwh = 0;
  if (absl::SimpleAtod(told.Text("resources_used.energy"), &kwh) && kwh > 0 && kwh < 1e9) {
    job.energy_joules = std::llround(kwh * 3.6e6);
  }
}

}  // namespace

// What the server gave comes before what was asked for.
void ReadPbsResources(Attributes& told, Interner& names, Job& job) {
  const auto count = [&told](absl::string_view key) -> double { return told.Count(key); };
  const PbsAmounts torque = SumChunks(told, "Resource_List.nodes", 1);
  const PbsAmounts pro = SumChunks(told, "Resource_List.select", 1);
  // Some servers write the whole request where the count of nodes belongs.
  const PbsAmounts counted = SumChunks(told, "Resource_List.nodect", 0);
  const PbsAmounts needed = SumChunks(told, "Resource_List.neednodes", 0);
  const PbsAmounts given = SumChunks(told, "exec_vnode", 0);
  const PbsSlots hosts = CountSlots(told.Text("exec_host"));

  job.requested_nodes =
      told.Total("the request for nodes", FirstAboveZero({counted.nodes, torque.nodes, pro.nodes}));
  job.nodes = told.Total("exec_host", FirstAboveZero({hosts.hosts, count("unique_node_count")}));

  // Torque leaves a default ncpus beside a request for nodes.
  const double asked = std::max({count("Resource_List.ncpus"), count("Resource_List.procs"),
                                 torque.cpus, pro.cpus, counted.cpus, needed.cpus});
  const double cpus =
      FirstAboveZero({count("total_execution_slots"), given.cpus, asked, hosts.slots});
  job.requested_cpus = told.Total("the request for processors", asked);
  job.cpus = told.Total("the count of processors", hosts.hosts > 0 || cpus != asked ? cpus : 0);
  job.listed_cpus = told.Total("exec_host", hosts.slots);

  const double memory = FirstAboveZero({MibOf(told.Text("Resource_List.mem")), pro.memory_mib,
                                        MibOf(told.Text("Resource_List.pmem")) * cpus});
  job.requested_memory_mib = told.Total("the request for MiB of memory", memory, kMostMib);
  job.memory_mib =
      told.Total("the MiB of exec_vnode", FirstAboveZero({given.memory_mib, memory}), kMostMib);

  const double gpus = FirstAboveZero({count("Resource_List.ngpus"), torque.gpus, pro.gpus,
                                      counted.gpus, needed.gpus, GpusOfWholeJob(told)});
  const int32_t held = told.Total(
      "the count of GPUs",
      FirstAboveZero({CountSlots(told.Text("exec_gpus")).slots, given.gpus,
                      count("resource_assigned.ngpus"), gpus, count("resources_used.ngpus")}));
  if (cpus > 0 || gpus > 0)
    job.requested_gpus = std::max(told.Total("the request for GPUs", gpus), 0);
  if (held > 0) job.gpu_mix = names.Gpus(MixOf(told, held, pro.nodes > 0 ? pro : torque));
  ReadPbsUse(told, job);
}

}  // namespace daybook
