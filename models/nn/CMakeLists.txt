pondwatch_library(NUMERIC USES proto/base models/common PRIVATE Eigen3::Eigen)
