#include "format/history/read_record.h"

#include "common/base/encoding.h"
#include "common/base/status.h"
#include "format/schema/figures.h"
#include "format/verify/shape_check.h"

namespace daybook {

absl::StatusOr<Json> ParseForeign(const Path& file, absl::string_view bytes, const JsonShape& shape,
                                  DocumentParser& parser) {
  absl::StatusOr<Json> top = parser.Parse(WithoutMark(bytes));
  RETURN_IF_ERROR(At(file.string(), top.ok() ? CheckForeignShape(*top, shape) : top.status()));
  return top;
}

FieldValue StoredValue(const Json& value, const JsonShape& shape) {
  if (shape.kind == JsonShape::Kind::kText) return value.Text();
  if (shape.kind == JsonShape::Kind::kBool) return value.Flag();
  if (shape.unit == 1 && value.Integer()) return value.Integer();
  return value.Number().value_or(0) * shape.unit;
}

void ReadRecord(const Json& value, const JsonShape& shape, FigureRecord& record) {
  if (!value.present()) return;
  FigureRecord& target =
      shape.resource ? MutableResource(static_cast<v1::Figures&>(record), *shape.resource) : record;
  const Binding& binding = shape.binding;
  if (shape.kind == JsonShape::Kind::kObject) {
    FigureRecord& part = binding.add == nullptr ? target : binding.add(target);
    for (const ShapeField& field : shape.fields)
      ReadRecord(value.Member(field.key), field.shape, part);
  } else if (binding.add != nullptr) {
    for (const Json& item : value.Items()) ReadRecord(item, *shape.item, binding.add(target));
    for (const auto& [key, item] : value.Members()) {
      FigureRecord& entry = binding.add(target);
      binding.set(entry, key);
      ReadRecord(item, *shape.item, entry);
    }
  } else if (binding.numbers != nullptr) {
    for (const Json& item : value.Items()) binding.set(target, StoredValue(item, *shape.item));
  } else if (binding.set != nullptr) {
    binding.set(target, StoredValue(value, shape));
  }
}

}  // namespace daybook
