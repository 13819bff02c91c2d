// Fills the tables that a log's jobs index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "joblog/job/job.h"
#include "joblog/text/text_map.h"

namespace daybook {

inline constexpr size_t kLongestName = 1024;
inline constexpr size_t kMostNames = 500'000;
inline constexpr size_t kMostNameBytes = size_t{32} << 20;

// Each call gives a name's place in its table, adding it if it is new. A name is
// any text, and is trimmed; a PaddedText is found sooner. For one
// thread.
class Interner {
 public:
  uint32_t User(const auto& name) { return Intern(users_, names_.users, name); }
  uint32_t Account(const auto& name) { return Intern(accounts_, names_.accounts, name); }
  uint32_t Partition(const auto& name) { return Intern(partitions_, names_.partitions, name); }
  uint32_t Qos(const auto& name) { return Intern(qos_, names_.qos, name); }
  uint32_t Cluster(const auto& name) { return Intern(clusters_, names_.clusters, name); }
  uint32_t FlagSet(const auto& name) { return Intern(flag_sets_, names_.flag_sets, name); }

  uint32_t Gpus(const GpuMix& mix);
  // So many of no stated model.
  uint32_t Gpus(int32_t count);
  void SetGpusUnknown(bool unknown) { names_.gpus_unknown = unknown; }

  const JobNames& names() const { return names_; }
  // Not null once a name was given entry 0 for passing a limit above, or for not being UTF-8. It is
  // the cause with which the reading must then fail.
  const char* fault() const { return fault_; }

 private:
  struct Index {
    bool lower_case = false;
    // Has each name as it was written, and as it is kept.
    TextMap<uint32_t> places;
  };

  uint32_t Intern(Index& index, std::vector<std::string>& table, const auto& name) {
    const uint32_t* place = index.places.Find(name);
    return place != nullptr ? *place : Add(index, table, name);
  }
  [[gnu::noinline, gnu::cold]] uint32_t Add(Index& index, std::vector<std::string>& table,
                                            absl::string_view name);
  // False after setting the fault.
  bool Admit(absl::string_view name);

  JobNames names_;
  Index users_{true};
  Index accounts_{true};
  Index partitions_;
  Index qos_;
  Index clusters_;
  Index flag_sets_;
  TextMap<uint32_t> gpu_mixes_;
  absl::flat_hash_map<int32_t, uint32_t> gpu_counts_;
  size_t entries_ = 0;
  size_t bytes_ = 0;
  const char* fault_ = nullptr;
};

}  // namespace daybook
