#pragma once

#include <string>

#include "service/farm/feeding/settings.hpp"
#include "service/text/texts.hpp"

namespace pondwatch::feeding {

// The string "feeding.<key>" in the farm's language.
std::string say(const PondContext& context, std::string_view key, Texts::Fields fields = {});

// With a space between, unless either is empty.
void add_sentence(std::string& text, std::string_view sentence);

// Whole from 1,000 up, else to four significant digits: as fine as any feeder or scale, from a tank to a pond.
double round_figure(double value);
// "22,500" or "12.35".
std::string figure(double value);
// "850 g" or "22.5 kg".
std::string mass(double grams);

}  // namespace pondwatch::feeding
