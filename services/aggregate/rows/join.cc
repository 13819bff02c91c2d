#include "services/aggregate/rows/join.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

namespace daybook::aggregate {
namespace {

// Moves to the end every row whose id another row has, and a few others. Gives the first's index.
size_t SetRepeatedIdsApart(RowTable& table) {
  const absl::Span<Row> rows = table.rows.span();
  RepeatedIds repeated(rows.size());
  for (Row& row : rows) {
    row.joined = row.leads = false;
    repeated.Add(table.IdOf(row));
  }
  if (repeated.empty()) return rows.size();
  const auto alone = [&](const Row& row) { return !repeated.MayHold(table.IdOf(row)); };
  return std::partition(rows.begin(), rows.end(), alone) - rows.begin();
}

class Joiner {
 public:
  Joiner(RowTable& table, const JoinScope& scope) : table_(table), scope_(scope) {}

  JoinResult Run() {
    if (!std::exchange(table_.joined, true)) Join();
    KeepConcerned();
    if (dropped_) table_.rows.RemoveDropped();
    return std::move(result_);
  }

 private:
  void Join() {
    const absl::Span<Row> repeated = table_.rows.span().subspan(SetRepeatedIdsApart(table_));
    std::sort(repeated.begin(), repeated.end(),
              [&](const Row& a, const Row& b) { return Key(a) < Key(b); });
    ForEachGroup(
        repeated, [&](const Row& a, const Row& b) { return Key(a) == Key(b); },
        [&](absl::Span<Row> forms) { KeepLatestForm(forms); });
    SettleUnconfirmed();
    ForEachGroup(
        repeated, [&](const Row& a, const Row& b) { return Id(a) == Id(b); },
        [&](absl::Span<Row> namesakes) { Chain(namesakes); });
  }

  void Drop(Row& row) {
    row.dropped = true;
    dropped_ = true;
  }

  uint64_t Id(const Row& row) const { return table_.IdOf(row); }
  std::pair<uint64_t, Instant> Key(const Row& row) const { return {Id(row), row.submitted()}; }
  Interval Touched(const Row& row) const { return scope_.charging.Touched(table_, row); }

  // A total order on content. Past the times it only breaks ties, whatever the rows' order.
  bool IsEarlierForm(const Row& a, const Row& b) const {
    const auto progress = [&](const Row& row) {
      const Details details = table_.DetailsOf(row);
      // Where one of two joined dumps lacks a run's first steps, the other may lack its last. So an
      // unknown CPU time comes last.
      return std::tuple(row.times().progress(), details.elapsed_seconds, details.eligible,
                        row.submit, row.state(), static_cast<uint64_t>(details.used_cpu_seconds));
    };
    if (progress(a) != progress(b)) return progress(a) < progress(b);
    if (a.shape == b.shape && a.member == b.member) return false;
    const auto rest = [&](const Row& row) {
      const Shape& shape = table_.ShapeOf(row);
      std::vector<std::pair<std::string, int64_t>> gpus;
      for (const auto& part : table_.GpusOf(shape).parts_by_model) {
        gpus.emplace_back(table_.models[part.first], part.second);
      }
      return std::tuple(table_.GpusOf(shape).units, gpus, shape.cpus, shape.nodes, shape.memory_mib,
                        shape.billing, shape.time_limit_seconds, table_.partitions[shape.partition],
                        table_.qos[shape.qos], table_.accounts[table_.members[row.member].account],
                        table_.PersonOf(row).hash);
    };
    return rest(a) < rest(b);
  }

  void KeepLatestForm(absl::Span<Row> forms) {
    const Row* fresh = nullptr;
    const Row* stored = nullptr;
    for (const Row& form : forms) {
      const Row*& best = form.fresh ? fresh : stored;
      if (best == nullptr || IsEarlierForm(*best, form)) best = &form;
    }
    const Row latest =
        stored == nullptr ? *fresh : (fresh == nullptr ? *stored : Merge(*stored, *fresh));
    for (Row& form : forms) Drop(form);
    forms.front() = latest;
  }

  Row Merge(const Row& stored, const Row& fresh) const {
    if (stored.ended() && !Touched(stored).Overlaps(scope_.window) &&
        !Touched(fresh).Overlaps(scope_.window)) {
      return stored;
    }
    // The answer may correct a row, but an old dump cannot take it back to an earlier form.
    const bool outdated =
        !fresh.ended() &&
        (stored.ended() || table_.ShapeOf(fresh).gone_at != 0 || (stored.ran() && !fresh.ran()) ||
         table_.DetailsOf(stored).elapsed_seconds > table_.DetailsOf(fresh).elapsed_seconds);
    Row merged = outdated ? stored : fresh;
    // A dump of other days knows the run's CPU time no better than state does.
    Details details = table_.DetailsOf(merged);
    const auto holds_end = [&](const CoveredTime& covered) {
      return covered.time.Holds(merged.last_second());
    };
    if (stored.has_details && stored.end == merged.end && details.used_cpu_seconds == kUnknown &&
        std::none_of(scope_.covered.begin(), scope_.covered.end(), holds_end)) {
      details.used_cpu_seconds = table_.DetailsOf(stored).used_cpu_seconds;
      table_.SetDetails(merged, details);
    }
    merged.member = fresh.member;
    merged.fresh = true;
    merged.stored = true;
    return merged;
  }

  // The first covered time for which the answer should have held a stored row; null if none.
  const CoveredTime* Expecting(const Row& row) const {
    Interval shown = Touched(row);
    if (!row.ended() && table_.ShapeOf(row).gone_at == 0) shown.end = scope_.charging.now;
    // One person under two secrets would pass for two people.
    const bool can_complete = table_.PersonOf(row).secret == scope_.secret;
    for (const CoveredTime& covered : scope_.covered) {
      const bool beyond =
          (row.ended() && row.end < covered.first_end) || row.submitted() > covered.last_submit;
      if (shown.Overlaps(covered.time) && !(beyond && can_complete)) return &covered;
    }
    return nullptr;
  }

  // One log may give a run another id than the next does, as JobID and JobIDRaw do for arrays.
  void DropRenumbered(const std::vector<Row*>& unconfirmed) {
    // By member and start, the ends.
    absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> newcomers;
    for (const Row* row : unconfirmed) {
      if (row->ran()) newcomers.try_emplace({uint32_t{row->member}, row->start});
    }
    if (newcomers.empty()) return;
    for (const Row& row : table_.rows.span()) {
      if (row.dropped || row.stored || !Touched(row).Overlaps(scope_.window)) continue;
      const auto found = newcomers.find(std::pair(uint32_t{row.member}, row.start));
      if (found != newcomers.end()) found->second.push_back(row.end);
    }
    for (Row* row : unconfirmed) {
      if (!row->ran()) continue;
      const std::vector<uint32_t>& ends =
          newcomers.at(std::pair(uint32_t{row->member}, row->start));
      const auto same = [&](uint32_t end) { return !row->ended() || end == row->end; };
      if (std::any_of(ends.begin(), ends.end(), same)) Drop(*row);
    }
  }

  // Deals with the stored rows that the answer lacks.
  void SettleUnconfirmed() {
    std::vector<Row*> unconfirmed;
    for (Row& row : table_.rows.span()) {
      if (!row.dropped && !row.fresh) unconfirmed.push_back(&row);
    }
    DropRenumbered(unconfirmed);
    for (Row* row : unconfirmed) {
      const CoveredTime* covered = row->dropped ? nullptr : Expecting(*row);
      if (covered == nullptr) continue;
      result_.vanished_runs += row->ran() ? 1 : 0;
      if (row->ended()) result_.lacking.push_back(Touched(*row));
      if (covered->time.Holds(row->anchor())) {
        Drop(*row);
      } else {
        table_.SetGone(*row, covered->time.begin);
      }
    }
  }

  bool Continues(const Row& earlier, const Row& later) const {
    const Person& one = table_.PersonOf(earlier);
    const Person& other = table_.PersonOf(later);
    // Hashes of different secrets cannot be compared, so the account stands in for the person.
    const bool same_owner = one.secret == other.secret ? one.hash == other.hash
                                                       : table_.members[earlier.member].account ==
                                                             table_.members[later.member].account;
    return same_owner && IsRequeue(earlier.times(), later.times(), scope_.charging.longest_seconds);
  }

  // `rows` share an id, and are in the order of their submit times.
  void Chain(absl::Span<Row> rows) {
    const auto live = std::stable_partition(rows.begin(), rows.end(),
                                            [](const Row& row) { return !row.dropped; });
    ChainRequeues(
        rows.first(live - rows.begin()),
        [&](const Row& earlier, const Row& later) { return Continues(earlier, later); },
        [&](Row& earlier, Row& later) {
          later.joined = true;
          if (earlier.running() && table_.ShapeOf(earlier).gone_at == 0) {
            table_.SetGone(earlier, later.submitted());
          }
        });
  }

  // Marks the lead row of each job that stays, and drops the others.
  [[gnu::flatten]] void KeepConcerned() {
    const absl::Span<Row> rows = table_.rows.span();
    ForEachJob(rows, [&](const JobRows& job) {
      const auto keep = [&] { rows.data()[&job.lead() - rows.data()].leads = job.counts(); };
      // The usual job, on which the tests below would agree.
      if (job.last().ended() && job.first().ran() && scope_.window.Holds(job.first().start)) {
        return keep();
      }
      if (const Row& last = job.last();
          scope_.charging.IsRunaway(table_, last) && last.fresh && last.start < scope_.window.end) {
        result_.runaways.emplace_back(last.start, table_.DetailsOf(last).id);
      }
      const auto concerns = [&](const Row& row) {
        return row.stored || Touched(row).Overlaps(scope_.window);
      };
      const bool waits = !job.counts() && !job.last().ended();
      const bool queued = job.first().stored || job.first().submitted() < scope_.window.end;
      if (waits ? scope_.keep_waiting && queued
                : std::any_of(job.rows().begin(), job.rows().end(), concerns)) {
        return keep();
      }
      for (Row& row : rows.subspan(&job.first() - rows.data(), job.rows().size())) {
        Drop(row);
      }
    });
  }

  RowTable& table_;
  const JoinScope& scope_;
  JoinResult result_;
  bool dropped_ = false;
};

}  // namespace

JoinResult JoinRows(RowTable& table, const JoinScope& scope) { return Joiner(table, scope).Run(); }

void JoinAnswer(RowTable& table, const Charging& charging) {
  JoinRows(table, {.window = {0, 2 * kLate}, .charging = charging, .keep_waiting = true});
}

}  // namespace daybook::aggregate
