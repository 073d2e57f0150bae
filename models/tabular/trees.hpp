#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/common/payload.hpp"
#include "models/tabular/dataset.hpp"

namespace pondwatch::tabular {

// Binary trees laid end to end, each in pre-order: a split's left child is the node after it.
class Trees {
 public:
  struct Split {
    std::size_t feature = 0;
    float threshold = 0;  // Smaller values go left. They are compared as floats, as XGBoost does.
    bool blank_goes_left = false;
  };

  explicit Trees(std::size_t leaf_width = 1) : leaf_width_(leaf_width) {}

  // Nodes are added in pre-order. One added after a tree is complete starts the next tree.
  void add_split(const Split& split);
  void add_leaf(std::span<const float> values);

  [[nodiscard]] std::size_t size() const { return roots_.size(); }
  // The values of the leaf that the row reaches.
  [[nodiscard]] std::span<const float> leaf(std::size_t tree, std::span<const double> row) const;

  // For trees grown on some of a table's columns: feature i becomes columns[i].
  void renumber(const Indices& columns);

  void write(ModelPayload& payload, const std::string& key) const;
  static Result<Trees> read(const ModelPayload& payload, const std::string& key, std::size_t features,
                            std::size_t leaf_width);

 private:
  struct Node {
    std::int16_t feature = -1;  // Negative for a leaf.
    bool blank_goes_left = false;
    float threshold = 0;
    std::uint32_t link = 0;  // A split's right child, or where a leaf's values start.
  };

  void add(const Node& node);

  std::size_t leaf_width_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> roots_;
  std::vector<float> values_;
  std::vector<std::uint32_t> unfinished_;  // Splits that have no right child yet.
};

}  // namespace pondwatch::tabular
