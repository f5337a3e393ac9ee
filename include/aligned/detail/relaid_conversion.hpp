#pragma once

// Converts between rows that lie one after another and the same cells stored by columns, on the GPU.

#include <aligned/detail/runtime_queries.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace aligned {
namespace relaid {

using detail::bytes_behind;
using detail::is_captured;

// Neighbouring cells of one size in each row. In bytes.
struct cell_run {
  std::size_t offset, size, count;
};

// The cell at `offset` of row i lies at `offset * rows + i * size`. What follows the last row stays in place.
struct table {
  unsigned char* storage;
  std::size_t rows, row_bytes;
  std::vector<cell_run> runs;

  std::size_t bytes() const { return rows * row_bytes; }

  void add_cells(std::size_t size, std::size_t count) {
    if (size == 0) return;
    if (runs.empty() || runs.back().size != size) runs.push_back({row_bytes, size, 0});
    runs.back().count += count;
    row_bytes += size * count;
  }
};

// One run of some rows. The sizes count words.
struct conversion {
  void* plain;
  void* columns;
  std::size_t rows, row_words, column_words, cells;
  unsigned cell_words;
  bool to_columns;
};

// A file that is not CUDA cannot hold the kernel, so it borrows that of any file that is.
using conversion_launcher = cudaError_t (*)(conversion, bool has_wide_words, cudaStream_t);
inline conversion_launcher& launcher() {
  static conversion_launcher launch = nullptr;
  return launch;
}

#if defined(__CUDACC__)
enum : unsigned { tile_rows = 128, tile_words = 32, tile_threads = 256 };

__host__ __device__ inline unsigned cells_in_tile(const conversion& job) {
  return job.cell_words < tile_words ? tile_words / job.cell_words : 1;
}

// A block writes its tile in order, and L1 holds what it reads out of order.
template <class Word>
__global__ void convert_layout(conversion job) {
  const unsigned most_cells = cells_in_tile(job);
  const auto tiles_across = static_cast<unsigned>((job.cells + most_cells - 1) / most_cells);
  const std::size_t first_row = std::size_t{blockIdx.x / tiles_across} * tile_rows;
  const std::size_t first_cell = std::size_t{blockIdx.x % tiles_across} * most_cells;
  const auto rows =
      static_cast<unsigned>(job.rows - first_row < tile_rows ? job.rows - first_row : tile_rows);
  const auto cells =
      static_cast<unsigned>(job.cells - first_cell < most_cells ? job.cells - first_cell : most_cells);
  Word* plain = static_cast<Word*>(job.plain) + first_row * job.row_words + first_cell * job.cell_words;
  Word* columns =
      static_cast<Word*>(job.columns) + first_cell * job.column_words + first_row * job.cell_words;
  const Word* __restrict__ from = job.to_columns ? plain : columns;
  Word* __restrict__ to = job.to_columns ? columns : plain;
  const std::size_t from_pitch = job.to_columns ? job.row_words : job.column_words;
  const std::size_t to_pitch = job.to_columns ? job.column_words : job.row_words;
  const unsigned line_words = (job.to_columns ? rows : cells) * job.cell_words;
#pragma unroll 4
  for (unsigned word = threadIdx.x; word < rows * cells * job.cell_words; word += tile_threads) {
    const unsigned line = word / line_words, along = word % line_words, cell = along / job.cell_words;
    to[line * to_pitch + along] = from[cell * from_pitch + line * job.cell_words + along % job.cell_words];
  }
}

inline cudaError_t launch_conversion(conversion job, bool has_wide_words, cudaStream_t stream) {
  const std::size_t tiles =
      (job.rows + tile_rows - 1) / tile_rows * ((job.cells + cells_in_tile(job) - 1) / cells_in_tile(job));
  void* arguments[] = {&job};
  void (*const wide)(conversion) = convert_layout<std::uint32_t>;
  void (*const narrow)(conversion) = convert_layout<std::uint8_t>;
  return cudaLaunchKernel(has_wide_words ? wide : narrow, static_cast<unsigned>(tiles), tile_threads,
                          arguments, 0, stream);
}

static const bool lends_its_kernel = (launcher() = launch_conversion) != nullptr;
#endif

// `plain` holds `count` rows, which are those from `first` on.
inline cudaError_t convert(const table& stored, std::size_t first, std::size_t count, unsigned char* plain,
                           bool to_columns, cudaStream_t stream) {
  if (count == 0) return cudaSuccess;
  if (launcher() == nullptr) return cudaErrorInitializationError;
  for (const cell_run& run : stored.runs) {
    const bool is_wide =
        (run.offset | run.size | stored.row_bytes | reinterpret_cast<std::uintptr_t>(plain)) % 4 == 0;
    const std::size_t word = is_wide ? 4 : 1;
    const conversion job{plain + run.offset,
                         stored.storage + run.offset * stored.rows + first * run.size,
                         count,
                         stored.row_bytes / word,
                         stored.rows * run.size / word,
                         run.count,
                         static_cast<unsigned>(run.size / word),
                         to_columns};
    if (const cudaError_t error = launcher()(job, is_wide, stream)) return error;
  }
  return cudaSuccess;
}

// Memory for the work that is queued on a stream while this lives.
class scratch {
 public:
  scratch(std::size_t bytes, cudaStream_t stream) : stream_(stream) {
    if (bytes == 0) return;
    if (!is_captured(stream)) keep_in_pool(bytes);
    if (cudaMallocAsync(&memory_, bytes, stream) == cudaSuccess) return;
    // A program that fills the GPU must not fail for want of this.
    static_cast<void>(cudaGetLastError());
    is_pinned_ = cudaMallocHost(&memory_, bytes) == cudaSuccess;
    if (!is_pinned_) memory_ = nullptr;
  }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() {
    if (is_pinned_) cudaStreamSynchronize(stream_);
    if (memory_ != nullptr) is_pinned_ ? cudaFreeHost(memory_) : cudaFreeAsync(memory_, stream_);
  }

  unsigned char* data() const { return static_cast<unsigned char*>(memory_); }

 private:
  // Otherwise the pool gives its memory back at every synchronisation, and mapping it again takes longer than
  // a small kernel does. Large arrays leave their room to the program.
  static void keep_in_pool(std::size_t bytes) {
    std::uint64_t kept = 0, wanted = std::uint64_t{64} << 20U;
    int device = 0, has_pools = 0;
    cudaMemPool_t pool = nullptr;
    if (bytes <= wanted && cudaGetDevice(&device) == cudaSuccess &&
        cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device) == cudaSuccess &&
        has_pools != 0 && cudaDeviceGetMemPool(&pool, device) == cudaSuccess &&
        cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept) == cudaSuccess && kept < wanted)
      cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &wanted);
  }

  void* memory_ = nullptr;
  cudaStream_t stream_;
  bool is_pinned_ = false;
};

}  // namespace relaid
}  // namespace aligned
