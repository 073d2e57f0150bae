#pragma once

#include "models/planning/bloom_scores.hpp"
#include "models/planning/grounds_scores.hpp"
#include "models/planning/yield_scores.hpp"
#include "service/reports/text_table.hpp"
#include "service/workbench/planning/steps.hpp"

// What `evaluate` prints and saves. `warnings` are the scoring's; each model brings its own.
namespace pondwatch::planning {

Result<> report_bloom(const Trained<BloomModel>& trained, const BloomScores& scores, Names warnings,
                      const Request& request, std::ostream& out);

// `periods` holds each row's period as the file spells it.
Result<> report_yield(const Trained<YieldModel>& trained, const YieldTable& table, const Names& periods,
                      const std::vector<YieldResult>& results, Names warnings, const Request& request,
                      std::ostream& out);

Result<> report_grounds(const Trained<GroundsModel>& trained, const GroundsTable& scored, const GroundsScores& scores,
                        Names warnings, const Request& request, std::ostream& out);

// The parts that `train` prints too.
TextTable bloom_ranking_table(const BloomModel& model);
TextTable yield_selection_table(const YieldModel& model);
std::string describe_yield_network(const YieldModel& model);
std::string describe_grounds_machine(const GroundsModel& model);

}  // namespace pondwatch::planning
