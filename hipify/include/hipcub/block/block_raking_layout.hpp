#pragma once

#include "hipcub/util_type.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Room in LDS for one item from each thread, cut into segments that the lanes of one wave each
/// walk through ("rake"). A segment of even length is followed by a gap, against bank conflicts.
template <class T, int Threads, int Arch = HIPCUB_ARCH>
struct BlockRakingLayout {
  enum {
    SHARED_ELEMENTS = Threads,
    MAX_RAKING_THREADS = HIPCUB_MIN(Threads, detail::native::platform::wave_lanes),
    SEGMENT_LENGTH = detail::native::divide_up<int>(Threads, MAX_RAKING_THREADS),
    RAKING_THREADS = detail::native::divide_up<int>(Threads, SEGMENT_LENGTH),
    USE_SEGMENT_PADDING = SEGMENT_LENGTH > 2 && SEGMENT_LENGTH % 2 == 0,
    GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING),
    UNGUARDED = Threads % RAKING_THREADS == 0 && Threads % SEGMENT_LENGTH == 0,
  };

  struct alignas(16) alignas(T) _TempStorage {  // NOLINT(bugprone-reserved-identifier)
    T buff[GRID_ELEMENTS];
  };
  struct TempStorage : Uninitialized<_TempStorage> {};

  /// Where that thread's item lies.
  WAVEPRIM_DEVICE static T* PlacementPtr(TempStorage& storage, unsigned thread) {
    return RakingPtr(storage, thread / SEGMENT_LENGTH) + thread % SEGMENT_LENGTH;
  }

  /// Where that lane's segment starts.
  WAVEPRIM_DEVICE static T* RakingPtr(TempStorage& storage, unsigned lane) {
    return storage.Alias().buff + lane * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
  }
};

END_HIPCUB_NAMESPACE
