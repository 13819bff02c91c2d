#include "format/schema/writer.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "format/release/paths.h"
#include "format/schema/figures.h"
#include "format/schema/files.h"

namespace daybook {
namespace {

bool IsBound(const JsonShape& shape) {
  const Binding& binding = shape.binding;
  return shape.kind == JsonShape::Kind::kObject || binding.get != nullptr ||
         binding.parts != nullptr || binding.numbers != nullptr;
}

// An object of plain values, such as a row, or a list of numbers.
bool FitsOneLine(const JsonShape& shape) {
  if (shape.kind == JsonShape::Kind::kArray) {
    return shape.item->kind == JsonShape::Kind::kInteger ||
           shape.item->kind == JsonShape::Kind::kNumber;
  }
  return shape.kind == JsonShape::Kind::kObject &&
         std::ranges::none_of(shape.fields, [](const ShapeField& field) {
           return field.shape.kind == JsonShape::Kind::kObject || field.shape.item;
         });
}

}  // namespace

FileWriter::FileWriter(absl::string_view path) { Push(SchemaOfFile(path)->shape); }

FileWriter& FileWriter::Set(absl::string_view key, const FieldValue& value) {
  WriteValue(Begin(key), value);
  return *this;
}

FileWriter& FileWriter::Open(absl::string_view key) {
  Push(Begin(key));
  return *this;
}

FileWriter& FileWriter::Close() {
  levels_.back().shape->kind == JsonShape::Kind::kArray ? json_.EndArray() : json_.EndObject();
  levels_.pop_back();
  return *this;
}

FileWriter& FileWriter::WithoutRows() {
  without_rows_ = true;
  return *this;
}

FileWriter& FileWriter::Fill(const FigureRecord& record) {
  const std::vector<ShapeField>& fields = levels_.back().shape->fields;
  for (size_t next = levels_.back().next_field; next < fields.size(); ++next) {
    const JsonShape& shape = fields[next].shape;
    if (!shape.InVersion(kFormatVersion)) continue;
    if (!IsBound(shape)) break;
    const FigureRecord& source =
        shape.resource ? ResourceOf(static_cast<const v1::Figures&>(record), *shape.resource)
                       : record;
    const bool left_out = without_rows_ && shape.item && IsRowTable(fields[next].key);
    if (!left_out && (shape.condition == nullptr || shape.condition(source))) {
      json_.Key(fields[next].key);
      WriteBound(shape, source);
    } else if (fields[next].presence != ShapeField::Presence::kOptional) {
      json_.Key(fields[next].key).Null();
    }
  }
  return *this;
}

std::string FileWriter::Finish() {
  while (!levels_.empty()) Close();
  return std::move(json_).Finish();
}

const JsonShape& FileWriter::Begin(absl::string_view key) {
  static const JsonShape kUnknown = shapes::Object({});
  Level& level = levels_.back();
  if (level.shape->kind != JsonShape::Kind::kArray) json_.Key(key);
  if (level.shape->item) return *level.shape->item;
  level.next_field = 0;
  for (const ShapeField& field : level.shape->fields) {
    ++level.next_field;
    if (field.key == key) return field.shape;
  }
  return kUnknown;
}

void FileWriter::Push(const JsonShape& shape) {
  shape.kind == JsonShape::Kind::kArray ? json_.BeginArray() : json_.BeginObject();
  if (!levels_.empty() && FitsOneLine(shape)) json_.OnOneLine();
  levels_.push_back({&shape});
}

void FileWriter::WriteValue(const JsonShape& shape, const FieldValue& value) {
  if (shape.kind == JsonShape::Kind::kText && (value.known || !shape.nullable)) {
    json_.String(value.text);
  } else if (!value.known || shape.kind == JsonShape::Kind::kObject) {
    json_.Null();
  } else if (shape.kind == JsonShape::Kind::kBool) {
    json_.Bool(value.As<bool>());
  } else if (value.whole && shape.unit == 1) {
    json_.Integer(static_cast<int64_t>(value.number));
  } else {
    json_.Number(value.As<double>() / shape.unit, shape.decimals);
  }
}

void FileWriter::WriteBound(const JsonShape& shape, const FigureRecord& record) {
  const Binding& binding = shape.binding;
  if (shape.kind != JsonShape::Kind::kObject && !shape.item) {
    return WriteValue(shape, binding.get(record));
  }
  Push(shape);
  if (shape.kind == JsonShape::Kind::kObject) {
    Fill(binding.parts == nullptr ? record : *binding.parts(record).front());
  } else if (binding.numbers != nullptr) {
    for (const FieldValue& number : binding.numbers(record)) WriteValue(*shape.item, number);
  } else {
    for (const FigureRecord* part : binding.parts(record)) {
      if (shape.kind == JsonShape::Kind::kMap) json_.Key(binding.get(*part).text);
      WriteBound(*shape.item, *part);
    }
  }
  Close();
}

}  // namespace daybook
