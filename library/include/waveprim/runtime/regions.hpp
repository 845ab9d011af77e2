// The memory that a call is known to touch, and which overlaps are allowed.
#pragma once

#include <cstdint>
#include <cstring>

#include "waveprim/platform/pointers.hpp"
#include "waveprim/runtime/status.hpp"

namespace waveprim::detail {

enum class role {
  input,
  output,
  in_place_output,  ///< Is exactly its input.
  operand,          ///< One value that is read: an initial value or a length.
  result,           ///< One value that is written. May be exactly an operand.
  scratch,
};

struct region {
  const char* name;
  role use;
  const void* data;
  std::size_t items;
  std::size_t item_bytes;
  std::size_t alignment;
  bool has_gaps = false;  // Only the first and last of the items are sure to belong to it.

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(data); }
  std::size_t bytes() const { return items * item_bytes; }
  bool is_written() const { return use != role::input && use != role::operand; }

  /// Whether they are sure to share a byte.
  bool overlaps(const region& other) const {
    if (has_gaps) {
      return other.overlaps(item(0)) || other.overlaps(item(items - 1));
    }
    return other.has_gaps
               ? other.overlaps(*this)
               : begin() < other.begin() + other.bytes() && other.begin() < begin() + bytes();
  }

  region item(std::size_t index) const {
    return {name, use,        reinterpret_cast<const void*>(begin() + index * item_bytes),
            1,    item_bytes, alignment};
  }

  bool is_exactly(const region& other) const {
    return data == other.data && item_bytes == other.item_bytes;
  }

  bool may_replace(const region& other) const {
    return is_exactly(other) && ((use == role::in_place_output && other.use == role::input) ||
                                 (use == role::result && other.use == role::operand));
  }
};

/// Refuses memory that the kernels of `device` cannot count on reaching.
WAVEPRIM_COLD inline status check_owner(const char* caller, const char* name, const void* data,
                                        int device) {
  const platform::pointer_owner owner = platform::owner_of(data);
  if (owner.kind == platform::pointer_owner::unknown) {
    return failure(errc::device, hipSuccess, caller,
                   "%s (%p) is not memory that the runtime allocated or registered", name, data);
  }
  if (owner.kind == platform::pointer_owner::one_device && owner.device != device) {
    return failure(errc::device, hipSuccess, caller,
                   "%s (%p) is on device %d, but the context belongs to device %d", name, data,
                   owner.device, device);
  }
  return {};
}

class region_list {
 public:
  void add(const region& added) {
    // Only a pile of nested device-side lengths could fill the list; their addresses go unchecked.
    const int room = added.use == role::operand ? most / 2 : most;
    if (added.items > 0 && count_ < room) {
      regions_[count_++] = added;
    }
  }

  /// Lets the output named `output` be exactly the input named `input`.
  void allow_in_place(const char* output, const char* input) {
    region* written = find(output);
    const region* read = find(input);
    if (written != nullptr && read != nullptr && written->is_exactly(*read)) {
      written->use = role::in_place_output;
    }
  }

  void overwrite(const char* input) {
    if (region* read = find(input)) {
      read->use = role::output;
    }
  }

  /// Whether some output is exactly something that is read.
  bool has_replacement() const {
    for (int i = 0; i < count_; ++i) {
      for (int j = 0; j < count_; ++j) {
        if (regions_[i].may_replace(regions_[j])) {
          return true;
        }
      }
    }
    return false;
  }

  status check_addresses(const char* caller) const {
    for (int i = 0; i < count_; ++i) {
      const region& one = regions_[i];
      if (one.data == nullptr) {
        return failure(errc::configuration, hipSuccess, caller,
                       "%s is a null pointer, but its length is %zu", one.name, one.items);
      }
      if (one.begin() % one.alignment != 0) {
        return failure(errc::configuration, hipSuccess, caller,
                       "%s (%p) is not aligned to the %zu bytes that its type needs", one.name,
                       one.data, one.alignment);
      }
      for (int j = 0; j < i; ++j) {
        const region& other = regions_[j];
        if ((one.is_written() || other.is_written()) && one.overlaps(other) &&
            !one.may_replace(other) && !other.may_replace(one)) {
          return failure(errc::overlap, hipSuccess, caller,
                         "%s (%zu bytes at %p) overlaps %s (%zu bytes at %p)", one.name,
                         one.bytes(), one.data, other.name, other.bytes(), other.data);
        }
      }
    }
    return {};
  }

 private:
  region* find(const char* name) {
    for (int i = 0; i < count_; ++i) {
      if (std::strcmp(regions_[i].name, name) == 0) {
        return &regions_[i];
      }
    }
    return nullptr;
  }

  static constexpr int most = 24;
  region regions_[most];
  int count_ = 0;
};

}  // namespace waveprim::detail
