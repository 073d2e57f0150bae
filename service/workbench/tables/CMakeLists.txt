pondwatch_library(USES proto/base proto/devices proto/system proto/types service/reports service/text
                  PRIVATE ${CSV_LIBRARY})
