pondwatch_library(USES proto/base proto/system PRIVATE SQLite::SQLite3)
