#include "cli/demo/scenario.h"

#include <absl/strings/str_format.h>

namespace daybook::cli::demo {
namespace {

constexpr char kDemoCluster[] =
    R"(# A made-up cluster. Its prices and carbon factors are made up too.
gpu_models:
  a40: {display: "NVIDIA A40", memory_gb: 48, tflops_fp16_dense: 149.7}
  a100: {display: "NVIDIA A100", memory_gb: 80, tflops_fp16_dense: 312.0}
  h100: {display: "NVIDIA H100", memory_gb: 80, tflops_fp16_dense: 989.4}
capacity_timeline:
  - {effective: %1$s, gpus: {a40: %3$d, a100: %4$d}}
  - {effective: %2$s, gpus: {a40: %3$d, a100: %4$d, h100: %5$d}}
cloud_pricing:
  basis: on-demand
  source: "https://cloud.example/gpu-prices"
  asof: %2$s
  usd_per_gpu_hour: {a40: 1.10, a100: 3.20, h100: 6.50}
carbon:
  pue: 1.35
  grams_per_kwh: 410
  source: "https://grid.example/intensity"
  asof: %2$s
filesystems:
  - {name: projects, display: "Project space", dataset: tank/projects}
  - {name: scratch, display: "Scratch", dataset: fast/scratch, kind: scratch}
  - {name: home, display: "Home folders", dataset: home}
)";

constexpr char kDemoSources[] = R"(cluster_name: Juniper
timezone: %s
privacy:
  k_anonymity: 3
  resettle_days: 7
  protection: differencing
site:
  title: Juniper, a demonstration cluster
  contact: research-computing@university.example
)";

}  // namespace

const std::vector<Lab>& Labs() {
  static constexpr char kPhysical[] = "Physical Sciences";
  static constexpr char kLife[] = "Life Sciences";
  static constexpr char kSocial[] = "Social Sciences";
  static const std::vector<Lab> labs = {
      {"langmodels", "Language Models Lab", "Computer Science", kPhysical, "lab", 30},
      {"vision", "Machine Vision Lab", "Computer Science", kPhysical, "lab", 22},
      {"folding", "Protein Folding Group", "Biochemistry", kLife, "lab", 18},
      {"cosmo", "Cosmology Simulations", "Astronomy", kPhysical, "lab", 15},
      {"climate", "Climate Dynamics Lab", "Earth Sciences", kPhysical, "lab", 13},
      {"imaging", "Medical Imaging Core", "Radiology", kLife, "core", 12},
      {"neuro", "Neural Circuits Lab", "Neuroscience", kLife, "lab", 11},
      {"materials", "Materials Discovery Group", "Chemistry", kPhysical, "lab", 9},
      {"genomics", "Genomics Core", "Genetics", kLife, "core", 9},
      {"dataclinic", "Data Science Clinic", "Statistics", kPhysical, "clinic", 8},
      {"markets", "Market Design Lab", "Economics", kSocial, "lab", 6},
      {"speech", "Speech and Dialect Lab", "Linguistics", "Humanities", "lab", 5},
      {"cities", "Urban Mobility Project", "Sociology", kSocial, "lab", 4},
      {"scripts", "Ancient Scripts Project", "Classics", "Humanities", "lab", 2},
      {"topology", "Applied Topology Group", "Mathematics", kPhysical, "lab", 1},
      {"ml301", "Deep Learning (course)", "Computer Science", kPhysical, "course", 90},
      {"starter", nullptr, nullptr, nullptr, "other", 26},
      {"partner", nullptr, nullptr, nullptr, "other", 5},
  };
  return labs;
}

Scenario::Scenario(const Calendar& calendar, Instant now)
    : calendar(calendar),
      now(now),
      today(calendar.DateOf(now)),
      first(absl::CivilMonth(today) - 12),
      expansion(absl::CivilMonth(today) - 4) {
  const auto at = [&](int day, int hour) {
    return calendar.Start(first + day) + hour * kSecondsPerHour;
  };
  // The cooling fails, and later one node waits for a part.
  for (size_t pool = 0; pool + 1 < kPools.size(); ++pool) {
    outages.push_back({pool, kPools[pool].nodes, at(137, 15), at(139, 11)});
  }
  outages.push_back({1, 1, at(300, 9), at(312, 14)});
}

int Scenario::InstalledGpus(size_t pool, Date date) const {
  return pool + 1 == kPools.size() && date < expansion ? 0 : kPools[pool].nodes * kGpusPerNode;
}

int Scenario::DownGpus(size_t pool, Instant instant) const {
  int nodes = 0;
  for (const Outage& outage : outages) {
    if (outage.pool == pool && outage.from <= instant && instant < outage.to) nodes += outage.nodes;
  }
  return nodes * kGpusPerNode;
}

ConfigTexts Scenario::Configuration() const {
  ConfigTexts texts;
  texts.cluster =
      absl::StrFormat(kDemoCluster, FormatDate(first), FormatDate(expansion),
                      InstalledGpus(0, today), InstalledGpus(1, today), InstalledGpus(2, today));
  texts.sources = absl::StrFormat(kDemoSources, kZone);
  texts.groups = "partitions: [general, dev, cpu]\nqos: [normal, interactive]\naccounts:\n";
  for (const Lab& lab : Labs()) {
    if (lab.name == nullptr) continue;
    absl::StrAppendFormat(&texts.groups,
                          "  %s: {display_name: \"%s\", department: %s, division: %s, type: %s}\n",
                          lab.account, lab.name, lab.department, lab.division, lab.type);
  }
  return texts;
}

}  // namespace daybook::cli::demo
