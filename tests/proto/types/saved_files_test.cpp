// The config and secrets, as editors save them and people type them.
#include <gmock/gmock.h>

#include "proto/settings/farm.hpp"
#include "proto/system/secret.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

std::string little_endian_bytes(std::u16string_view text) {
  std::string bytes;
  for (const char16_t unit : text) bytes += {static_cast<char>(unit & 0xFFU), static_cast<char>(unit >> 8U)};
  return bytes;
}

class SavedFiles : public testing::Test {
 protected:
  // The first pond's name, or else the error.
  std::string read_as(const std::string& bytes) {
    const auto root = Section::load(folder.write("farm.toml", bytes));
    if (!root) return root.error().message;
    const auto farm = read_farm_settings(*root);
    const auto finished = root->finish();
    return finished ? farm.ponds().at(0).name : finished.error().message;
  }
  // As line 5.
  std::string with_pond_line(const std::string& line) {
    return read_as("farm.id = 'f'\n[[ponds]]\nid = 'p1'\nspecies = 'nile_tilapia'\n" + line + "\n");
  }

  TempFolder folder;
};

TEST_F(SavedFiles, AByteOrderMarkNamesTheEncodingAndNothingElseIsGuessed) {
  const auto utf16 =
      little_endian_bytes(u"farm.id = 'f'\r\n[[ponds]]\r\nid = 'p1'\r\nspecies = 'nile_tilapia'\r\nname = 'Peña 塘'");
  EXPECT_EQ(read_as("\xFF\xFE" + utf16), "Peña 塘");
  EXPECT_THAT(read_as("\xFF\xFE" + utf16.substr(0, 21)), HasSubstr("farm.toml: byte 23 is not UTF-16"));
  EXPECT_THAT(read_as(utf16), HasSubstr("line 1: this is not UTF-8"));
  EXPECT_THAT(with_pond_line("name = 'Pe\xF1o'"), HasSubstr("line 5: this is not UTF-8"));
  EXPECT_THAT(with_pond_line("# 30 \xB0"), HasSubstr("line 5: this is not UTF-8"));
}

TEST_F(SavedFiles, ASecretLosesItsMarkAndLineEnd) {
  EXPECT_EQ(must(read_secret(folder.write("a", "\xEF\xBB\xBFtk_ñ\r\n"))), "tk_ñ");
  EXPECT_EQ(must(read_secret(folder.write("b", little_endian_bytes(u"\uFEFFtk_ñ\r\n")))), "tk_ñ");
  EXPECT_FALSE(read_secret(folder.write("c", "\xEF\xBB\xBF\r\n")));
}

TEST_F(SavedFiles, ARefusalNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{{"```toml", "code fence"},
                                                               {"name\u00A0= 'a'", "no-break space"},
                                                               {"\u200Bname = 'a'", "U+200B"},
                                                               {"name = “hunter2”", "curly quote"},
                                                               {"name = \"hunter2”", "not closed"},
                                                               {"name ＝ 'a'", "full-width"},
                                                               {"meals = ['06:00'，'18:00']", "U+FF0C"},
                                                               {"salinity_ppt = 15,5  # ñ", "decimal point"},
                                                               {"salinity_ppt = '15'", "without quotes"},
                                                               {"meals = [06:00]", "need quotes"},
                                                               {"name = hunter2", "needs quotes"},
                                                               {"name = 'a'\rrounds = []", "carriage return"},
                                                               {"id = 'ñ' # “twice”", "redefine"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(with_pond_line(line),
                testing::AllOf(HasSubstr("line 5"), HasSubstr(cause), testing::Not(HasSubstr("hunter2"))));
  }
  EXPECT_THAT(read_as("\xEF\xBB\xBF\r\n"), HasSubstr("farm.toml is empty"));
}

TEST_F(SavedFiles, APondWithABlankNameGoesByItsId) { EXPECT_EQ(with_pond_line("name = ''"), "p1"); }

}  // namespace
}  // namespace pondwatch::test
