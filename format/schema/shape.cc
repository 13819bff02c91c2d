#include "format/schema/shape.h"

#include <utility>

namespace daybook {
namespace {

template <typename Member, typename Given>
JsonShape With(JsonShape shape, Member JsonShape::*member, const Given& value) {
  shape.*member = value;
  return shape;
}

}  // namespace

WordsTerms TermsOf(Words words) {
  using enum Words;
  constexpr const char* kHex = "hex digits of the right length";
  constexpr const char* kToken = "^[A-Za-z0-9_.:+/-]{1,64}$";
  constexpr std::pair<Words, WordsTerms> kTerms[] = {
      {kDate, {"a date", "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}},
      {kMonth, {"a month", "^[0-9]{4}-[0-9]{2}$"}},
      {kYear, {"a year", "^[0-9]{4}$"}},
      {kReportingYear, {"a reporting year", "^FY[0-9]{4}$"}},
      {kTimestamp,
       {"a time with its offset",
        "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}[+-][0-9]{2}:[0-9]{2}$"}},
      {kDigest, {kHex, "^[0-9a-f]{64}$"}},
      {kLedgerId, {kHex, "^[0-9a-f]{32}$"}},
      {kSignature, {kHex, "^[0-9a-f]{128}$"}},
      {kFilePath, {"the path of a published file", "^_?data/[a-z0-9/-]+\\.json$"}},
      {kDisplayFigure, {"a figure", "^[0-9]+(\\.[0-9])?[kMB]?$"}},
      {kGroupText, {"that of a listed group"}},
      {kDepartment, {"a listed department"}},
      {kDivision, {"a listed division"}},
      {kPartition, {"a listed partition", kToken}},
      {kQos, {"a listed QOS", kToken}},
      {kGpuModel, {"a listed GPU model", kToken}}};
  for (const auto& [kind, terms] : kTerms) {
    if (kind == words) return terms;
  }
  return {};
}

JsonShape JsonShape::OrNull() const { return With(*this, &JsonShape::nullable, true); }
JsonShape JsonShape::Needed() const { return With(*this, &JsonShape::needed, true); }
JsonShape JsonShape::Since(int version) const { return With(*this, &JsonShape::since, version); }
JsonShape JsonShape::Until(int version) const { return With(*this, &JsonShape::until, version); }
JsonShape JsonShape::Per(double stored) const { return With(*this, &JsonShape::unit, stored); }
JsonShape JsonShape::Adds(Summing how) const { return With(*this, &JsonShape::summing, how); }
JsonShape JsonShape::Of(Resource which) const { return With(*this, &JsonShape::resource, which); }
JsonShape JsonShape::From(Binding where) const { return With(*this, &JsonShape::binding, where); }
JsonShape JsonShape::When(Condition known) const {
  return With(*this, &JsonShape::condition, known);
}

const JsonShape* JsonShape::Find(absl::string_view key) const {
  for (const ShapeField& field : fields) {
    if (field.key == key) return &field.shape;
  }
  return nullptr;
}

void VisitFields(const JsonShape& object, int version,
                 absl::FunctionRef<void(const std::string&, const JsonShape&)> visit,
                 const std::string& prefix) {
  std::string path;
  for (const ShapeField& field : object.fields) {
    if (!field.shape.InVersion(version)) continue;
    path.assign(prefix).append(field.key);
    if (field.shape.kind == JsonShape::Kind::kObject) {
      VisitFields(field.shape, version, visit, path += '.');
    } else {
      visit(path, field.shape);
    }
  }
}

namespace shapes {

JsonShape Bool() { return {.kind = JsonShape::Kind::kBool}; }
JsonShape Count() { return {.kind = JsonShape::Kind::kInteger}; }
JsonShape Amount(int decimals) { return {.kind = JsonShape::Kind::kNumber, .decimals = decimals}; }
JsonShape Share() { return {.kind = JsonShape::Kind::kNumber, .most = 1, .decimals = 4}; }
JsonShape Quotient() { return Amount(4); }

JsonShape HoursOf(Resource resource) {
  return Amount().Per(static_cast<double>(kResourceTerms[resource].seconds_per_hour));
}

JsonShape Signed(JsonShape number) {
  number.least = -std::numeric_limits<double>::infinity();
  return number;
}

JsonShape CountBetween(int64_t least, int64_t most) {
  return {.kind = JsonShape::Kind::kInteger,
          .least = static_cast<double>(least),
          .most = static_cast<double>(most)};
}

JsonShape Text(Words words) { return {.kind = JsonShape::Kind::kText, .words = words}; }

JsonShape Choice(std::vector<std::string> choices) {
  return {.kind = JsonShape::Kind::kText, .choices = std::move(choices)};
}

JsonShape Object(std::vector<ShapeField> fields) {
  return {.kind = JsonShape::Kind::kObject, .fields = std::move(fields)};
}

JsonShape ListOf(JsonShape item) {
  return {.kind = JsonShape::Kind::kArray,
          .item = std::make_shared<const JsonShape>(std::move(item))};
}

JsonShape MapOf(JsonShape key, JsonShape item) {
  key.kind = JsonShape::Kind::kMap;
  key.item = std::make_shared<const JsonShape>(std::move(item));
  return key;
}

}  // namespace shapes
}  // namespace daybook
