// Writes a published file. The table of fields gives each value its type, unit and decimals.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "common/json/writer.h"
#include "format/schema/shape.h"

namespace daybook {

// A key that the table lacks is written as null, which the verifier then refuses.
class FileWriter {
 public:
  // `path` is that of a published file.
  explicit FileWriter(absl::string_view path);

  // In a list the key is empty.
  FileWriter& Set(absl::string_view key, const FieldValue& value);
  // An object, a list or a map.
  FileWriter& Open(absl::string_view key = "");
  FileWriter& Close();

  // From here on, Fill writes the tables of rows as null.
  FileWriter& WithoutRows();
  // Writes the open object's next fields from `record`, as far as the table binds them.
  FileWriter& Fill(const FigureRecord& record);
  // A list of the objects that `records` make.
  template <typename Records>
  FileWriter& List(absl::string_view key, const Records& records) {
    Open(key);
    for (const FigureRecord& record : records) Open().Fill(record).Close();
    return Close();
  }

  size_t size() const { return json_.size(); }
  // Closes the file.
  std::string Finish();

 private:
  struct Level {
    const JsonShape* shape;
    size_t next_field = 0;
  };

  // Writes the key, and gives the shape of its value.
  const JsonShape& Begin(absl::string_view key);
  void Push(const JsonShape& shape);
  void WriteValue(const JsonShape& shape, const FieldValue& value);
  void WriteBound(const JsonShape& shape, const FigureRecord& record);

  JsonWriter json_;
  std::vector<Level> levels_;
  bool without_rows_ = false;
};

}  // namespace daybook
