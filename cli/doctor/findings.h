// What `daybook doctor` has found, and how it is shown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "daybook/v1/common.pb.h"

namespace daybook::cli {

class DoctorFindings {
 public:
  void Add(const v1::Finding& finding) { all_.push_back(finding); }

  int64_t Count(v1::Finding::Level level) const;
  std::string Text() const;
  std::string Json() const;

 private:
  std::vector<v1::Finding> all_;
};

}  // namespace daybook::cli
