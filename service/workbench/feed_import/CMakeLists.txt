pondwatch_library(UNHURRIED
                  USES proto/base proto/types models/feed service/farm service/workbench/tables)
