pondwatch_library(USES proto/base)
