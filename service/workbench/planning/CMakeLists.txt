pondwatch_library(UNHURRIED
                  USES proto/base proto/system models/planning models/tabular service/reports
                       service/workbench/learning service/workbench/tables)
