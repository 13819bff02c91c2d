#include "format/verify/shape_check.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "common/base/status.h"

namespace daybook {
namespace {

// The check of a file stops after this many.
constexpr int kMostShapeProblems = 100;
// A billion hours a day would still leave room for centuries. Counts may be of bytes.
constexpr double kLargestForeignNumber = 1e11;
constexpr double kLargestForeignCount = 0x1p60;

absl::string_view ViewOf(std::string_view text) { return {text.data(), text.size()}; }

std::string OutsideVocabulary(const JsonShape& shape) {
  return "is outside the vocabulary: it must be " +
         (shape.words == Words::kChoice ? "one of " + absl::StrJoin(shape.choices, ", ")
                                        : TermsOf(shape.words).expected);
}

class ShapeWalk {
 public:
  // A foreign file has no version.
  ShapeWalk(std::optional<int> version, const Vocabulary& vocabulary, const Complain& complain)
      : foreign_(!version),
        version_(version.value_or(0)),
        vocabulary_(vocabulary),
        complain_(complain) {}

  bool clean() const { return problems_ == 0; }

  void Value(Element value, const JsonShape& shape) {
    if (value.is_null() && (shape.nullable || (foreign_ && !shape.needed))) return;
    switch (shape.kind) {
      case JsonShape::Kind::kObject:
        return value.is_object() ? Object(value, shape) : Fail("must be an object");
      case JsonShape::Kind::kMap:
        return value.is_object() ? Map(value, shape) : Fail("must be an object");
      case JsonShape::Kind::kArray:
        return value.is_array() ? Array(value, shape) : Fail("must be a list");
      case JsonShape::Kind::kBool:
        return value.is_bool() ? void() : Fail("must be true or false");
      case JsonShape::Kind::kInteger:
        return IsWhole(value) ? Number(value, shape) : Fail("must be a whole number");
      case JsonShape::Kind::kNumber:
        return value.is_number() ? Number(value, shape) : Fail("must be a number");
      case JsonShape::Kind::kText:
        return value.is_string() ? Text(value, shape) : Fail("must be a string");
    }
  }

 private:
  // One step of the way to a value: a key that is known to be safe to show, or else an index.
  struct Step {
    absl::string_view key;
    size_t index = 0;
  };

  bool IsWhole(Element value) const {
    if (value.is_int64()) return true;
    const std::optional<double> number = Json(value).Number();
    return foreign_ && number && *number == std::floor(*number);
  }

  // In a foreign file, only dates, months and years must have their form.
  bool Allows(const JsonShape& shape, absl::string_view text) const {
    const bool period = shape.words == Words::kDate || shape.words == Words::kMonth ||
                        shape.words == Words::kYear || shape.words == Words::kReportingYear;
    return (foreign_ && !period) || vocabulary_.Allows(shape, text);
  }

  bool exhausted() const { return problems_ >= kMostShapeProblems; }

  template <typename... Parts>
  void Fail(const Parts&... parts) {
    ++problems_;
    std::string place;
    for (const Step& step : steps_) {
      if (step.key.empty()) {
        absl::StrAppend(&place, "[", step.index, "]");
      } else {
        absl::StrAppend(&place, place.empty() ? "" : ".", step.key);
      }
    }
    complain_(place, absl::StrCat(parts...));
  }

  void Descend(Step step, Element value, const JsonShape& shape) {
    steps_.push_back(step);
    Value(value, shape);
    steps_.pop_back();
  }

  void Number(Element value, const JsonShape& shape) {
    const double number = value.get_double().value_unsafe();
    if (foreign_) {
      const bool count = shape.kind == JsonShape::Kind::kInteger;
      const double most = count ? kLargestForeignCount : kLargestForeignNumber;
      const double least = shape.least < 0 ? -most : 0;
      if (number < least || number > most) Fail("must be a number from ", least, " to ", most);
      return;
    }
    if (adopted_ || (number >= shape.least && number <= shape.most)) return;
    if (number < 0) return Fail("is negative");
    Fail("must be from ", shape.least, " to ", shape.most);
  }

  void Text(Element value, const JsonShape& shape) {
    if (!Allows(shape, ViewOf(value.get_string().value_unsafe()))) Fail(OutsideVocabulary(shape));
  }

  void Array(Element value, const JsonShape& shape) {
    size_t index = 0;
    const simdjson::dom::array items = value.get_array().value_unsafe();
    for (const Element item : items) {
      if (exhausted()) return;
      Descend({.index = index++}, item, *shape.item);
    }
  }

  void Map(Element value, const JsonShape& shape) {
    absl::flat_hash_set<absl::string_view> seen;
    size_t number = 0;
    const simdjson::dom::object entries = value.get_object().value_unsafe();
    for (const simdjson::dom::key_value_pair entry : entries) {
      if (exhausted()) return;
      const absl::string_view key = ViewOf(entry.key);
      ++number;
      if (!Allows(shape, key)) {
        Fail("key number ", number, " ", OutsideVocabulary(shape));
      } else if (foreign_) {
        // The key may be someone's name, so the place has its number.
        Descend({.index = number - 1}, entry.value, *shape.item);
      } else if (!seen.insert(key).second) {
        Fail("has the duplicate key ", key);
      } else {
        Descend({key}, entry.value, *shape.item);
      }
    }
  }

  // Keys mostly come in the schema's order, so the search starts after the last one found.
  size_t FindField(const JsonShape& shape, absl::string_view key, size_t start) const {
    const size_t count = shape.fields.size();
    for (size_t i = 0; i < count; ++i) {
      const size_t place = start + i < count ? start + i : start + i - count;
      const ShapeField& field = shape.fields[place];
      if (field.key == key && (foreign_ || field.shape.InVersion(version_))) return place;
    }
    return count;
  }

  void Object(Element value, const JsonShape& shape) {
    const bool was_adopted = adopted_;
    if (std::string_view period;
        !shape.period_key.empty() && value[shape.period_key].get(period) == simdjson::SUCCESS) {
      adopted_ = vocabulary_.Adopts(ViewOf(period));
    }
    uint64_t seen = 0;
    size_t number = 0;
    size_t next = 0;
    const simdjson::dom::object entries = value.get_object().value_unsafe();
    for (const simdjson::dom::key_value_pair entry : entries) {
      if (exhausted()) return;
      ++number;
      const size_t place = FindField(shape, ViewOf(entry.key), next);
      if (place == shape.fields.size()) {
        if (!foreign_) Fail("key number ", number, " is an unknown key");
      } else if ((seen >> place & 1) != 0) {
        Fail("has the duplicate key ", shape.fields[place].key);
      } else {
        seen |= uint64_t{1} << place;
        next = place + 1;
        Descend({shape.fields[place].key}, entry.value, shape.fields[place].shape);
      }
    }
    RequireFields(value, shape, seen);
    adopted_ = was_adopted;
  }

  void RequireFields(Element value, const JsonShape& shape, uint64_t seen) {
    for (size_t place = 0; place < shape.fields.size(); ++place) {
      const ShapeField& field = shape.fields[place];
      if ((seen >> place & 1) == 0 && IsRequired(field, value)) Fail("lacks the key ", field.key);
    }
  }

  bool IsRequired(const ShapeField& field, Element object) const {
    if (foreign_) return field.shape.needed;
    if (!field.shape.InVersion(version_)) return false;
    return field.presence == ShapeField::Presence::kAlways ||
           (field.presence == ShapeField::Presence::kWhenAvailable &&
            Json(object).Flag("available"));
  }

  bool foreign_;
  int version_;
  const Vocabulary& vocabulary_;
  const Complain& complain_;
  std::vector<Step> steps_;
  bool adopted_ = false;
  int problems_ = 0;
};

}  // namespace

bool CheckShape(const Json& top, const JsonShape& shape, int version, const Vocabulary& vocabulary,
                const Complain& complain) {
  ShapeWalk walk(version, vocabulary, complain);
  walk.Value(top.element(), shape);
  return walk.clean();
}

absl::Status CheckForeignShape(const Json& top, const JsonShape& shape) {
  absl::Status first;
  const Complain complain = [&first](const std::string& place, const std::string& message) {
    first.Update(Failure(place.empty() ? "the whole" : place, " ", message));
  };
  const Vocabulary any;
  ShapeWalk(std::nullopt, any, complain).Value(top.element(), shape.Needed());
  return first;
}

}  // namespace daybook
