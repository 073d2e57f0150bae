# XGBoost is not linked: boosting.cpp loads it when training starts.
pondwatch_library(NUMERIC
                  USES proto/base models/common
                  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
