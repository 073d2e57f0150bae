pondwatch_library(NUMERIC USES proto/base models/common models/tabular)
