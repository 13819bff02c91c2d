#include "format/schema/json_schema.h"

#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

#include "common/json/writer.h"
#include "format/schema/files.h"

namespace daybook {
namespace {

// In the order of JsonShape::Kind.
constexpr const char* kTypeNames[] = {"object",  "array",  "object", "boolean",
                                      "integer", "number", "string"};

void WriteWords(JsonWriter& json, const JsonShape& shape, bool nullable) {
  if (shape.words == Words::kChoice) {
    json.Key("enum").BeginArray();
    for (const std::string& choice : shape.choices) json.String(choice);
    if (nullable) json.Null();
    json.EndArray();
  } else if (const char* pattern = TermsOf(shape.words).pattern) {
    json.Key("pattern").String(pattern);
  }
}

void WriteRequired(JsonWriter& json, const JsonShape& object, int version,
                   ShapeField::Presence presence) {
  json.Key("required").BeginArray();
  for (const ShapeField& field : object.fields) {
    if (field.presence == presence && field.shape.InVersion(version)) json.String(field.key);
  }
  json.EndArray();
}

void WriteShape(JsonWriter& json, const JsonShape& shape, int version);

void WriteFields(JsonWriter& json, const JsonShape& object, int version) {
  bool conditional = false;
  json.Key("properties").BeginObject();
  for (const ShapeField& field : object.fields) {
    if (!field.shape.InVersion(version)) continue;
    json.Key(field.key).BeginObject().Key("description").String(field.meaning);
    WriteShape(json, field.shape, version);
    json.EndObject();
    conditional |= field.presence == ShapeField::Presence::kWhenAvailable;
  }
  json.EndObject().Key("additionalProperties").Bool(false);
  WriteRequired(json, object, version, ShapeField::Presence::kAlways);
  if (!conditional) return;
  json.Key("if").Raw(R"({"properties": {"available": {"const": true}}})");
  json.Key("then").BeginObject();
  WriteRequired(json, object, version, ShapeField::Presence::kWhenAvailable);
  json.EndObject();
}

// Writes keys into an object that is open.
void WriteShape(JsonWriter& json, const JsonShape& shape, int version) {
  const char* type = kTypeNames[static_cast<size_t>(shape.kind)];
  json.Key("type");
  shape.nullable ? json.Raw(absl::StrCat(R"([")", type, R"(", "null"])")) : json.String(type);
  if (shape.kind == JsonShape::Kind::kInteger || shape.kind == JsonShape::Kind::kNumber) {
    if (std::isfinite(shape.least)) json.Key("minimum").Integer(std::llround(shape.least));
    if (std::isfinite(shape.most)) json.Key("maximum").Integer(std::llround(shape.most));
  }
  if (shape.kind == JsonShape::Kind::kText) WriteWords(json, shape, shape.nullable);
  if (shape.kind == JsonShape::Kind::kObject) WriteFields(json, shape, version);
  if (shape.kind == JsonShape::Kind::kMap) {
    json.Key("propertyNames").BeginObject();
    WriteWords(json, shape, false);
    json.EndObject();
  }
  if (shape.item) {
    json.Key(shape.kind == JsonShape::Kind::kMap ? "additionalProperties" : "items").BeginObject();
    WriteShape(json, *shape.item, version);
    json.EndObject();
  }
}

}  // namespace

std::string JsonSchemaOf(const FileSchema& kind, int version) {
  JsonWriter json;
  json.BeginObject().Key("$schema").String("https://json-schema.org/draft/2020-12/schema");
  json.Key("title").String(absl::StrCat(kind.path, ", Daybook format ", version));
  json.Key("description").String(kind.summary + " Null means missing or withheld, never zero.");
  WriteShape(json, kind.shape, version);
  return std::move(json.EndObject()).Finish();
}

}  // namespace daybook
