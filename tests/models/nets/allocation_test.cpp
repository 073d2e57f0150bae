#include <cstdlib>
#include <new>

#include "models/nn/predictor.hpp"
#include "tests/models/nets/kernel_fixture.hpp"

namespace {
thread_local std::size_t allocations_made = 0;

void* counted_allocation(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) {
  ++allocations_made;
  return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}
}  // namespace

// These replace the standard ones throughout this test program.
void* operator new(std::size_t size) { return counted_allocation(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return counted_allocation(size); }
void* operator new(std::size_t size, std::align_val_t to) {
  return counted_allocation(size, static_cast<std::size_t>(to));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace pondwatch::nn {
namespace {

TEST(Predictor, AllocatesNothingEvenOnItsFirstCall) {
  for (const auto architecture : all_architectures) {
    const auto network =
        Network::create({.architecture = architecture, .inputs = 3, .extras = 2, .hidden = 8}, 1).value();
    const std::vector<float> input(network.shape().input_size(), 0.5F);
    const std::size_t before_building = allocations_made;
    Predictor predictor(network);
    const std::size_t before_running = allocations_made;
    const std::size_t outputs = predictor.run(input).size() + predictor.run(input).size();
    EXPECT_EQ(allocations_made, before_running) << name(architecture);
    EXPECT_GT(before_running, before_building) << "the counter does not count";
    EXPECT_EQ(outputs, 2U);
  }
}

}  // namespace
}  // namespace pondwatch::nn
