pondwatch_test(nets LIBS models_nn models_feed pondwatch_test_support Eigen3::Eigen)
