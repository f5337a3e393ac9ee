"""Advice, followed in the program that it was given for, does what was promised."""

import os
import re
import unittest

from support import INPUTS, Json, ProductTest, finding, result

NVCC = os.environ["ALIGNED_NVCC"]
THREAD = "const int i = blockIdx.x * blockDim.x + threadIdx.x;"


def steps(document: Json, label: str) -> str:
    return "\n".join(finding(document, label)["fix"]["steps"]).replace("`", "")


@unittest.skipUnless(NVCC, "this build has no CUDA")
class Following(ProductTest):
    def model(self, source: str, *options: str, gpu: str = "sm_90", debug: str = "-g") -> Json:
        (self.folder / "app.cu").write_text(source)
        self.execute(NVCC, "-std=c++17", f"-arch={gpu}", "-lineinfo", debug, "--extended-lambda", "-I",
                     INPUTS.parents[2] / "include", "-I", os.environ["ALIGNED_BOOST"], "-c", "app.cu")
        self.report("--engine", "model", *(options or ("--block", "256")), "-o", "app.json", "app.o")
        return self.load("app.json")

    def came_true(self, promised: Json, kernel: Json) -> None:
        self.assertTrue(promised["kernel_after"])
        for kind, efficiency in promised["kernel_after"].items():
            self.assertGreater(efficiency, promised["efficiency"])
            self.assertAlmostEqual(kernel[kind]["efficiency"], efficiency, delta=0.1)

    def test_alignment_keeps_every_size_and_each_form_of_definition(self) -> None:
        source = f"""
template <int N> struct Vec {{ float e[N]; }};
typedef struct {{ double re, im; }} compx;
class Span {{ public: int low, high; }};
static_assert(sizeof(Vec<3>) == 12 && sizeof(compx) == 16 && sizeof(Span) == 8);
__global__ void vectors(const Vec<4>* in, Vec<4>* out) {{ {THREAD} out[i] = in[i]; }}
__global__ void numbers(const compx* in, compx* out) {{ {THREAD} out[i] = in[i]; }}
__global__ void spans(const Span* in, Span* out) {{ {THREAD} out[i] = in[i]; }}
"""
        before = self.model(source)
        self.says(steps(before, "vectors"), "use aligned::with_alignment<Vec<4>, 16> (from <aligned/with_alignment.hpp>)")
        self.says(steps(before, "numbers"), "give compx alignas(16)")
        self.says(steps(before, "spans"), "give Span alignas(8)")
        source = "#include <aligned/with_alignment.hpp>" + source.replace("Vec<4>", "aligned::with_alignment<Vec<4>, 16>")
        source = source.replace("typedef struct", "typedef struct alignas(16)")
        after = self.model(source.replace("class Span", "class alignas(8) Span"))
        for label in ("vectors", "numbers", "spans"):
            self.came_true(finding(before, label), result(after, label))

    def test_arrays_of_fields_for_a_class_with_constructors(self) -> None:
        definition = """
struct Rgb {
  float e[3];
  __host__ __device__ Rgb() {}
  __device__ Rgb(float v) : e{v, v + 1, v + 2} {}
};
"""
        kernel = """
__global__ void paint(Rgb* image, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  image[y * width + x] = Rgb(x);
}
"""
        promised = finding(self.model(definition + kernel, "--block", "8,8", "--arg", "1=1200"), "paint")
        self.assertEqual(promised["cause"], "odd-size")
        self.says(promised["fix"]["steps"][0], "ALIGNED_COLUMNS(Rgb, (e));")
        # The model cannot know the rows behind a soa_ptr, so a view stands in with the same layout.
        edited = (f"#include <aligned/soa.hpp>\n{definition}ALIGNED_FIELDS(Rgb, e);"
                  + kernel.replace("Rgb* image", "aligned::soa_view<Rgb> image"))
        after = self.model(edited, "--block", "8,8", "--arg", "1=1200")
        self.came_true(promised, result(after, "paint"))

    def test_structs_behind_a_container_and_scalars_behind_a_lambda(self) -> None:
        source = f"""
struct Track {{ double position[3], direction[3], energy; int status, parent; }};
template <class T> struct Store {{
  int capacity, used;
  alignas(32) T items[1];
  __device__ T& operator[](int i) {{ return items[i]; }}
}};
__global__ void lose_energy(Store<Track>* tracks) {{
  {THREAD}
  (*tracks)[i].energy *= 0.8;
}}
template <class F> __global__ void each(F work) {{ work(blockIdx.x * blockDim.x + threadIdx.x); }}
void fill(float* triples) {{
  each<<<8, 256>>>([=] __device__(int i) {{
    for (int k = 0; k < 3; ++k) triples[3 * i + k] = k;
  }});
}}
"""
        typed = finding(self.model(source), "lose_energy")
        self.assertEqual((typed["cause"], typed["type"], typed["efficiency"]), ("partial-struct", "Track", 25))
        self.assertEqual([field["name"] for field in typed["struct"]["fields"] if field["used"]], ["energy"])
        untyped = self.model(source, debug="-O2")
        self.assertEqual(finding(untyped, "lose_energy")["cause"], "partial-struct")
        self.assertEqual(finding(untyped, "lambda in fill (app.cu:15)")["cause"], "strided")
        self.says(steps(untyped, "lambda in fill (app.cu:15)"), "[k * rows + row] in triples")

    def test_one_access_of_32_bytes_where_the_gpu_has_it(self) -> None:
        if "compute_100" not in self.execute(NVCC, "--list-gpu-arch").stdout:
            self.skipTest("this toolkit is older than sm_100")
        source = f"""
struct Wide {{ float a, b, c, d, e, f, g, h; }};
__global__ void copy(const Wide* in, Wide* out) {{ {THREAD} out[i] = in[i]; }}
"""
        self.says(steps(self.model(source), "copy"), "give Wide alignas(16)")
        promised = finding(self.model(source, gpu="sm_100"), "copy")
        self.says(promised["fix"]["steps"][0], "give Wide alignas(32)")
        self.assertEqual(promised["efficiency_after"], 100)
        after = self.model(source.replace("struct Wide", "struct alignas(32) Wide"), gpu="sm_100")
        self.came_true(promised, result(after, "copy"))

    def test_x_and_y_swap_unless_that_only_moves_the_waste(self) -> None:
        source = """
__global__ void transpose(const float* in, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * 1024 + y] = in[y * 1024 + x];
}
__global__ void halve(float* m) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  m[x * 1024 + y] *= 0.5F;
}
"""
        shape = ("--block", "32,8", "--grid", "32,128")
        before = self.model(source, *shape)
        self.assertEqual(finding(before, "transpose")["fix"]["kind"], "through-tile")
        self.says(steps(before, "halve"), "as in x at app.cu:7, y at app.cu:7")
        self.says(steps(before, "halve"), "blocks of 32 x 8 threads")
        swapped = re.sub(r"(?<=Idx\.|Dim\.)[xy]", lambda axis: "y" if axis[0] == "x" else "x", source)
        self.came_true(finding(before, "halve"), result(self.model(swapped, *shape), "halve"))

    def test_a_block_is_not_widened_where_most_addresses_follow_no_rule(self) -> None:
        run = self.model("".join(f"""
__global__ void {name}(const float* in, float* out) {{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * 1024 + x] = in[{index}];
}}""" for name, index in (("copy", "y * 1024 + x"), ("warp", "(x * x * 37 + y * y * 91) % 65521"))),
                         "--block", "4,64", "--grid", "256,16")
        kinds = {name: {each["fix"]["kind"] for each in result(run, name)["findings"]} for name in ("copy", "warp")}
        self.assertEqual(kinds["copy"], {"widen-block"})
        self.assertTrue(kinds["warp"] and "widen-block" not in kinds["warp"], kinds)

    def test_a_short_row_moves_in_one_access_unless_it_starts_off_one(self) -> None:
        source = f"""
__global__ void dot(const float* in, float* out) {{
  {THREAD}
  out[i] = in[4 * i] * in[4 * i + 1] + in[4 * i + 2] * in[4 * i + 3];
}}
__global__ void off(const float* in, float* out) {{
  {THREAD}
  out[i] = in[4 * i + 1] * in[4 * i + 2] + in[4 * i + 3] * in[4 * i + 4];
}}
"""
        before = self.model(source)
        self.assertNotIn("one-access", [each["fix"]["kind"] for each in result(before, "off")["findings"]])
        self.says(steps(before, "dot"), "at app.cu:4, copy the thread's 4 elements of in with one aligned::load")
        edited = re.sub(r"out\[i\] = in\[4 \* i\].*", "const Row row = aligned::load(reinterpret_cast<const Row*>(in + 4 * i));"
                        "out[i] = row.at[0] * row.at[1] + row.at[2] * row.at[3];", source)
        after = self.model("#include <aligned/access.hpp>\nstruct alignas(16) Row { float at[4]; };" + edited)
        self.came_true(finding(before, "dot"), result(after, "dot"))

    def test_lanes_share_a_loop_only_if_its_rounds_are_independent(self) -> None:
        shared = {"total": "state += x;", "spelt_out": "state = x * x + state;", "largest": "state = fmaxf(state, x);",
                  "place": "if (x > state) { state = x; last = k; }",
                  "temporary": "last = x * x;\nstate += last + 1;",
                  "scaled": "out[i * 256 + k] = x / last;\nstate += out[i * 256 + k];"}
        carried = {"running": "state += x;\nout[i * 256 + k] = state;", "smoothed": "state = 0.9F * state + x;",
                   "change": "state += fabsf(x - last);\nlast = x;"}
        run = self.model("".join(f"""
__global__ void {name}(const float* in, float* out, float* results) {{
  {THREAD}
  float state = 0, last = 3;
  for (int k = 0; k < 256; ++k) {{
    const float x = in[i * 256 + k];
    {body}
  }}
  results[i] = state + last;
}}""" for name, body in (shared | carried).items()))
        kinds = {name: {each["fix"]["kind"] for each in result(run, name)["findings"]} for name in shared | carried}
        self.assertEqual(kinds, dict.fromkeys(shared, {"warp-per-row"}) | dict.fromkeys(carried, {"interleave"}))

    def test_a_recurrence_is_seen_behind_a_stepped_pointer_and_in_the_caller(self) -> None:
        run = self.model(f"""
__global__ void filter(float* rows) {{
  {THREAD}
  float* at = rows + i * 256;
  float last = 0;
  for (int k = 0; k < 256; ++k) {{
    last = 0.9F * last + *at;
    *at = last;
    ++at;
  }}
}}
__device__ unsigned pair_at(const unsigned* row, int k) {{
  unsigned both = 0;
  for (int half = 0; half < 2; ++half) both += row[2 * k + half];
  return both;
}}
__global__ void hash(const unsigned* rows, unsigned* out) {{
  {THREAD}
  unsigned state = 1;
  for (int k = 0; k < 128; ++k) {{
    const unsigned word = pair_at(rows + i * 256, k);
    state = state * 31 + word;
  }}
  out[i] = state;
}}
""")
        for label in ("filter", "hash"):
            self.assertEqual({each["fix"]["kind"] for each in result(run, label)["findings"]}, {"interleave"}, label)

    def test_of_nested_loops_the_one_along_the_row_is_shared(self) -> None:
        run = self.model(f"""
__global__ void blend(const float* weights, const float* values, float* out, int width) {{
  {THREAD}
  for (int layer = 0; layer < 64; ++layer) {{
    const float weight = weights[i * 64 + layer];
    for (int k = 0; k < width; ++k) out[i * width + k] += weight * values[(layer * 256 + i) * width + k];
  }}
}}
""", "--block", "256", "--arg", "3=64")
        self.says(steps(run, "blend"), "the loop over k at app.cu:6")

    def test_an_index_that_passes_through_variables_is_named_and_never_rewritten(self) -> None:
        run = self.model("""
__global__ void brighten(float* picture, int width) {
  const int scanline = blockIdx.x * blockDim.x + threadIdx.x;
  const int start = scanline * width;
  for (int pixel = 0; pixel < width; ++pixel) {
    const int place = start + pixel;
    picture[place] += 1;
  }
}
""", "--block", "256", "--arg", "1=512")
        self.says(steps(run, "brighten"), "(scanline at app.cu:3)")
        self.says(steps(run, "brighten"), "the loop over pixel at app.cu:5")
        self.assertNotRegex(" ".join(finding(run, "brighten")["fix"]["code"]), "picture|scanline|pixel|width")

    def test_a_tile_declared_over_two_lines_gets_a_new_pitch(self) -> None:
        run = self.model("""
__global__ void turn(float* out) {
  __shared__ float tile[32]
                       [32];
  tile[threadIdx.x][threadIdx.y] = out[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}
""", "--block", "32,32")
        self.says(steps(run, "turn"), "add 1 element to the last extent of tile at app.cu:3")

    def test_what_a_library_does_on_the_users_line_is_not_blamed_on_their_arrays(self) -> None:
        run = self.model(f"""
#include <cub/block/block_load.cuh>
__global__ void wave(double* out) {{ {THREAD} out[i] = sin(0.3 * i); }}
__global__ void blocked(const float* in, float* out) {{
  float own[4];
  cub::BlockLoad<float, 256, 4>().Load(in, own);
  out[threadIdx.x] = own[0] * own[1] + own[2] * own[3];
}}
""")
        self.assertEqual({each["fix"]["library"] for each in result(run, "wave")["findings"]}, {"CUDA's math library"})
        self.says(" ".join(finding(run, "blocked")["fix"]["price"]), "BLOCK_LOAD_WARP_TRANSPOSE")

    def test_a_pointer_is_not_taken_for_its_array_and_a_listed_variable_is_named(self) -> None:
        run = self.model("""
__global__ void slices(float* out) {
  __shared__ float all[256 * 8];
  float* own = &all[threadIdx.x * 8];
  own[blockIdx.x % 8] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = own[blockIdx.y % 8];
}
__global__ void listed(int* out) {
  int *next, seen[1024];
  next = out + threadIdx.x;
  for (int k = 0; k < 1024; ++k) seen[k] = next[256 * k];
  seen[threadIdx.x] = 1;
  *next = seen[threadIdx.x * 3];
}
""")
        self.says(steps(run, "slices"), "the array that own points into")
        self.assertEqual(finding(run, "listed")["variable"], "seen")

    def test_a_conflict_in_late_rounds_is_found_and_warp_access_is_not_advised_twice(self) -> None:
        run = self.model(f"""
#include <aligned/warp_access.hpp>
__global__ void late(float* out) {{
  __shared__ volatile float cells[8192];
#pragma unroll 1
  for (int k = 0; k < 300; ++k) cells[threadIdx.x * (k < 290 ? 1 : 32)] = k;
  out[threadIdx.x] = cells[threadIdx.x];
}}
struct Five {{ float at[5]; }};
__global__ void copy(const Five* in, Five* out, int n) {{
  {THREAD}
  aligned::warp_store(out, i, n, aligned::warp_load(in, i, n));
}}
""", "--block", "256", "--grid", "4096")
        self.assertEqual(finding(run, "late")["cause"], "bank-conflict")
        self.assertEqual(result(run, "copy")["findings"], [])

    def test_nothing_is_claimed_that_the_source_or_the_model_does_not_show(self) -> None:
        run = self.model(f"""
struct Ion {{ double x, v; bool alive; }};
__global__ void push(Ion* ions) {{ {THREAD} if (ions[i].alive) ions[i].x += ions[i].v; }}
__global__ void pairs(const short* in, int* out) {{
  {THREAD}
  const int* wide = reinterpret_cast<const int*>(in);
  out[i] = wide[2 * i] * wide[2 * i + 1];
}}
#define CELL(k) cells[k]
__global__ void hidden(float* out,
                       const float* in) {{
  __shared__ float cells[8192];
  CELL(32 * threadIdx.x) = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = CELL(32 * (255 - threadIdx.x));
}}
""")
        self.says(finding(run, "push")["message"], "only 1 byte of each Ion")
        self.says(" ".join(finding(run, "push")["fix"]["price"]), "may use the other fields")
        self.says(finding(run, "pairs")["fix"]["summary"], "2 elements in one access of 8 bytes")
        self.assertIsNone(finding(run, "hidden")["variable"])

    def test_a_recording_holds_the_kernels_text_and_no_conclusions_or_other_lines(self) -> None:
        source = """
#define PASSWORD "swordfish"
#define HALF 16
constexpr int side = 2 * HALF;
const int salary = 52000;
__shared__ float tile[side][side];
__global__ void turn(float* out) {
  tile[threadIdx.x][threadIdx.y] = out[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}
int pay() { return salary + PASSWORD[0]; }
"""
        run = self.model(source, "--block", "32,32")
        self.assertEqual([place["line"] for place, _ in run["recording"]["source_lines"]], [3, 4, 6, 7, 8, 9, 10, 11])
        self.assertNotIn('"declarations"', self.read("app.json"))
        self.says(finding(run, "turn")["fix"]["summary"], "from 32 to 33 elements")
        # The names come from the recorded text each time that it is read.
        (self.folder / "app.cu").unlink()
        for line in run["recording"]["source_lines"]:
            line[1] = line[1].replace("tile", "sheet")
        self.assertEqual(finding(self.analyse(run), "turn")["variable"], "sheet")

    def test_fixes_that_save_no_sector(self) -> None:
        source = f"""
struct Gappy {{ char kind; double value; char flags; float weight; }};
struct Atom {{ float x, y, z, charge; }};
struct Table {{ float weight[64]; }};
__global__ void columns(float* out) {{
  __shared__ float tile[32][32];
  tile[threadIdx.x / 32][threadIdx.x % 32] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x % 32][threadIdx.x / 32];
}}
using Cell = float;
__global__ void quads(float4* out) {{
  __shared__ alignas(16) Cell cells[32][32];
  *reinterpret_cast<float4*>(&cells[threadIdx.x / 8][threadIdx.x % 8 * 4]) = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<float4*>(&cells[threadIdx.x % 32][threadIdx.x / 32 * 4]);
}}
__global__ void steps(float* out) {{
  __shared__ float part[4096];
  part[16 * threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = part[16 * (255 - threadIdx.x)];
}}
__global__ void fields(float* out) {{
  __shared__ Atom atoms[256];
  atoms[threadIdx.x].charge = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = atoms[255 - threadIdx.x].charge;
}}
__global__ void holes(const Gappy* in, Gappy* out) {{
  {THREAD}
  out[i] = in[i];
}}
__device__ __noinline__ float weigh(const Table& table) {{ return table.weight[blockIdx.x % 64]; }}
__global__ void copied(float* out, const Table table) {{ out[threadIdx.x] = weigh(table); }}
__global__ void total(const float* in, float* sums) {{
  atomicAdd(&sums[blockIdx.x], in[threadIdx.x]);
}}
"""
        before = self.model(source)
        gate = ("show", "app.json", "--fail-on", "bank-conflict,local-memory")
        self.says(self.report(*gate, status=3).stdout, "copied: has local-memory")
        for label, words in [("columns", "add 1 element"), ("quads", "add 16 bytes"), ("steps", "adds 1 for each 32"),
                             ("fields", "(charge, and any other)"), ("holes", "value, weight, kind, flags, and align it to 16"),
                             ("copied", "mark table at app.cu:35"), ("total", "at app.cu:37, call aligned::warp_atomic_add")]:
            self.says(steps(before, label), words)
        source = re.sub(r"part\[(16 \* [^]]*)\]", r"part[(\1) + (\1) / 32]", source)
        source = re.sub(r"atoms\[([^]]*)\]\.charge", r"charges[\1]", source)
        source = "#include <aligned/access.hpp>\n#include <aligned/warp_atomic.hpp>" + source
        for old, new in [("tile[32][32];", "tile[32][33];"),
                         ("cells[32][32];", "cells[32][32 + 16 / sizeof(Cell)];"),
                         ("part[4096];", "part[4096 + 4096 / 32];"),
                         ("Atom atoms[256];", "float charges[256];"),
                         ("Gappy { char kind; double value; char flags; float weight; }",
                          "alignas(16) Gappy { double value; float weight; char kind, flags; }"),
                         ("out[i] = in[i];", "aligned::store(&out[i], aligned::load(&in[i]));"),
                         ("const Table table", "const __grid_constant__ Table table"),
                         ("atomicAdd(", "aligned::warp_atomic_add(")]:
            self.assertIn(old, source)
            source = source.replace(old, new)
        after = self.model(source + "static_assert(sizeof(Gappy) == 16);", "--block", "256", "--grid", "64")
        self.assertEqual([kernel["findings"] for kernel in after["kernels"]], [[]] * 7)
        self.report(*gate)
        for label in ("columns", "quads", "steps", "fields"):
            self.assertEqual(*result(after, label)["shared"].values())
            self.assertGreater(result(after, label)["shared"]["wavefronts"], 0)
        self.assertEqual(result(after, "copied")["local"]["sectors"], 0)

    def test_scalars_behind_a_lambda_are_not_taken_for_a_struct(self) -> None:
        run = self.model(f"""
            __device__ int at(int cell, int part) {{ return 6 * cell + part; }}
            template <class Body> __global__ void each(Body body) {{
              {THREAD}
              body(i);
            }}
            void mix(const double* in, double* out) {{
              each<<<64, 256>>>([=] __device__(int cell) {{
                const double total = in[at(cell, 5)];
                for (int part = 0; part < 5; ++part) out[at(cell, part)] = in[at(cell, part)] / total;
              }});
            }}""")
        [kernel], [_] = run["kernels"], run["edits"]
        self.assertRegex(kernel["label"], r"^lambda in mix \(app\.cu:\d+\)$")
        self.assertEqual({(each["cause"], each["fix"]["kind"]) for each in kernel["findings"]}, {("strided", "interleave")})
        self.assertEqual([note for note in run["notes"] if "-g" in note], [])

    def test_the_model_finds_a_variables_struct_and_counts_shared_accesses_that_ptxas_merged(self) -> None:
        run = self.model(f"""
            struct Pair {{ float low, high; }};
            __device__ Pair pairs[4096];
            __global__ void flip() {{ {THREAD} const Pair pair = pairs[i]; pairs[i] = {{pair.high, pair.low}}; }}
            __global__ void dot(float* data) {{
              __shared__ float odd[32][33], even[32][32];
              const int x = threadIdx.x % 32, y = threadIdx.x / 32;
              odd[y][x] = data[threadIdx.x];
              even[x][y] = data[threadIdx.x];
              __syncthreads();
              float sum = 0;
              for (int k = 0; k < 32; ++k) sum += odd[y][k] * even[y][k];
              data[threadIdx.x] = sum;
            }}
            __global__ void walk(float* data, int count) {{
              __shared__ float cells[1024];
              cells[threadIdx.x] = data[threadIdx.x];
              __syncthreads();
              float sum = cells[threadIdx.x / 2];
              for (int k = 0; k < count; ++k) sum += cells[k];
              data[threadIdx.x] = sum;
            }}""", "--block", "1024", "--grid", "1", "--arg", "walk:1=64")
        self.assertEqual((finding(run, "flip")["cause"], finding(run, "flip")["type"]), ("under-aligned", "Pair"))
        # Two stores, of 1 and 32 wavefronts; 32 loads of odd, and 8 wide ones of even, which take 2 each.
        self.assertEqual(result(run, "dot")["shared"], {"wavefronts": 32 * (33 + 48), "ideal_wavefronts": 32 * (2 + 48)})
        walk = result(run, "walk")["shared"]
        self.assertGreater(walk["wavefronts"], 0)
        self.assertEqual(walk["wavefronts"], walk["ideal_wavefronts"])
