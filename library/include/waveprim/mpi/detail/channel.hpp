// What the library keeps for each communicator: a duplicate, on which its messages cannot meet the
// program's, pinned memory for staging, and the settings. MPI holds it as an attribute, and so
// destroys it with the communicator.
#pragma once

#include "waveprim/mpi/settings.hpp"
#include "waveprim/platform/mpi.hpp"
#include "waveprim/runtime/scratch.hpp"

namespace waveprim::detail {

class channel {
 public:
  mpi::settings settings;

  /// Finds or makes the channel of `comm`, without communicating.
  static status of(MPI_Comm comm, const char* caller, channel*& found) {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started == 0 || has_ended != 0) {
      return failure(errc::configuration, hipSuccess, caller,
                     "it must come between MPI_Init and MPI_Finalize");
    }
    int joins_two_groups = 0;
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &joins_two_groups) != MPI_SUCCESS ||
        joins_two_groups != 0) {
      return failure(errc::configuration, hipSuccess, caller,
                     "the communicator is null, or an intercommunicator");
    }
    int exists = 0;
    MPI_Comm_get_attr(comm, attribute(), static_cast<void*>(&found), &exists);
    if (exists == 0) {
      found = new channel;
      MPI_Comm_set_attr(comm, attribute(), found);
    }
    return {};
  }

  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;

  /// Collective the first time. It is null if MPI cannot make one.
  MPI_Comm duplicate(MPI_Comm original) {
    if (duplicate_ == MPI_COMM_NULL && MPI_Comm_dup(original, &duplicate_) != MPI_SUCCESS) {
      duplicate_ = MPI_COMM_NULL;
    }
    return duplicate_;
  }

  bool stages() const {
    return settings.pointers == mpi::pointers::as_supported
               ? !platform::mpi_takes_device_pointers()
               : settings.pointers == mpi::pointers::staged;
  }

  char* pinned() const { return static_cast<char*>(pinned_); }
  std::size_t pinned_bytes() const { return pinned_bytes_; }

  /// Makes sure of that much pinned memory, whose contents are then lost.
  status pin(std::size_t bytes, const char* caller) {
    if (bytes <= pinned_bytes_) {
      return {};
    }
    unpin();
    const platform::relaxed_capture_scope relaxed;
    const hipError_t error = hipHostMalloc(&pinned_, bytes);
    if (error != hipSuccess) {
      pinned_ = nullptr;
      return failure(errc::scratch, error, caller, "cannot pin %zu bytes of host memory", bytes);
    }
    pinned_bytes_ = bytes;
    return {};
  }

 private:
  channel() = default;
  ~channel() {
    unpin();
    if (duplicate_ != MPI_COMM_NULL) {
      MPI_Comm_free(&duplicate_);
    }
  }

  static int attribute() {
    static const int key = [] {
      const auto destroy = [](MPI_Comm /*comm*/, int /*key*/, void* value, void* /*state*/) {
        delete static_cast<channel*>(value);
        return MPI_SUCCESS;
      };
      int made = MPI_KEYVAL_INVALID;
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &made, nullptr);
      return made;
    }();
    return key;
  }

  void unpin() {
    if (pinned_ != nullptr) {
      const platform::relaxed_capture_scope relaxed;
      static_cast<void>(hipHostFree(std::exchange(pinned_, nullptr)));
      pinned_bytes_ = 0;
    }
  }

  MPI_Comm duplicate_ = MPI_COMM_NULL;
  void* pinned_ = nullptr;
  std::size_t pinned_bytes_ = 0;
};

}  // namespace waveprim::detail
