// One rank's side of a collective call, and how the ranks agree on its outcome.
//
//   1. The rank declares its arguments, as for a local call.
//   2. `meet`: all learn the length of each part, and that they were asked for the same thing.
//   3. `run` measures the body and gets its scratch. All then agree that none has been refused.
//   4. The body runs, and all agree that none has failed.
//
// If any step fails anywhere, every rank gets the status of the lowest rank where it did.
#pragma once

#include "waveprim/mpi/detail/rank_work.hpp"

namespace waveprim::detail {

/// Something that every rank must give alike.
struct shared_term {
  const char* name;
  double value;
};

/// An initial value, where the host can compare it.
template <class Initial>
shared_term initial_term([[maybe_unused]] const Initial& initial) {
  if constexpr (is_number<Initial>) {
    return {"the initial value", detail::convert<double>(initial)};
  } else {
    return {"the initial value", 0};
  }
}

template <class Input>
struct write_length {
  Input input;
  std::uint64_t* length;

  WAVEPRIM_DEVICE void operator()(std::size_t /*only*/) const { *length = input.length(); }
};

class rank_call : public call {
 public:
  rank_call(context& ctx, MPI_Comm comm, const char* name)
      : call(ctx, name), ctx_(ctx), work_(ctx, name), verdict_(channel::of(comm, name, channel_)) {
    if (verdict_.ok()) {
      work_.comm_ = channel_->duplicate(comm);
    }
    if (verdict_.ok() && work_.comm_ == MPI_COMM_NULL) {
      verdict_ = failure(errc::runtime, hipSuccess, name, "MPI cannot duplicate the communicator");
    }
  }

  /// Known after `meet`.
  const rank_parts& parts() const { return work_.parts; }

  /// `part` has the length of this rank's part.
  template <class Range>
  WAVEPRIM_LOCAL void meet(const Range& part, std::initializer_list<shared_term> terms) {
    if (!verdict_.ok()) {
      return;
    }
    work_.note(status_);
    if (!is_measured()) {
      work_.note(require_no_capture(ctx_.stream(), name_,
                                    "a call across ranks waits, so no graph can hold it",
                                    errc::configuration));
    }
    std::uint64_t length = part.size();
    if constexpr (has_device_length<Range>) {
      if (work_.ok() && !is_measured()) {
        length = read_length(part);
      }
    }
    compare_requests(length, terms);
  }

  /// Runs `body(rank_work&)` to measure it, and then again if every rank can.
  template <class Body>
  WAVEPRIM_LOCAL status run(Body body) {
    if (!verdict_.ok()) {
      return verdict_;
    }
    work_.note(status_);
    if (work_.ok()) {
      body(work_);
    }
    if (work_.ok() && !is_measured() && channel_->stages()) {
      work_.note(channel_->pin(rank_work::staged_chunks * work_.staged_chunk_bytes(), name_));
      work_.staging_ = channel_->pinned();
    }
    if (work_.ok()) {
      work_.note(call::run([&](workspace& scratch) {
        const char* memory = scratch.take<char>(work_.arrays_.peak);
        if (scratch.is_measuring()) {
          return;
        }
        verdict_ = agree();
        if (verdict_.ok()) {
          work_.arrays_.restart_at(memory);
          work_.is_measuring_ = false;
          body(work_);
          work_.wait();
        }
      }));
    }
    return verdict_.ok() ? agree() : verdict_;
  }

 private:
  static constexpr std::size_t max_terms = 6;

  /// What each rank tells the others at the meeting.
  struct request {
    char call[24];
    double terms[max_terms];
    std::uint64_t length;
    std::uint32_t message_bytes;
    std::uint16_t has_failed;
    std::uint16_t is_measured;
  };

  /// A status as it travels.
  struct report {
    errc code;
    hipError_t hip_error;
    char reason[400];
  };

  template <class Range>
  WAVEPRIM_LOCAL std::uint64_t read_length(const Range& part) {
    work_.note(channel_->pin(sizeof(std::uint64_t), name_));
    if (!work_.ok()) {
      return 0;
    }
    auto* length = reinterpret_cast<std::uint64_t*>(channel_->pinned());
    call reading{ctx_, name_};
    reading.input("input", part);
    work_.note(detail::launch_for_each(reading, waveprim::counting(std::size_t{0}, 1),
                                       write_length<Range>{part, length}, tuning<64, 1>));
    work_.note(hipStreamSynchronize(ctx_.stream()));
    return work_.ok() ? *length : 0;
  }

  void compare_requests(std::uint64_t length, std::initializer_list<shared_term> terms) {
    request mine{{},          {},
                 length,      static_cast<std::uint32_t>(channel_->settings.message_bytes),
                 !work_.ok(), is_measured()};
    std::snprintf(mine.call, sizeof mine.call, "%s", name_);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      mine.terms[i] = terms.begin()[i].value;
    }
    int ranks = 0;
    MPI_Comm_size(work_.comm_, &ranks);
    MPI_Comm_rank(work_.comm_, &work_.parts.rank);
    std::vector<request> all(ranks);
    work_.note_mpi(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE,
                                 work_.comm_));

    work_.parts.starts.assign(ranks + 1, 0);
    for (int rank = 0; rank < ranks; ++rank) {
      if (all[rank].has_failed != 0) {
        verdict_ = status_of(rank);
        return;
      }
    }
    work_.chunk_bytes_ = SIZE_MAX;
    for (int rank = 0; rank < ranks && verdict_.ok(); ++rank) {
      verdict_ = compare(all[rank], rank, all[0], terms);
      work_.parts.starts[rank + 1] = work_.parts.starts[rank] + all[rank].length;
      // A chunk holds whole numbers, for MPI to add.
      work_.chunk_bytes_ = min_of<std::size_t>(work_.chunk_bytes_, all[rank].message_bytes / 8 * 8);
    }
  }

  status compare(const request& other, int rank, const request& first,
                 std::initializer_list<shared_term> terms) const {
    if (std::strcmp(other.call, first.call) != 0) {
      return failure(errc::configuration, hipSuccess, name_,
                     "rank %d called %s, but rank 0 called %s", rank, other.call, first.call);
    }
    if (other.is_measured != first.is_measured) {
      return failure(errc::configuration, hipSuccess, name_,
                     "rank %d is within scratch_bytes, but rank %d is not",
                     other.is_measured != 0 ? rank : 0, other.is_measured != 0 ? 0 : rank);
    }
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (other.terms[i] != first.terms[i] && !(is_nan(other.terms[i]) && is_nan(first.terms[i]))) {
        return failure(errc::configuration, hipSuccess, name_,
                       "%s is %.17g on rank %d, but %.17g on rank 0", terms.begin()[i].name,
                       other.terms[i], rank, first.terms[i]);
      }
    }
    return {};
  }

  status agree() {
    const int mine = work_.ok() ? parts().ranks() : parts().rank;
    int lowest = mine;
    work_.note_mpi(MPI_Allreduce(&mine, &lowest, 1, MPI_INT, MPI_MIN, work_.comm_));
    return lowest < parts().ranks() ? status_of(lowest) : work_.status_;
  }

  /// Every rank calls, and gets the failure of that one.
  status status_of(int rank) {
    report told{work_.status_.code(), work_.status_.hip_error(), {}};
    if (rank == parts().rank) {
      // The message starts with the name of a call, which may be a local one.
      const std::string& message = work_.status_.message();
      std::snprintf(told.reason, sizeof told.reason, "%s",
                    message.c_str() + message.find(": ") + 2);
    }
    MPI_Bcast(&told, sizeof told, MPI_BYTE, rank, work_.comm_);
    return {
        told.code,
        "waveprim::" + std::string{name_} + ": rank " + std::to_string(rank) + ": " + told.reason,
        told.hip_error};
  }

  context& ctx_;
  rank_work work_;
  channel* channel_ = nullptr;
  status verdict_;  // The same on every rank.
};

/// Calls `local(options...)` with the options under which a local float result repeats its bits:
/// `reproducible`, unless the caller's `tuning` or a fast-math build rules that out.
template <class Local, class... Options>
WAVEPRIM_LOCAL auto repeatably(Local local, [[maybe_unused]] Options... options) {
  if constexpr (has_option<reproducible_option, Options...> &&
                has_option<tuning_kind, Options...>) {
    return local(reproducible, detail::find_option<tuning_kind>(0, options...));  // To be refused.
  } else if constexpr (has_option<tuning_kind, Options...>) {
    return local(detail::find_option<tuning_kind>(0, options...));
  } else if constexpr (has_option<reproducible_option, Options...> || !platform::fast_math) {
    return local(reproducible);
  } else {
    return local();
  }
}

}  // namespace waveprim::detail
