// A month's jobs by size class, with the classes that rest on too few people withheld.
#pragma once

#include <cstdint>
#include <map>

#include "daybook/v1/day.pb.h"
#include "daybook/v1/figures.pb.h"
#include "services/privacy-gate/rules/people.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

class WorkloadSum {
 public:
  void Add(const v1::Day& day);
  // Sets the two tables.
  void Release(const Rules& rules, v1::WorkloadFigures& figures) const;

 private:
  struct Bin {
    v1::WorkloadBin sum;
    People people;
  };
  using Table = std::map<int32_t, Bin>;

  static void AddBin(const v1::WorkloadBin& bin, uint64_t secret, Table& table);
  // Gives the people of the bins that it withholds.
  static People ReleaseTable(const Table& table, int64_t k,
                             google::protobuf::RepeatedPtrField<v1::BinFigures>& bins);
  void AddCover(const People& behind_gpus, People behind_nodes, int64_t k,
                v1::WorkloadFigures& figures) const;

  Table by_gpus_;
  Table by_nodes_;
};

}  // namespace daybook::gate
