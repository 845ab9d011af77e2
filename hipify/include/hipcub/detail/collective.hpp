#pragma once

#include "hipcub/detail/operators.hpp"
#include "hipcub/util_ptx.hpp"
#include "waveprim/core/bytes.hpp"
#include "waveprim/core/counts.hpp"
#include "waveprim/core/tile.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <class Storage>
WAVEPRIM_DEVICE Storage& own_storage() {
  __shared__ Storage storage;
  return storage;
}

/// Holds the LDS of a collective: the caller's, or else its own.
template <class Storage>
class collective {
 public:
  /// Programs cut these out of dynamic LDS wherever hipCUB's would fit, so each has room to align
  /// itself.
  struct TempStorage {
    unsigned char bytes[sizeof(Storage) + native::vector_bytes];
  };

  WAVEPRIM_DEVICE collective() : collective(own_storage<TempStorage>()) {}
  WAVEPRIM_DEVICE collective(TempStorage& storage)
      : storage_(storage.bytes +
                 (0 - reinterpret_cast<std::uintptr_t>(storage.bytes)) % native::vector_bytes) {}

 protected:
  WAVEPRIM_DEVICE Storage& shared() const { return *reinterpret_cast<Storage*>(storage_); }

 private:
  unsigned char* storage_;
};

/// For those that need no LDS.
template <>
class collective<void> {
 public:
  struct TempStorage {};

  collective() = default;
  WAVEPRIM_DEVICE collective(TempStorage& /*storage*/) {}
};

/// hipCUB holds every arrangement in a plain array, and waveprim tells them by type.
template <int Items, class From, class To>
WAVEPRIM_DEVICE void copy_items(const From& from, To& to) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < Items; ++i) {
    to[i] = native::convert<native::tile_item_t<To>>(from[i]);
  }
}

using native::layout;

}  // namespace detail

END_HIPCUB_NAMESPACE
