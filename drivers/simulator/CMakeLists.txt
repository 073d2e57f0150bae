pondwatch_library(NUMERIC USES proto/base proto/types)
