#include "services/privacy-gate/figures/workload.h"

#include "services/privacy-gate/figures/sums.h"

namespace daybook::gate {
namespace {

void SetBinFigures(const v1::WorkloadBin& sum, v1::BinFigures& bin) {
  bin.set_jobs(sum.jobs());
  bin.set_used_hours(Hours(sum.used_seconds()));
  if (sum.wait_samples() > 0) {
    bin.set_mean_wait_hours(Hours(sum.wait_seconds()) / static_cast<double>(sum.wait_samples()));
  }
  if (sum.limited_jobs() > 0) bin.set_requested_hours(Hours(sum.limited_requested_seconds()));
  if (const auto share = Ratio(sum.limited_used_seconds(), sum.limited_requested_seconds())) {
    bin.set_request_used_share(*share);
  }
}

}  // namespace

void WorkloadSum::Add(const v1::Day& day) {
  for (const auto& bin : day.workload_by_gpus()) AddBin(bin, day.secret_fingerprint(), by_gpus_);
  for (const auto& bin : day.workload_by_nodes()) AddBin(bin, day.secret_fingerprint(), by_nodes_);
}

void WorkloadSum::Release(const Rules& rules, v1::WorkloadFigures& figures) const {
  const People behind_gpus = ReleaseTable(by_gpus_, rules.k(), *figures.mutable_by_gpus());
  const People behind_nodes = ReleaseTable(by_nodes_, rules.k(), *figures.mutable_by_nodes());
  if (rules.differencing()) AddCover(behind_gpus, behind_nodes, rules.k(), figures);
}

void WorkloadSum::AddBin(const v1::WorkloadBin& bin, uint64_t secret, Table& table) {
  if (bin.jobs() == 0) return;
  Bin& entry = table[bin.from()];
  v1::WorkloadBin& sum = entry.sum;
  sum.set_jobs(sum.jobs() + bin.jobs());
  sum.set_used_seconds(sum.used_seconds() + bin.used_seconds());
  sum.set_wait_seconds(sum.wait_seconds() + bin.wait_seconds());
  sum.set_wait_samples(sum.wait_samples() + bin.wait_samples());
  sum.set_limited_jobs(sum.limited_jobs() + bin.limited_jobs());
  sum.set_limited_requested_seconds(sum.limited_requested_seconds() +
                                    bin.limited_requested_seconds());
  sum.set_limited_used_seconds(sum.limited_used_seconds() + bin.limited_used_seconds());
  for (const uint64_t person : bin.people()) entry.people.Add(secret, person);
}

People WorkloadSum::ReleaseTable(const Table& table, int64_t k,
                                 google::protobuf::RepeatedPtrField<v1::BinFigures>& bins) {
  People withheld;
  for (const auto& [from, entry] : table) {
    v1::BinFigures& bin = *bins.Add();
    bin.set_from(from);
    if (entry.people.AtLeast() >= k) {
      SetBinFigures(entry.sum, bin);
    } else {
      withheld.Add(entry.people);
    }
  }
  return withheld;
}

// Both tables hold the same jobs, so one's sum less the other's is the difference of what they
// withhold. Node classes are withheld, smallest first, until that rests on k people.
void WorkloadSum::AddCover(const People& behind_gpus, People behind_nodes, int64_t k,
                           v1::WorkloadFigures& figures) const {
  if (behind_gpus.empty() && behind_nodes.empty()) return;
  if (behind_gpus.AtLeastOutside(behind_nodes) >= k) return;
  while (behind_nodes.AtLeastOutside(behind_gpus) < k) {
    v1::BinFigures* smallest = nullptr;
    for (v1::BinFigures& bin : *figures.mutable_by_nodes()) {
      if (bin.has_jobs() && (smallest == nullptr || bin.jobs() < smallest->jobs())) smallest = &bin;
    }
    if (smallest == nullptr) return;
    const int32_t from = smallest->from();
    behind_nodes.Add(by_nodes_.at(from).people);
    smallest->Clear();
    smallest->set_from(from);
  }
}

}  // namespace daybook::gate
