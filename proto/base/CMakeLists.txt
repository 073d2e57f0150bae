pondwatch_library(PUBLIC fmt::fmt tl::expected PRIVATE date::date-tz PkgConfig::sodium PkgConfig::utf8proc)
