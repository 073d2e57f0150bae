pondwatch_library(USES proto/base proto/codec proto/settings proto/types)
