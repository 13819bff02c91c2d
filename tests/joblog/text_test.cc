#include <random>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include "joblog/text/fields.h"
#include "joblog/text/interner.h"
#include "joblog/text/line_reader.h"

namespace daybook {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

// The lines of a file with these bytes, and after them any error.
Texts LinesOf(const std::string& bytes) {
  const absl::StatusOr<TemporaryFolder> folder = TemporaryFolder::Make();
  EXPECT_TRUE(WriteFile(folder->path() / "log", bytes).ok());
  absl::StatusOr<LineReader> reader = LineReader::Open(folder->path() / "log");
  if (!reader.ok()) return {std::string(reader.status().message())};
  Texts lines;
  for (absl::string_view line; reader->Next(line);) lines.emplace_back(line);
  if (!reader->status().ok()) lines.emplace_back(reader->status().message());
  return lines;
}

std::string Gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string Utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

Texts FieldsOf(absl::string_view line, char separator = '|') {
  Fields fields(separator);
  fields.Split(line);
  Texts texts;
  texts.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) texts.emplace_back(fields[i]);
  return texts;
}

TEST(LineReader, EveryLineEndingGivesTheSameLines) {
  for (const char* text : {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "a\n\nb", "a\r\r\n\nb\n",
                           "\uFEFFa\n\n\uFEFFb\n"}) {
    EXPECT_THAT(LinesOf(text), ElementsAre("a", "", "b")) << text;
  }
}

TEST(LineReader, Utf16OfEitherOrderBecomesUtf8) {
  for (const bool big_endian : {false, true}) {
    EXPECT_THAT(LinesOf(Utf16(u"\uFEFFzo\u00EB\r\n\U0001F600\u20AC", big_endian)),
                ElementsAre("zo\u00EB", "\U0001F600\u20AC"));
    EXPECT_THAT(LinesOf(Gzipped(Utf16(u"\uFEFFa\n", big_endian))), ElementsAre("a"));
    EXPECT_THAT(LinesOf(Utf16(u"a\n", big_endian))[0], HasSubstr("without a byte-order mark"));
  }
}

TEST(LineReader, JoinedGzipMembersAreAllRead) {
  EXPECT_THAT(LinesOf(Gzipped("a\nb") + Gzipped("c\n")), ElementsAre("a", "bc"));
}

TEST(LineReader, GzipThatIsCutShortOrDamagedIsAnError) {
  std::string packed = Gzipped(std::string(1 << 19, 'a') + "\n");
  for (const size_t kept : {size_t{15}, packed.size() - 1}) {
    EXPECT_THAT(LinesOf(packed.substr(0, kept)).back(), HasSubstr("unexpected end of file"));
  }
  EXPECT_THAT(LinesOf(packed + std::string(1 << 16, 'b')).back(), HasSubstr("other data follows"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(LinesOf(packed).back(), HasSubstr("incorrect data check"));
}

TEST(LineReader, LimitOnLengthIsExactWhereverTheLineLies) {
  for (const size_t before : {size_t{0}, size_t{70'000}, kLongestLine - 9}) {
    const std::string first = std::string(before, 'a') + "\n";
    EXPECT_EQ(LinesOf(first + std::string(kLongestLine, 'b') + "\nc").back(), "c");
    EXPECT_THAT(LinesOf(first + std::string(kLongestLine + 1, 'b') + "\nc").back().substr(0, 200),
                HasSubstr("log:2: the line is longer than the limit"));
  }
}

TEST(LineReader, NoLineIsLostBetweenReads) {
  Texts lines;
  std::string text;
  for (int i = 0; i < 9000; ++i) {
    lines.push_back(absl::StrCat(i, std::string(i % 401, 'x')));
    absl::StrAppend(&text, lines.back(), "\r\n");
  }
  EXPECT_TRUE(LinesOf(text) == lines);
}

TEST(Fields, VectorsAgreeWithAPlainSplitAtEveryLength) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 3000; ++round) {
    std::string line(round % 200, 'x');
    for (char& letter : line) letter = "ab |||\xC3"[random() % (round % 2 == 0 ? 7 : 4)];
    if (round % 3 != 0) std::erase(line, ' ');
    Texts expected = absl::StrSplit(line, '|');
    for (std::string& text : expected) absl::StripAsciiWhitespace(&text);
    ASSERT_EQ(FieldsOf(line), expected) << line;
  }
}

TEST(Fields, LineSplitInPlaceEndsWhereItsTextDoes) {
  std::mt19937 random(1);
  int in_place = 0;
  for (size_t round = 0; round < 5000; ++round) {
    std::string text(200 + kTextPadding, 'x');
    for (char& letter : text)
      letter = random() % 40 != 0 ? "ab|"[random() % 3] : "\n\n\r \"\xA0"[random() % 6];
    const absl::string_view known(text.data(), round % 200);
    Fields fields('|');
    const size_t length = fields.SplitPlainLine(known);
    if (length == 0) continue;
    ++in_place;
    ASSERT_EQ(length, known.find('\n') + 1) << known;
    Texts expected = absl::StrSplit(known.substr(0, length), '|');
    for (std::string& field : expected) absl::StripAsciiWhitespace(&field);
    ASSERT_EQ(fields.size(), expected.size()) << known;
    for (size_t at = 0; at < expected.size(); ++at) ASSERT_EQ(fields[at], expected[at]) << known;
  }
  if (in_place == 0) GTEST_SKIP() << "this processor splits no line in place";
}

TEST(Fields, QuotesProtectSeparatorsOnlyAroundAWholeField) {
  EXPECT_THAT(FieldsOf(R"(1,"cpu=1,node=1", "say ""hi""" ,"")", ','),
              ElementsAre("1", "cpu=1,node=1", "say \"hi\"", ""));
  EXPECT_THAT(FieldsOf(R"("big" run|5" disk|"open)"),
              ElementsAre("\"big\" run", "5\" disk", "\"open"));
  EXPECT_THAT(FieldsOf("\t a\t\t", '\t'), ElementsAre("", "a", "", ""));
}

TEST(Fields, LimitOnTheirNumberIsExact) {
  EXPECT_EQ(FieldsOf(std::string(kMostFields - 1, '|')).size(), kMostFields);
  EXPECT_EQ(Fields('|').Split(std::string(kMostFields, '|')), Fields::Outcome::kTooMany);
}

TEST(TextMap, TextsThatDifferInAnyByteOrInLengthStayApart) {
  TextMap<size_t> map;
  Texts texts;
  for (size_t size = 0; size < 70; ++size) {
    texts.emplace_back(size, 'a');
    for (size_t at = 0; at < size; ++at) texts.emplace_back(size, 'a')[at] = 'b';
  }
  for (size_t i = 0; i < texts.size(); ++i) {
    ASSERT_EQ(map.Find(texts[i]), nullptr) << texts[i];
    map.Insert(texts[i], i);
  }
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::string padded = texts[i] + std::string(kTextPadding, 'a');
    ASSERT_EQ(*map.Find(texts[i]), i);
    ASSERT_EQ(*map.Find(PaddedText(padded.data(), texts[i].size())), i);
  }
}

TEST(PaddedText, FewDigitsAreReadAsOneByOne) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 5000; ++round) {
    std::string text(kTextPadding, '0');
    for (char& letter : text) letter = "0123456789/: -\xB1"[random() % (round % 3 == 0 ? 15 : 10)];
    const std::string digits = text.substr(0, round % 10);
    const bool few = !digits.empty() && digits.size() <= 8 &&
                     digits.find_first_not_of("0123456789") == std::string::npos;
    ASSERT_EQ(ParseFewDigits({text.data(), digits.size()}), few ? std::stoi(digits) : -1) << digits;
  }
}

TEST(Interner, OnePersonHasOneEntryHoweverTheNameIsWritten) {
  Interner interner;
  for (const char* name : {" Zo\u00EB ", "zo\u00EB", "ZO\u00EB\u00A0"})
    EXPECT_EQ(interner.User(name), 1);
  EXPECT_EQ(interner.User(" "), 0);
  EXPECT_THAT(interner.names().users, ElementsAre("", "zo\u00EB"));
  EXPECT_NE(interner.Partition("GPU"), interner.Partition("gpu"));
  EXPECT_EQ(interner.Gpus(2), interner.Gpus(GpuMix{2, {}}));
  EXPECT_EQ(interner.fault(), nullptr);
  interner.User("zo\xEB");
  EXPECT_THAT(interner.fault(), HasSubstr("not UTF-8"));
  interner.Account(std::string(kLongestName + 1, 'a'));
  EXPECT_THAT(interner.fault(), HasSubstr("limit"));
}

}  // namespace
}  // namespace daybook
