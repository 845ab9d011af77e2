// What the body of a call across ranks can do: take scratch, make local calls, and communicate.
//
// A body runs twice. The first run only measures, and neither launches nor communicates. So every
// refusal and allocation comes before the ranks agree to go on, and before anything is written.
//
// If the GPU fails later, the rank leaves it alone but still takes its part in every message, so
// that no other rank waits for ever. What it sends is then garbage, so `stop_if_any_failed` must
// come before a functor sees what has arrived. All get the failure when the call ends.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <cstring>
#include <vector>

#include "waveprim/platform/restore_macros.hpp"

#include "waveprim/device/for_each.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/mpi/detail/channel.hpp"

namespace waveprim::detail {

/// How a sequence is divided among the ranks.
struct rank_parts {
  int rank = 0;
  std::vector<std::uint64_t> starts{0, 0};  // Of each rank's part, and then the whole length.

  int ranks() const { return static_cast<int>(starts.size()) - 1; }
  std::uint64_t total() const { return starts.back(); }
  std::uint64_t start() const { return starts[rank]; }
  std::uint64_t length_of(int other) const { return starts[other + 1] - starts[other]; }
  std::size_t length() const { return length_of(rank); }

  /// How many of the ranks below `end` have items.
  int holders_before(int end) const {
    int count = 0;
    for (int other = 0; other < end; ++other) {
      count += length_of(other) > 0 ? 1 : 0;
    }
    return count;
  }
  int holders() const { return holders_before(ranks()); }
};

/// Device memory to send and to receive in one step. Either may be empty.
struct message {
  const void* source = nullptr;
  std::size_t sent = 0;
  int to = MPI_PROC_NULL;
  void* target = nullptr;
  std::size_t received = 0;
  int from = MPI_PROC_NULL;
};

class rank_work {
 public:
  rank_parts parts;

  rank_work(const context& ctx, const char* name) : ctx_(ctx), name_(name) {}

  bool is_measuring() const { return is_measuring_; }
  bool ok() const { return status_.ok(); }
  MPI_Comm comm() const { return comm_; }

  // Scratch. The second run must not take more than the first.

  template <class T>
  span<T> take(std::size_t count) {
    const std::uintptr_t address = arrays_.take<T>(min_of(count, max_length + 1));
    return {reinterpret_cast<T*>(address), count};
  }

  /// Runs `steps()`, and then lets later steps reuse the scratch that it took.
  template <class Steps>
  void borrowing(Steps steps) {
    arrays_.borrowing(steps);
  }

  // The GPU.

  /// Makes the one-GPU call `local(context&)`, with the scratch that is not taken.
  template <class Call>
  WAVEPRIM_LOCAL void run(Call local) {
    if (is_measuring_) {
      const scratch_size needed = waveprim::scratch_bytes(ctx_, local);
      arrays_.peak = max_of(arrays_.peak, arrays_.used + needed.bytes);
      note(needed.status);
    } else if (uses_gpu()) {
      context inner{ctx_.stream(), reinterpret_cast<void*>(arrays_.base + arrays_.used),
                    arrays_.peak - arrays_.used};
      note(local(inner));
    }
  }

  /// Calls `function(i)` on the GPU for each i below `count`, which is about the number of ranks.
  template <class Function>
  WAVEPRIM_LOCAL void for_few(std::size_t count, Function function) {
    run([&](context& inner) { return waveprim::bulk(inner, count, function, tuning<64, 1>); });
  }

  /// Writes `items` to an output. Like the local calls, and unlike `copy`, it converts explicitly.
  template <class T, class Output>
  WAVEPRIM_LOCAL void write(const span<T>& items, const Output& output) {
    run([&](context& inner) {
      if constexpr (std::is_same_v<iterator_t<Output>, T*>) {
        return waveprim::copy(inner, items, output);
      } else {
        call writing{inner, name_};
        detail::declare_transform(writing, items, output);
        return detail::launch_copy(writing, items, output);
      }
    });
  }

  /// Queues a copy between any two kinds of memory.
  void copy(void* target, const void* source, std::size_t bytes) {
    if (!is_measuring_ && uses_gpu() && bytes > 0) {
      note(hipMemcpyAsync(target, source, bytes, hipMemcpyDefault, ctx_.stream()));
    }
  }

  void wait() {
    if (!is_measuring_) {
      note(hipStreamSynchronize(ctx_.stream()));
    }
  }

  template <class T>
  void download(std::vector<T>& target, const span<T>& source) {
    copy(target.data(), source.data(), target.size() * sizeof(T));
    wait();
  }

  template <class T>
  void upload(const span<T>& target, const std::vector<T>& source) {
    copy(target.data(), source.data(), source.size() * sizeof(T));
    wait();
  }

  // MPI.

  /// Takes the result of an MPI call. Only a handler that the program has set lets one fail.
  void note_mpi(int result) {
    if (result != MPI_SUCCESS) {
      char text[MPI_MAX_ERROR_STRING] = {};
      int length = 0;
      MPI_Error_string(result, text, &length);
      note(failure(errc::runtime, hipSuccess, name_, "MPI failed: %s", text));
    }
  }

  /// Collective. If any rank has failed, all leave their GPUs alone from here on.
  void stop_if_any_failed() {
    if (!is_measuring_) {
      int has_failed = uses_gpu() ? 0 : 1;
      note_mpi(MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, comm_));
      has_stopped_ = has_failed != 0;
    }
  }

  /// Room for a summary from each rank that has items, in rank order.
  template <class T>
  span<T> take_summaries() {
    return take<T>(parts.holders());
  }

  /// Where this rank's summary goes, if it has items.
  int own_slot() const { return parts.holders_before(parts.rank); }

  /// Fills in the other ranks' summaries. They are small, so they always pass through the host.
  template <class T>
  void share(const span<T>& summaries) {
    if (is_measuring_) {
      return;
    }
    std::vector<int> sizes(parts.ranks());
    std::vector<int> places(parts.ranks());
    for (int rank = 0, place = 0; rank < parts.ranks(); place += sizes[rank++]) {
      sizes[rank] = parts.length_of(rank) > 0 ? sizeof(T) : 0;
      places[rank] = place;
    }
    std::vector<char> mine(sizeof(T));
    std::vector<char> all(summaries.size() * sizeof(T) + 1);
    copy(mine.data(), summaries.data() + own_slot(), sizes[parts.rank]);
    wait();
    stop_if_any_failed();
    note_mpi(MPI_Allgatherv(mine.data(), sizes[parts.rank], MPI_BYTE, all.data(), sizes.data(),
                            places.data(), MPI_BYTE, comm_));
    copy(summaries.data(), all.data(), summaries.size() * sizeof(T));
    wait();
  }

  /// Says how long a message may be, where the first run cannot list the messages.
  void expect_message(std::size_t bytes) { longest_message_ = max_of(longest_message_, bytes); }

  /// Sends and receives the messages in turn. A rank's partners must reach each at the same turn.
  void exchange(const std::vector<message>& messages) {
    in_chunks(messages, [&](const message& chunk) {
      return MPI_Sendrecv(chunk.source, static_cast<int>(chunk.sent), MPI_BYTE, chunk.to, 0,
                          chunk.target, static_cast<int>(chunk.received), MPI_BYTE, chunk.from, 0,
                          comm_, MPI_STATUS_IGNORE);
    });
  }

  /// Gives every rank the items of rank 0.
  template <class T>
  void broadcast(const span<T>& items) {
    const std::size_t bytes = items.size() * sizeof(T);
    const bool sends = parts.rank == 0;
    in_chunks({{items.data(), sends ? bytes : 0, 0, items.data(), sends ? 0 : bytes, 0}},
              [&](const message& chunk) {
                return MPI_Bcast(sends ? const_cast<void*>(chunk.source) : chunk.target,
                                 static_cast<int>(chunk.sent + chunk.received), MPI_BYTE, 0, comm_);
              });
  }

  /// Replaces each number, of 32 or 64 bits, by its sum over all ranks. Integers wrap around.
  template <class T>
  void add_up(const span<T>& numbers) {
    const MPI_Datatype type = is_integer<T> ? (sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T)
                                            : (sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE);
    const std::size_t bytes = numbers.size() * sizeof(T);
    in_chunks({{numbers.data(), bytes, 0, numbers.data(), bytes, 0}}, [&](const message& chunk) {
      // Ranks may differ in whether they stage, but MPI wants all of them in place or none.
      if (chunk.source != chunk.target) {
        std::memcpy(chunk.target, chunk.source, chunk.sent);
      }
      return MPI_Allreduce(MPI_IN_PLACE, chunk.target, static_cast<int>(chunk.sent / sizeof(T)),
                           type, MPI_SUM, comm_);
    });
  }

 private:
  friend class rank_call;

  /// Two chunks going out and two coming in, so that copies run while MPI moves another chunk.
  static constexpr std::size_t staged_chunks = 4;

  void note(status outcome) {
    if (ok() && !outcome.ok()) {
      status_ = std::move(outcome);
    }
  }

  void note(hipError_t error) {
    if (error != hipSuccess) {
      note(failure(errc::runtime, error, name_, "the GPU failed"));
    }
  }

  bool uses_gpu() const { return ok() && !has_stopped_; }

  /// The chunks of a message of that length, which both ends know. Past the shortest chunks,
  /// staging then takes at most half as much as the longest message.
  std::size_t chunk_bytes_for(std::size_t bytes) const {
    constexpr std::size_t shortest = std::size_t{32} << 10;
    return min_of(chunk_bytes_,
                  max_of(shortest, round_up(bytes / (2 * staged_chunks), sizeof(std::uint64_t))));
  }

  std::size_t staged_chunk_bytes() const {
    return min_of(chunk_bytes_for(longest_message_),
                  round_up(longest_message_, sizeof(std::uint64_t)));
  }

  std::vector<message> chunks_of(const std::vector<message>& messages) const {
    std::vector<message> chunks;
    for (const message& whole : messages) {
      const std::size_t out_step = chunk_bytes_for(whole.sent);
      const std::size_t in_step = chunk_bytes_for(whole.received);
      for (std::size_t out = 0, in = 0; out < whole.sent || in < whole.received;
           out += out_step, in += in_step) {
        message& chunk = chunks.emplace_back();
        if (out < whole.sent) {
          chunk.source = static_cast<const char*>(whole.source) + out;
          chunk.sent = min_of(whole.sent - out, out_step);
          chunk.to = whole.to;
        }
        if (in < whole.received) {
          chunk.target = static_cast<char*>(whole.target) + in;
          chunk.received = min_of(whole.received - in, in_step);
          chunk.from = whole.from;
        }
      }
    }
    return chunks;
  }

  /// Calls `move(chunk)` for each chunk, with pointers that MPI can take.
  template <class Move>
  void in_chunks(const std::vector<message>& messages, Move move) {
    if (parts.ranks() == 1) {
      return;
    }
    if (is_measuring_) {
      for (const message& whole : messages) {
        expect_message(max_of(whole.sent, whole.received));
      }
      return;
    }
    const std::vector<message> chunks = chunks_of(messages);
    if (staging_ == nullptr) {
      wait();
      for (const message& chunk : chunks) {
        note_mpi(move(chunk));
      }
      return;
    }

    const auto outbox = [&](std::size_t i) { return staging_ + i % 2 * staged_chunk_bytes(); };
    const auto inbox = [&](std::size_t i) { return outbox(i) + 2 * staged_chunk_bytes(); };
    // Turn i copies chunk i out, moves chunk i - 1 and copies chunk i - 2 in.
    for (std::size_t i = 0; i < chunks.size() + 2; ++i) {
      if (i < chunks.size()) {
        copy(outbox(i), chunks[i].source, chunks[i].sent);
      }
      if (i >= 2) {
        copy(chunks[i - 2].target, inbox(i), chunks[i - 2].received);
      }
      if (i >= 1 && i <= chunks.size()) {
        message staged = chunks[i - 1];
        staged.source = outbox(i - 1);
        staged.target = inbox(i - 1);
        note_mpi(move(staged));
      }
      wait();
    }
  }

  const context& ctx_;
  const char* name_;
  status status_;
  bool is_measuring_ = true;
  bool has_stopped_ = false;  // Because some rank has failed.

  // While measuring, they lie at a made-up address that nothing looks at.
  array_stack arrays_{scratch_alignment};

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::size_t chunk_bytes_ = 0;
  std::size_t longest_message_ = 0;
  char* staging_ = nullptr;  // Null if MPI gets device pointers.
};

}  // namespace waveprim::detail
