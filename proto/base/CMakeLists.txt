pondwatch_library(PUBLIC fmt::fmt tl::expected PRIVATE date::date-tz PkgConfig::sodium)
