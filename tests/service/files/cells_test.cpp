#include "service/text/cells.hpp"

#include <gtest/gtest.h>

namespace pondwatch {
namespace {

TEST(CellText, FoldsTypographyButNotWhatChangesAValue) {
  EXPECT_EQ(plain_forms("溶氧（ｍｇ／Ｌ）！～"), "溶氧(mg/L)!~");
  EXPECT_EQ(plain_forms("\u22121\u00A0234\u202F℃\u3000℉"), "-1 234 °C °F");
  EXPECT_EQ(plain_forms("10² µS \xc8\xdc\xef\xbc"), "10² µS \xc8\xdc\xef\xbc");
  EXPECT_EQ(read_number("10²").with_point, std::nullopt);
}

}  // namespace
}  // namespace pondwatch
