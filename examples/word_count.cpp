// Counts a file's lines, words and bytes on the GPU, and finds its ten most frequent words.
//
//   word_count FILE      ("-" reads standard input)
//
// A word is a run of bytes between ASCII white space that holds at least one other byte than the
// ASCII control characters. For ASCII text that is what `LC_ALL=C wc` counts. The list is the one
// that `sort | uniq -c | sort -rn | head` makes of the words in that locale.

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <waveprim/waveprim.hpp>

namespace wp = waveprim;

namespace {

constexpr std::size_t most_listed = 10;

/// The file's bytes, on either side. A space follows the last, so that every word ends in one.
using text = const unsigned char*;

__host__ __device__ bool is_space(unsigned char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct is_newline {
  __device__ bool operator()(unsigned char byte) const { return byte == '\n'; }
};

struct starts_word {
  text bytes;

  __device__ bool operator()(std::size_t place) const {
    if (place > 0 && !is_space(bytes[place - 1])) {
      return false;
    }
    for (; !is_space(bytes[place]); ++place) {
      if (bytes[place] > ' ' && bytes[place] != 0x7f) {
        return true;
      }
    }
    return false;
  }
};

/// Most comparisons need only `head`: the first seven bytes, and then the length up to eight.
struct word {
  static constexpr unsigned head_bytes = 7;
  std::uint64_t head;
  std::size_t start;
};

struct word_at {
  text bytes;

  __device__ word operator()(std::size_t start) const {
    std::uint64_t head = 0;
    unsigned length = 0;
    for (; length < word::head_bytes && !is_space(bytes[start + length]); ++length) {
      head |= std::uint64_t{bytes[start + length]} << 8 * (word::head_bytes - length);
    }
    return {head | (is_space(bytes[start + length]) ? length : length + 1), start};
  }
};

struct alphabetically {
  text bytes;

  __device__ bool operator()(const word& a, const word& b) const {
    if (a.head != b.head || (a.head & 0xff) <= word::head_bytes) {
      return a.head < b.head;
    }
    text left = bytes + a.start + word::head_bytes;
    text right = bytes + b.start + word::head_bytes;
    while (*left == *right && !is_space(*left)) {
      ++left;
      ++right;
    }
    return !is_space(*right) && (is_space(*left) || *left < *right);
  }
};

/// In words sorted backwards, finds the last of each run of equal ones.
struct ends_run {
  wp::span<word> words;
  alphabetically before;

  __device__ bool operator()(std::size_t index) const {
    return index + 1 == words.size() || before(words[index + 1], words[index]);
  }
};

struct run_length {
  const std::size_t* lasts;

  __device__ std::size_t operator()(std::size_t run) const {
    return run == 0 ? lasts[0] + 1 : lasts[run] - lasts[run - 1];
  }
};

/// What comes back from the GPU.
struct results {
  std::size_t lines;
  std::size_t words;
  std::size_t distinct_words;
  std::size_t counts[most_listed];
  word frequent[most_listed];
};

void check(hipError_t error) {
  if (error != hipSuccess) {
    throw std::runtime_error(hipGetErrorString(error));
  }
}

template <class T>
std::shared_ptr<T> device_memory(std::size_t count) {
  void* memory = nullptr;
  check(hipMalloc(&memory, std::max<std::size_t>(count, 1) * sizeof(T)));
  return {static_cast<T*>(memory), [](T* owned) { static_cast<void>(hipFree(owned)); }};
}

template <class T>
T fetch(const T* source) {
  T value;
  check(hipMemcpy(&value, source, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

auto indices(std::size_t count) { return wp::counting(std::size_t{0}, count); }

results analyse(const std::vector<unsigned char>& file) {
  const auto copy = device_memory<unsigned char>(file.size());
  check(hipMemcpy(copy.get(), file.data(), file.size(), hipMemcpyHostToDevice));
  const text bytes = copy.get();
  const auto memory = device_memory<results>(1);
  results* found = memory.get();

  wp::context ctx;
  wp::sum(ctx, wp::transformed(wp::span{bytes, file.size()}, is_newline{}), &found->lines).check();

  // With no room, a selection only counts. That count is the one thing read back on the way.
  const auto find_words = [&](wp::span<std::size_t> starts) {
    wp::select_if(ctx, indices(file.size()), starts, &found->words, starts_word{bytes}).check();
  };
  find_words({});
  const std::size_t count = fetch(&found->words);
  const auto place_memory = device_memory<std::size_t>(count);
  const auto word_memory = device_memory<word>(count);
  const wp::span places{place_memory.get(), count};
  const wp::span words{word_memory.get(), count};
  find_words(places);

  // Backwards, because top-k gives a tie to the earlier word and `sort -rn` to the greater.
  const alphabetically before{bytes};
  wp::sort(ctx, wp::transformed(places, word_at{bytes}), words, before, wp::descending).check();
  wp::select_if(ctx, indices(count), places, &found->distinct_words, ends_run{words, before})
      .check();
  const auto runs = wp::first(indices(count), &found->distinct_words);
  const auto lasts = wp::first(places, &found->distinct_words);
  wp::top_k_by_key(ctx, wp::transformed(runs, run_length{places.data()}),
                   wp::permuted(words, lasts), wp::span{found->counts, most_listed},
                   wp::span{found->frequent, most_listed}, most_listed)
      .check();
  return fetch(found);
}

std::vector<unsigned char> read_file(const char* name) {
  std::FILE* file = std::strcmp(name, "-") == 0 ? stdin : std::fopen(name, "rb");
  if (file == nullptr) {
    throw std::runtime_error(std::strerror(errno));
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> closer{file, std::fclose};
  std::vector<unsigned char> bytes;
  while (std::feof(file) == 0) {
    constexpr std::size_t piece = std::size_t{1} << 20;
    const std::size_t size = bytes.size();
    bytes.resize(size + piece);
    bytes.resize(size + std::fread(bytes.data() + size, 1, piece, file));
    if (std::ferror(file) != 0) {
      throw std::runtime_error(std::strerror(errno));
    }
  }
  bytes.push_back(' ');
  return bytes;
}

void print(const results& found, const std::vector<unsigned char>& file) {
  std::printf("%zu lines, %zu words, %zu bytes\n", found.lines, found.words, file.size() - 1);
  for (std::size_t i = 0; i < std::min(found.distinct_words, most_listed); ++i) {
    const text first = file.data() + found.frequent[i].start;
    std::printf("%7zu ", found.counts[i]);
    std::fwrite(first, 1, std::find_if(first, &file.back(), is_space) - first, stdout);
    std::printf("\n");
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::fprintf(stderr, "usage: word_count FILE\n");
    return 2;
  }
  try {
    const std::vector<unsigned char> file = read_file(arguments[1]);
    print(analyse(file), file);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "word_count: %s: %s\n", arguments[1], failure.what());
    return 1;
  }
}
