// Each part is put behind a sketch of those kinds of fix. It does the sketch's work the plain way, and compares.

// For a struct alone.
bool is_right() { return sizeof(Example) == alignof(Example) && offsetof(Example, y) == sizeof(Example::x); }

// For align, move-whole, warp-access, reorder-fields.
bool is_right() {
  for (const int count : awkward_sizes) {
    Twins<Example> items(count, Example{}.x);
    for (int i = 0; i < count; ++i) items.plain[i].x += items.plain[i].y;
    example<<<blocks_for(count), 256>>>(items.data, count);
    if (!items.agree()) return false;
  }
  return true;
}

// For split-fields.
bool is_right() {
  for (const int count : awkward_sizes) {
    Twins<Example> items(count, 0.0F);
    aligned::soa_ptr<Example> split;
    cudaMalloc(&split, count * sizeof(Example));
    cudaMemcpy(split, items.data, count * sizeof(Example), cudaMemcpyDefault);
    for (int i = 0; i < count; ++i) items.plain[i].x += items.plain[i].y;
    example<<<blocks_for(count), 256>>>(split, count);
    cudaMemcpy(items.data, split, count * sizeof(Example), cudaMemcpyDefault);
    cudaFree(split);
    if (!items.agree()) return false;
  }
  return true;
}

// For element-loop, more-per-thread.
bool is_right() {
  for (const int count : {1, 31, 1003, 70001}) {
    Twins<float> in(count), out(count);
    // Neither array starts where a wide access can.
    for (int i = 0; i < count; ++i) out.plain[i + 3] += in.plain[i + 1];
    launch_example(in.data + 1, out.data + 3, count);
    if (!out.agree() || !in.agree()) return false;
  }
  return true;
}

// For widen-block, swap-x-and-y.
bool is_right() {
  for (const int rows : {1, 9, 70}) {
    for (const int columns : {1, 33, 100}) {
      Twins<float> a(rows * columns);
      for (int i = 0; i < rows * columns; ++i) a.plain[i] += i / columns;
      launch_example(a.data, rows, columns);
      if (!a.agree()) return false;
    }
  }
  return true;
}

// For warp-per-row.
bool is_right() {
  for (const int rows : {1, 19}) {
    for (const int length : {0, 1, 33, 1003}) {
      Twins<float> a(rows * length), sums(rows);
      for (int i = 0; i < rows * length; ++i) sums.plain[i / length] += a.plain[i];
      launch_example(a.data, sums.data, rows, length);
      if (!sums.agree() || !a.agree()) return false;
    }
  }
  return true;
}

// For spread-loop.
bool is_right() {
  for (const int count : awkward_sizes) {
    Twins<int> values(count), sums(1);
    for (int i = 0; i < count; ++i) sums.plain[0] += values.plain[i];
    example<<<3, 64>>>(values.data, sums.data, count);
    if (!sums.agree()) return false;
  }
  return true;
}

// For share-tiles.
bool is_right() {
  for (const int n : {1, 19}) {
    Twins<float> a(n * n), b(n * n), c(n * n);
    for (int i = 0; i < n * n * n; ++i) c.plain[i / n] += a.plain[i / n / n * n + i % n] * b.plain[i % n * n + i / n % n];
    const dim3 grid((n + 15) / 16, (n + 15) / 16), block(16, 16);
    example<<<grid, block>>>(a.data, b.data, c.data, n);
    if (!c.agree()) return false;
  }
  return true;
}

// For through-tile.
bool is_right() {
  const int rows = 19, columns = 35;
  Twins<float> a(rows * columns), b(rows * columns);
  for (int i = 0; i < rows * columns; ++i) b.plain[i % columns * rows + i / columns] += a.plain[i];
  const dim3 grid(3, 2), block(16, 16);
  example<<<grid, block>>>(a.data, b.data, rows, columns);
  return b.agree();
}

// For interleave.
bool is_right() {
  for (const int rows : awkward_sizes) {
    const int length = 5;
    Twins<float> a(rows * length);
    for (int i = 0; i < rows * length; ++i) a.data[i % length * rows + i / length] = a.plain[i];
    for (int i = 0; i < rows * length; ++i) a.plain[i] += i % length;
    example<<<blocks_for(rows), 256>>>(a.data, rows, length);
    finish();
    const std::vector<float> transposed(a.data, a.data + rows * length);
    for (int i = 0; i < rows * length; ++i) a.data[i] = transposed[i % length * rows + i / length];
    if (!a.agree()) return false;
  }
  return true;
}

// For one-access.
bool is_right() {
  constexpr int length = std::extent_v<decltype(Example::at)>;
  for (const int rows : awkward_sizes) {
    Twins<std::remove_extent_t<decltype(Example::at)>> a(rows * length);
    for (int i = 0; i < rows * length; ++i) a.plain[i] += i % length;
    example<<<blocks_for(rows), 256>>>(a.data, rows);
    if (!a.agree()) return false;
  }
  return true;
}

// For constant-index.
__global__ void update(float* rows) {
  float own[7];
  for (int k = 0; k < 7; ++k) own[k] = rows[7 * threadIdx.x + k];
  example(own, threadIdx.x % 7, 5.0F);
  for (int k = 0; k < 7; ++k) rows[7 * threadIdx.x + k] = own[k];
}
bool is_right() {
  Twins<float> rows(7 * 33);
  for (int row = 0; row < 33; ++row) rows.plain[7 * row + row % 7] += 5;
  update<<<1, 33>>>(rows.data);
  return rows.agree();
}

// For pad-rows.
bool is_right() {
  Twins<float> a(32 * 32);
  for (int i = 0; i < 32 * 32; ++i) a.plain[i] += a.data[i % 32 * 32 + i / 32];
  example<<<1, dim3(32, 32)>>>(a.data);
  return a.agree();
}

// For pad-index.
constexpr int length = 1003;
__global__ void reverse(float* a) {
  for (int i = threadIdx.x; i < length; i += 32) example<length>(i) = a[i];
  __syncthreads();
  for (int i = threadIdx.x; i < length; i += 32) example<length>(length - 1 - i) += i;
  __syncthreads();
  for (int i = threadIdx.x; i < length; i += 32) a[i] = example<length>(i);
}
bool is_right() {
  Twins<float> a(length);
  for (int i = 0; i < length; ++i) a.plain[length - 1 - i] += i;
  reverse<<<1, 32>>>(a.data);
  return a.agree();
}

// For swizzle.
constexpr int rows = 37;
__global__ void reverse(float* a, int columns) {
  for (int i = threadIdx.x; i < rows * columns; i += 32) example<rows>(i / columns, i % columns) = a[i];
  __syncthreads();
  for (int i = threadIdx.x; i < rows * columns; i += 32) example<rows>(rows - 1 - i / columns, i % columns) += i;
  __syncthreads();
  for (int i = threadIdx.x; i < rows * columns; i += 32) a[i] = example<rows>(i / columns, i % columns);
}
bool is_right() {
  Twins<float> a(rows * COLUMNS);
  for (int i = 0; i < rows * COLUMNS; ++i) a.plain[(rows - 1 - i / COLUMNS) * COLUMNS + i % COLUMNS] += i;
  reverse<<<1, 32>>>(a.data, COLUMNS);
  return a.agree();
}

// For reduce-in-warp.
bool is_right() {
  for (const int count : awkward_sizes) {
    Twins<int> keys(count), sums(14);
    for (int i = 0; i < count; ++i) sums.plain[keys.plain[i]] += i;
    example<<<blocks_for(count), 256>>>(keys.data, sums.data, count);
    if (!sums.agree()) return false;
  }
  return true;
}

// For reduce-in-block.
bool is_right() {
  for (const int count : awkward_sizes) {
    Twins<int> keys(count), sums(45);
    for (int i = 0; i < count; ++i) sums.plain[keys.plain[i] = keys.data[i] = i * i % 45] += i;
    example<45><<<3, 32>>>(keys.data, sums.data, count);
    if (!sums.agree()) return false;
  }
  return true;
}
