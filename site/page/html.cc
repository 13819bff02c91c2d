#include "site/page/html.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace daybook::page {

bool IsWebAddress(absl::string_view text) {
  return (absl::StartsWith(text, "https://") || absl::StartsWith(text, "http://")) &&
         !absl::StrContains(text, ' ');
}

std::string Html::FromTop(absl::string_view path) const { return absl::StrCat(top_, path); }

Html& Html::Void(const char* tag, Attributes attributes) {
  absl::StrAppend(&text_, "<", tag);
  for (const Attribute& attribute : attributes) {
    if (attribute.value.empty()) continue;
    absl::StrAppend(&text_, " ", attribute.name, "=\"");
    Text(attribute.value);
    text_ += '"';
  }
  text_ += '>';
  return *this;
}

Html& Html::Open(const char* tag, Attributes attributes) {
  open_.push_back(tag);
  return Void(tag, attributes);
}

Html& Html::Close() {
  absl::StrAppend(&text_, "</", open_.back(), ">");
  open_.pop_back();
  return *this;
}

Html& Html::Text(absl::string_view text) {
  text_ +=
      absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
  return *this;
}

Html& Html::Element(const char* tag, absl::string_view text, Attributes attributes) {
  return Open(tag, attributes).Text(text).Close();
}

Html& Html::Optional(const char* tag, absl::string_view text, Attributes attributes) {
  return text.empty() ? *this : Element(tag, text, attributes);
}

Html& Html::Anchor(absl::string_view text, absl::string_view href) {
  if (href.empty()) return Text(text);
  return Element("a", text, {{"href", IsWebAddress(href) ? std::string(href) : FromTop(href)}});
}

Html& Html::Trusted(absl::string_view markup) {
  absl::StrAppend(&text_, markup);
  return *this;
}

std::string Html::Finish() && {
  while (!open_.empty()) Close();
  text_ += '\n';
  return std::move(text_);
}

}  // namespace daybook::page
