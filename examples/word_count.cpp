// Counts a file's lines, words and bytes on the GPU.
//
//   word_count FILE      ("-" reads standard input)
//
// A word is a run of bytes between ASCII white space that holds at least one other byte than the
// ASCII control characters. For ASCII text that is what `LC_ALL=C wc` counts.

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <waveprim/waveprim.hpp>

namespace wp = waveprim;

namespace {

enum class byte_kind : std::uint8_t { control, space, letter };

struct classify {
  __device__ byte_kind operator()(unsigned char byte) const {
    if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
      return byte_kind::space;
    }
    return byte < ' ' || byte == 0x7f ? byte_kind::control : byte_kind::letter;
  }
};

// Control characters neither start nor end a word. Scanning with this gives each the kind of the
// last byte before it that does. The operator is associative but not commutative.
struct latest_kind {
  __device__ byte_kind operator()(byte_kind earlier, byte_kind later) const {
    return later == byte_kind::control ? earlier : later;
  }
};

struct is_newline {
  __device__ bool operator()(unsigned char byte) const { return byte == '\n'; }
};

struct starts_word {
  __device__ bool operator()(wp::tuple<unsigned char, byte_kind> byte_and_before) const {
    const auto [byte, before] = byte_and_before;
    return classify{}(byte) == byte_kind::letter && before == byte_kind::space;
  }
};

struct counts {
  std::uint64_t lines;
  std::uint64_t words;
  std::uint64_t bytes;
};

// What one piece of the file hands to the next. It stays on the GPU until the end.
struct progress {
  counts totals;
  std::uint64_t words_in_piece;
  byte_kind last_kind;
};

void check(hipError_t error) {
  if (error != hipSuccess) {
    throw std::runtime_error(hipGetErrorString(error));
  }
}

template <class T>
std::shared_ptr<T> device_memory(std::size_t count) {
  void* memory = nullptr;
  check(hipMalloc(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), [](T* owned) { static_cast<void>(hipFree(owned)); }};
}

void count_piece(wp::context& ctx, wp::span<const unsigned char> text, wp::span<byte_kind> before,
                 progress* state) {
  const auto add_to = [&](std::uint64_t* total, auto items) {
    wp::reduce(ctx, items, total, wp::on_device(total), wp::plus{}).check();
  };
  add_to(&state->totals.bytes, wp::constant(1, text.size()));
  add_to(&state->totals.lines, wp::transformed(text, is_newline{}));

  wp::exclusive_scan(ctx, wp::transformed(text, classify{}), before,
                     wp::on_device(&state->last_kind), latest_kind{},
                     wp::total_to(&state->last_kind))
      .check();
  // A span in place of `discard` would receive the offset of every word.
  wp::select(ctx, wp::counting(0, text.size()), wp::zip(text, before), wp::discard,
             &state->words_in_piece, starts_word{})
      .check();
  add_to(&state->totals.words, wp::span{&state->words_in_piece, 1});
}

// Goes piece by piece, so that a file of any size, or a pipe, fits.
counts count_file(std::FILE* file) {
  constexpr std::size_t piece_bytes = std::size_t{16} << 20;
  std::vector<unsigned char> piece(piece_bytes);
  const auto text = device_memory<unsigned char>(piece_bytes);
  const auto before = device_memory<byte_kind>(piece_bytes);
  const auto state = device_memory<progress>(1);
  progress host_state{{0, 0, 0}, 0, byte_kind::space};
  check(hipMemcpy(state.get(), &host_state, sizeof host_state, hipMemcpyHostToDevice));

  wp::context ctx;
  while (std::feof(file) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file);
    if (std::ferror(file) != 0) {
      throw std::runtime_error(std::strerror(errno));
    }
    check(hipMemcpy(text.get(), piece.data(), size, hipMemcpyHostToDevice));
    count_piece(ctx, {text.get(), size}, {before.get(), size}, state.get());
  }
  check(hipMemcpy(&host_state, state.get(), sizeof host_state, hipMemcpyDeviceToHost));
  return host_state.totals;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::fprintf(stderr, "usage: word_count FILE\n");
    return 2;
  }
  const char* name = arguments[1];
  try {
    std::FILE* file = std::strcmp(name, "-") == 0 ? stdin : std::fopen(name, "rb");
    if (file == nullptr) {
      throw std::runtime_error(std::strerror(errno));
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> closer{file, std::fclose};
    const counts totals = count_file(file);
    std::printf("%" PRIu64 " lines, %" PRIu64 " words, %" PRIu64 " bytes\n", totals.lines,
                totals.words, totals.bytes);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "word_count: %s: %s\n", name, failure.what());
    return 1;
  }
}
