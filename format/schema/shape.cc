#include "format/schema/shape.h"

#include <utility>

namespace daybook {
namespace {

template <typename Member, typename Given>
Shape With(Shape shape, Member Shape::*member, const Given& value) {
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

Shape Shape::OrNull() const { return With(*this, &Shape::nullable, true); }
Shape Shape::Needed() const { return With(*this, &Shape::needed, true); }
Shape Shape::Since(int version) const { return With(*this, &Shape::since, version); }
Shape Shape::Until(int version) const { return With(*this, &Shape::until, version); }
Shape Shape::Per(double stored) const { return With(*this, &Shape::unit, stored); }
Shape Shape::Adds(Summing how) const { return With(*this, &Shape::summing, how); }
Shape Shape::Of(Resource which) const { return With(*this, &Shape::resource, which); }
Shape Shape::From(Binding where) const { return With(*this, &Shape::binding, where); }
Shape Shape::When(Condition known) const { return With(*this, &Shape::condition, known); }

const Shape* Shape::Find(absl::string_view key) const {
  for (const ShapeField& field : fields) {
    if (field.key == key) return &field.shape;
  }
  return nullptr;
}

void VisitFields(const Shape& object, int version,
                 absl::FunctionRef<void(const std::string&, const Shape&)> visit,
                 const std::string& prefix) {
  for (const ShapeField& field : object.fields) {
    if (!field.shape.InVersion(version)) continue;
    if (field.shape.kind == Shape::Kind::kObject) {
      VisitFields(field.shape, version, visit, prefix + field.key + ".");
    } else {
      visit(prefix + field.key, field.shape);
    }
  }
}

namespace shapes {

Shape Bool() { return {.kind = Shape::Kind::kBool}; }
Shape Count() { return {.kind = Shape::Kind::kInteger}; }
Shape Amount(int decimals) { return {.kind = Shape::Kind::kNumber, .decimals = decimals}; }
Shape Share() { return {.kind = Shape::Kind::kNumber, .most = 1, .decimals = 4}; }
Shape Quotient() { return Amount(4); }

Shape HoursOf(Resource resource) {
  return Amount().Per(static_cast<double>(kResourceTerms[resource].seconds_per_hour));
}

Shape Signed(Shape number) {
  number.least = -std::numeric_limits<double>::infinity();
  return number;
}

Shape CountBetween(int64_t least, int64_t most) {
  return {.kind = Shape::Kind::kInteger,
          .least = static_cast<double>(least),
          .most = static_cast<double>(most)};
}

Shape Text(Words words) { return {.kind = Shape::Kind::kText, .words = words}; }

Shape Choice(std::vector<std::string> choices) {
  return {.kind = Shape::Kind::kText, .choices = std::move(choices)};
}

Shape Object(std::vector<ShapeField> fields) {
  return {.kind = Shape::Kind::kObject, .fields = std::move(fields)};
}

Shape ListOf(Shape item) {
  return {.kind = Shape::Kind::kArray, .item = std::make_shared<const Shape>(std::move(item))};
}

Shape MapOf(Shape key, Shape item) {
  key.kind = Shape::Kind::kMap;
  key.item = std::make_shared<const Shape>(std::move(item));
  return key;
}

}  // namespace shapes
}  // namespace daybook
