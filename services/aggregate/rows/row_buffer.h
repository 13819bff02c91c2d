// A growing array of rows. It uses realloc, which moves a large block by remapping its pages, where
// std::vector would hold two copies at once.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include <absl/types/span.h>

#include "services/aggregate/rows/row.h"

namespace daybook::aggregate {

class RowBuffer {
 public:
  // False when memory has run out.
  [[nodiscard]] bool MakeRoom(size_t more) {
    if (size_ + more <= capacity_) return true;
    const size_t capacity = (size_ + more) / 4 * 5 + 1024;
    void* grown = std::realloc(rows_.get(), capacity * sizeof(Row));
    if (grown == nullptr) return false;
    [[maybe_unused]] Row* moved = rows_.release();
    rows_.reset(static_cast<Row*>(grown));
    capacity_ = capacity;
    return true;
  }

  // The place for one more. There must be room.
  Row* Append() { return &rows_.get()[size_++]; }

  // Keeps the order of the rest.
  void RemoveDropped() {
    const absl::Span<Row> all = span();
    size_ = std::remove_if(all.begin(), all.end(), [](const Row& row) { return row.dropped; }) -
            all.begin();
  }

  absl::Span<Row> span() { return {rows_.get(), size_}; }
  absl::Span<const Row> span() const { return {rows_.get(), size_}; }

 private:
  struct Free {
    void operator()(Row* rows) const { std::free(rows); }
  };

  std::unique_ptr<Row, Free> rows_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace daybook::aggregate
