#include "service/workbench/tables/date_words.hpp"

#include <array>
#include <utility>

#include "service/text/cells.hpp"

namespace pondwatch {
namespace {

// English first.
constexpr std::array<std::string_view, 12> month_names{"january,enero,januari,janeiro",
                                                       "february,febrero,februari,pebruari,fevereiro",
                                                       "march,marzo,maret,março,märz,mrz",
                                                       "april,abril",
                                                       "may,mayo,mei,maio",
                                                       "june,junio,juni,junho",
                                                       "july,julio,juli,julho",
                                                       "august,agosto,agustus,agt,ags",
                                                       "september,septiembre,setiembre,setembro",
                                                       "october,octubre,oktober,outubro",
                                                       "november,noviembre,nopember,novembro",
                                                       "december,diciembre,desember,dezembro,dezember"};
constexpr std::string_view weekday_names =
    "monday,tuesday,wednesday,thursday,friday,saturday,sunday,lunes,martes,miércoles,miercoles,jueves,viernes,sábado,"
    "sabado,domingo,senin,selasa,rabu,kamis,jumat,sabtu,minggu";

bool abbreviates_one_of(std::string_view word, std::string_view names) {
  if (word.size() < 3) return false;
  for (auto at = names.find(word); at != names.npos; at = names.find(word, at + 1)) {
    if (at == 0 || names[at - 1] == ',') return true;
  }
  return false;
}

bool is_word_byte(char byte) { return is_ascii_letter(byte) || static_cast<unsigned char>(byte) > 127; }

std::string english_month(std::size_t month) { return std::string(month_names.at(month - 1).substr(0, 3)); }

void replace_first(std::string& text, std::string_view word, std::string_view meaning) {
  if (const auto at = text.find(word); at != std::string::npos) text.replace(at, word.size(), meaning);
}

// "tháng 3", "Thg3", "三月", and the "14-3月-25" of a Chinese spreadsheet. From December down, so that 11 is not 1.
void name_numbered_months(std::string& text) {
  constexpr std::array<std::string_view, 12> chinese{"一", "二", "三", "四", "五",   "六",
                                                     "七", "八", "九", "十", "十一", "十二"};
  if (text.find("月") == text.npos && text.find("th") == text.npos) return;
  for (std::size_t month = 12; month > 0; --month) {
    const auto number = std::to_string(month);
    const auto name = english_month(month);
    replace_first(text, std::string(chinese.at(month - 1)) + "月", name + " ");
    replace_first(text, "-" + number + "月-", "-" + name + "-");
    for (const std::string word : {"tháng ", "thg ", "thg"}) {
      replace_first(text, word + "0" + number, name);
      replace_first(text, word + number, name);
    }
  }
}

std::string english_words(std::string_view text) {
  std::string english;
  std::size_t first_month_end = 0;
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_byte) - text.begin());
    const auto word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    if (const auto month = static_cast<std::size_t>(month_of_name(word))) {
      // Before another month, "mar" is the Spanish Tuesday.
      if (first_month_end > 0 && english.starts_with("mar")) english.erase(0, first_month_end);
      english += english_month(month);
      first_month_end = english.size();
    } else if (is_one_of(word, {"sa", "ch"})) {
      english += word == "sa" ? "am" : "pm";
    } else if (!abbreviates_one_of(word, weekday_names) &&
               !is_one_of(word, {"de", "del", "ngày", "năm", "lúc", "pukul"})) {
      english += word;
    }
  }
  return english.erase(0, english.find_first_not_of(" ,."));
}

}  // namespace

int month_of_name(std::string_view word) {
  const auto* found = std::ranges::find_if(month_names, [&](auto names) { return abbreviates_one_of(word, names); });
  return found == month_names.end() ? 0 : static_cast<int>(found - month_names.begin()) + 1;
}

std::string western_stamp(std::string_view cell) {
  // clang-format off
  static constexpr auto words = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"上午", " am "}, {"凌晨", " am "}, {"早上", " am "}, {"下午", " pm "}, {"晚上", " pm "},
      {"年", "-"}, {"月", "-"}, {"日", " "},
      {"時", ":"}, {"时", ":"}, {"点", ":"}, {"點", ":"}, {"分", ":"}, {"秒", ""},
      {"a.m.", "am"}, {"p.m.", "pm"}, {"a. m.", "am"}, {"p. m.", "pm"}});
  // clang-format on
  auto text = folded(cell);
  if (text.find_first_not_of("0123456789-+/:. tz") == std::string::npos) return text;
  name_numbered_months(text);
  for (const auto& [word, meaning] : words) replace_first(text, word, meaning);
  return english_words(text);
}

}  // namespace pondwatch
