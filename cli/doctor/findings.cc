#include "cli/doctor/findings.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "common/base/text.h"
#include "common/json/writer.h"

namespace daybook::cli {
namespace {

absl::string_view LevelName(v1::Finding::Level level) {
  if (level == v1::Finding::LEVEL_OK) return "ok";
  if (level == v1::Finding::LEVEL_OFF) return "off";
  return level == v1::Finding::LEVEL_FAULT ? "fault" : "warning";
}

}  // namespace

int64_t DoctorFindings::Count(v1::Finding::Level level) const {
  return std::ranges::count(all_, level, &v1::Finding::level);
}

std::string DoctorFindings::Text() const {
  int width = 0;
  for (const v1::Finding& finding : all_) {
    width = std::max(width, static_cast<int>(finding.subject().size()));
  }
  std::string text;
  for (const v1::Finding& finding : all_) {
    const bool fault = finding.level() == v1::Finding::LEVEL_FAULT;
    absl::StrAppendFormat(&text, "%-9s%-*s  %s\n", fault ? "FAULT" : LevelName(finding.level()),
                          width, finding.subject(), finding.detail());
    if (finding.remedy().empty()) continue;
    absl::StrAppendFormat(&text, "%-9s%-*s  remedy: %s\n", "", width, "", finding.remedy());
  }
  return absl::StrCat(text, "\n", Counted(Count(v1::Finding::LEVEL_FAULT), "fault"), ", ",
                      Counted(Count(v1::Finding::LEVEL_WARNING), "warning"), "\n");
}

std::string DoctorFindings::Json() const {
  JsonWriter json;
  json.BeginObject().Key("ok").Bool(Count(v1::Finding::LEVEL_FAULT) == 0);
  json.Key("faults").Integer(Count(v1::Finding::LEVEL_FAULT));
  json.Key("warnings").Integer(Count(v1::Finding::LEVEL_WARNING));
  json.Key("findings").BeginArray();
  for (const v1::Finding& finding : all_) {
    json.BeginObject().Key("level").String(LevelName(finding.level()));
    json.Key("subject").String(finding.subject()).Key("detail").String(finding.detail());
    json.Key("remedy").StringOrNull(finding.remedy()).EndObject();
  }
  json.EndArray().EndObject();
  return std::move(json).Finish();
}

}  // namespace daybook::cli
