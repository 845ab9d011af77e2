// The lines along the middle axis of a tensor, as the peer's segmented algorithms take them.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>

#include "case.hpp"

namespace comparison {

/// An extent of `scaled` stands for as many as the items allow.
inline constexpr int scaled = 0;

struct line_shape {
  line_shape(std::array<int, 3> given, std::size_t items) {
    for (const int extent : given) {
      items /= extent == scaled ? 1 : extent;
    }
    std::replace(given.begin(), given.end(), scaled, static_cast<int>(items));
    outer = given[0];
    length = given[1];
    inner = given[2];
  }

  int lines() const { return outer * inner; }
  int size() const { return lines() * length; }
  std::array<int, 3> extents() const { return {outer, length, inner}; }

  __host__ __device__ int place(int along, int line) const {
    return (line / inner * length + along) * inner + line % inner;
  }

  /// Where the item lies that has this index when lines follow each other.
  __host__ __device__ int place(int index) const { return place(index % length, index / length); }

  int outer;
  int length;
  int inner;
};

/// Walks a tensor line by line.
template <class T>
struct line_iterator {
  using value_type = std::remove_const_t<T>;
  using reference = T&;
  using pointer = T*;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  T* data;
  line_shape shape;
  int index;

  __host__ __device__ T& operator*() const { return data[shape.place(index)]; }
  __host__ __device__ T& operator[](difference_type distance) const { return *(*this + distance); }
  __host__ __device__ line_iterator& operator+=(difference_type distance) {
    index += static_cast<int>(distance);
    return *this;
  }
  __host__ __device__ line_iterator operator+(difference_type distance) const {
    return line_iterator{*this} += distance;
  }
};

/// The pointer itself where lines are contiguous.
template <bool AreContiguous, class T>
auto along_lines(T* data, [[maybe_unused]] line_shape shape) {
  if constexpr (AreContiguous) {
    return data;
  } else {
    return line_iterator<T>{data, shape, 0};
  }
}

/// The offsets of the lines, which only the peer needs.
inline support::device_array<int> line_offsets(const line_shape& shape) {
  std::vector<int> offsets(shape.lines() + 1);
  for (int line = 0; line <= shape.lines(); ++line) {
    offsets[line] = line * shape.length;
  }
  return support::device_array<int>{offsets};
}

}  // namespace comparison
