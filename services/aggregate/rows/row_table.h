// Rows, and the tables that they index. One thread at a time may use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "common/base/interned.h"
#include "joblog/job/resource.h"
#include "services/aggregate/rows/row.h"
#include "services/aggregate/rows/row_buffer.h"

namespace daybook::aggregate {

struct Person {
  bool operator==(const Person&) const = default;

  uint64_t hash = 0;
  // The fingerprint of the secret that made the hash.
  uint64_t secret = 0;
};

// A person in an account.
struct Member {
  bool operator==(const Member&) const = default;

  uint32_t person = 0;
  uint32_t account = 0;
};

// Cards are counted in parts, so that sums do not depend on their order. Sevenths, and the usual
// numbers of shards, are exact.
inline constexpr int64_t kPartsPerCard = 504'000;

// Parts of cards times seconds, as seconds of whole cards.
template <typename Whole>
int64_t CardSeconds(Whole part_seconds) {
  return static_cast<int64_t>((part_seconds + kPartsPerCard / 2) / kPartsPerCard);
}

// A run's GPUs.
struct Gpus {
  bool operator==(const Gpus&) const = default;
  template <typename State>
  friend State AbslHashValue(State state, const Gpus& gpus) {
    return State::combine(std::move(state), gpus.parts_by_model, gpus.units);
  }

  // In the order of the models' names. The parts are positive.
  std::vector<std::pair<uint32_t, int64_t>> parts_by_model;
  int64_t parts = 0;
  // Slurm's own count of gres/gpu; kUnknown in a log that cannot record GPUs.
  int32_t units = 0;
};

struct RowTable {
  const Shape& ShapeOf(const Row& row) const { return shapes[row.shape]; }
  const Person& PersonOf(const Row& row) const { return people[members[row.member].person]; }
  const Gpus& GpusOf(const Shape& shape) const { return gpu_mixes[shape.gpu_mix]; }
  // What a run holds, in Slurm's own units, or kUnknown.
  ByResource<int64_t> CountsOf(const Shape& shape) const {
    return {{GpusOf(shape).units, shape.cpus, shape.memory_mib}};
  }

  uint64_t IdOf(const Row& row) const {
    return row.has_details ? details[row.id_or_place].id : row.id_or_place;
  }
  Details DetailsOf(const Row& row) const {
    if (row.has_details) return details[row.id_or_place];
    return {row.id_or_place, row.eligible_at_submit ? row.submit : 0,
            row.elapsed_is_span ? static_cast<int32_t>(row.span()) : kUnknown};
  }

  // Whether DetailsOf would give `more` for a row with these times that has no details.
  static bool AreImplied(const Details& more, uint32_t submit, int64_t span) {
    return more.id >> 32 == 0 && more.used_cpu_seconds == kUnknown &&
           (more.eligible == 0 || more.eligible == submit) &&
           (more.elapsed_seconds == kUnknown || more.elapsed_seconds == span);
  }
  void SetDetails(Row& row, const Details& more) {
    row.has_details = true;
    row.id_or_place = details.size();
    details.push_back(more);
  }

  // For the rows from `first` on, which have just been added.
  void NoteRowsFrom(size_t first) {
    for (const Row& row : rows.span().subspan(first)) {
      first_time = std::min(first_time, std::min(row.submitted(), row.anchor()));
      last_time = std::max(last_time, std::max(row.submitted(), Instant{row.end}));
      if (row.running()) had_open_run = true;
    }
    if (first < rows.span().size()) joined = false;
  }

  void SetGone(Row& row, Instant from) {
    Shape shape = ShapeOf(row);
    shape.gone_at = from;
    row.shape = shapes.Add(shape);
    row.gone = from != 0;
  }

  RowBuffer rows;
  // Of all the rows that it has had: the first Submit, Start or End; the last Submit or End; and
  // whether one was a run without an End.
  Instant first_time = kLate;
  Instant last_time = 0;
  bool had_open_run = false;
  // No row has been added since JoinRows.
  bool joined = false;
  std::deque<Details> details;
  Interned<Member, BytesHash> members;
  Interned<Shape, BytesHash> shapes;
  Interned<Person, BytesHash> people;
  Interned<Gpus> gpu_mixes;
  Interned<std::string> accounts;
  Interned<std::string> partitions;
  Interned<std::string> qos;
  Interned<std::string> models;
};

}  // namespace daybook::aggregate
