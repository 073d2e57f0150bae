#pragma once

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "models/nn/kernels.hpp"
#include "models/nn/network.hpp"
#include "proto/base/random.hpp"

namespace pondwatch::nn {

inline constexpr std::array all_architectures{Architecture::flat, Architecture::lstm, Architecture::cov_bilstm,
                                              Architecture::cnn_lstm, Architecture::cnn_lstm_attn};

// Runs `check` once with each instruction set that this processor has, ending on the default.
template <class Check>
void with_each_kernel(const Check& check) {
  for (const Kernels& choice : supported_kernels()) {
    SCOPED_TRACE(choice.name);
    use_kernels(choice);
    check();
  }
}

inline std::vector<float> random_floats(std::size_t count, SeededRandom& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
  return values;
}

}  // namespace pondwatch::nn
