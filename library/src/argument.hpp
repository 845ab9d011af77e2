// A DLPack tensor that a call was given, checked and ready to be seen as a view or a span.
#pragma once

#include "dtype.hpp"
#include "waveprim/tensor/view.hpp"

namespace waveprim::c {

/// Checks what only a `DLTensor` can get wrong. Shapes, addresses and overlaps are left to the
/// algorithm.
class argument {
 public:
  argument(const context& ctx, const char* name, const DLTensor* given);

  const char* name() const { return name_; }
  dtype type() const { return type_; }

  /// Unless `fits`, refuses this dtype and says what is `needed`.
  void require_dtype(bool fits, const std::string& needed) const;
  void require_dtype(dtype needed) const { require_dtype(type_ == needed, needed.name()); }
  void require_dtype_of(const argument& other) const;

  /// Refuses any dtype but bool and the 8-bit integers.
  void require_flags() const;

  template <class T>
  tensor_view<T> view() const {
    T* first = static_cast<T*>(data_);
    return has_strides_ ? tensor_view<T>{first, shape_, strides_} : tensor_view<T>{first, shape_};
  }

  /// Refuses a tensor that is not one contiguous axis.
  template <class T>
  span<T> sequence() const {
    return {static_cast<T*>(data_), sequence_length()};
  }

  /// Refuses a tensor that is not a single int64.
  std::int64_t* count() const;

 private:
  std::int64_t sequence_length() const;

  const char* name_;
  dtype type_{};
  void* data_ = nullptr;
  axis_list shape_;
  axis_list strides_;
  bool has_strides_ = false;
};

}  // namespace waveprim::c
