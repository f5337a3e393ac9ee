"""Edits that change which thread does what leave every result as it was, at sizes that no profile saw."""

import os
import random
import re
import shutil

from fix_edits_test import MarkedEdits
from planned_edits import HEADERS
from support import INPUTS

LAUNCH = re.compile(r"(\w+)<<<(.*)>>>(\(.*\));")
# Rows, columns, and threads in a block.
SIZES = [("70", "45", "48"), ("40", "50", "64", "overlapping"), ("1", "1", "1"), ("3", "130", "7"),
         ("64", "32", "64"), ("33", "0", "32")]


class ThreadEdits(MarkedEdits):
    def printed_on_host(self, files=("rows.cu", "order.cu", "spread.cu", "warps.cu", "main.cu"), sizes=SIZES) -> list[str]:
        texts = [re.sub("#include <cooperative.*", "", self.read(name)) for name in files]
        (self.folder / "host.cxx").write_text(LAUNCH.sub(r"lanes::Launch{\2} = [&] { \1\3; };", "\n".join(texts)))
        self.execute(os.environ["ALIGNED_CXX"], "-std=c++17", "-w", "-fpermissive", f"-I{HEADERS}", "-include",
                     INPUTS / "edits" / "lanes_on_host.h", "host.cxx", "-o", "host")
        return [self.execute("env", *order, "./host", *size).stdout for size in sizes for order in ([], ["LAST_LANE_FIRST=1"])]

    def test_results_on_the_host(self) -> None:
        shutil.copytree(INPUTS / "edits" / "threads", self.folder, dirs_exist_ok=True)
        before = self.printed_on_host()
        self.expect_patch("threads")
        for after, expected in zip(self.printed_on_host(), before):
            self.assertEqual(after.splitlines(), expected.splitlines())

    def test_across_files(self) -> None:
        self.expect_patch("threads-across-files", as_on_windows=True)

    def test_random_rows(self) -> None:
        """Some of the kernels can have a warp for each row and some cannot. ALIGNED_SEED chooses others."""
        chance = random.Random(os.environ.get("ALIGNED_SEED", "1"))

        def some(most, *choices):
            return " ".join(chance.choice(choices) for _ in range(chance.randint(1, most)))

        def loop() -> str:
            header = some(1, "int k = 0; k < n; ++k", "int k = 0; k < n; ++k", "k = 1; k < n; k++", "int k = n - 1; k >= 0; --k",
                          "int k = row % 3; k < n - 1; k += 2", "int k = 0; k <= row && k < n; ++k", "int k = 1; k != n; ++k",
                          "int k = 0, m = n - 1; k < n; ++k, --m", "int k = 0, m = k; k < n; ++k, ++m", "int k = 0; k < n; ++k, ++p")
            body = some(2, "sum += A(k);", "sum -= B(k) * x[k];", "if (A(k) > best) best = A(k);", "best = min(best, B(k));",
                        "if (B(k) > best) { best = B(k); at = k; }", "B(k) = A(k) + sum;", "A(k) += 1;", "B(k) = A(n - 1 - k);",
                        "y[row] += A(k);", "t = A(k); B(k) = t;", "B(k) = t; t = A(k);", "if (A(k) == 3) continue;", "at = k;",
                        "A(k) = A(k / 2);", "B(k) += y[row];", "if (A(k) % 2) sum ^= k;", "A(k) -= B(0);", "atomicAdd(all, A(k));",
                        "if (A(k) < 4) ++at;", "B(k) = threadIdx.x;", "p[k] += 2;", "*p++ += 1;", "sum = 2 * sum % 7 + A(k);")
            body = some(1, *["", ""] * 3, "if (k + row >= 40) break;", "if (A(k) == 9) break;", "B(m) += k;", "*p += k;",
                        "add(pair, A(k));", "add(pair, pair.v[1]);", "if (A(k) == 2) seen = true;", "best = larger(A(k), best);") + body
            return some(1, *[f"for ({header}) {{ {body} }}"] * 3, f"{some(1, 'k = 0;', 'k = 0;', '')} while (k < n) {{ {body} k++; }}"
                        .replace("continue;", ";"))

        def plain() -> str:
            return some(2, "", "", "y[row] += sum;", "t = y[row];", "A(0) = best;", "sum += B(n - 1);", "p = &B(0);", "y[row] = t + at;",
                        "if (sum % 5 == 0) return;", "atomicAdd(all, 1);", "p = &A(0);", "A(sum < 0 ? 0 : sum % n)++;", "t = y[row]++;")

        cases = range(60)
        text = '#include "numbers.h"\n#define A(k) a[row * n + (k)]\n#define B(k) b[row * n + (k)]\n'
        text += ("struct Pair { int count, v[2]; };\n__device__ int larger(int a, int b) { return a < b ? b : a; }\n"
                 "__device__ void add(Pair& to, int more) { ++to.count; if (more > 2) to.v[1] += more; }\n")
        runs = ""
        for case in cases:
            body = f"{plain()} {loop()} {plain()} {some(1, '', loop())}"
            body = some(1, body, body, f"for (int round = 0; round < 2; ++round) {{ {body} }}")
            text += (f"__global__ void k{case}(int* a, int* b, const int* x, int* y, int* all, int rows, int n) {{\n"
                     "  int row = blockIdx.x * blockDim.x + threadIdx.x, k = 0, sum = 1, best = 5, at = -1, t = 2, m = 0;\n"
                     "  Pair pair{1, {2, 3}};\n  bool seen = false;\n"
                     f"  if (row >= rows) return;\n  int* p = &A(0);\n  {body} // warp-per-row k{case}\n"
                     f"  y[row] += sum + best + at + seen + pair.count + pair.v[1] {some(1, '', '', '+ t', '+ k')};\n}}\n")
            runs += (f"{{ int *a = numbers<int>(rows * n), *b = {some(1, 'numbers<int>(rows * n)', 'numbers<int>(rows * n)', 'a')};\n"
                     "int *x = numbers<int>(n), *y = numbers<int>(rows), *all = numbers<int>(1);\n"
                     f"k{case}<<<{some(1, '1, 32', '(rows + 3) / 4, 4')}>>>(a, b, x, y, all, rows, n);\n"
                     f'show("a{case}", a, rows * n), show("b", b, rows * n), show("y", y, rows), show("all", all, 1); }}\n')
        (self.folder / "main.cu").write_text(f"{text}int main(int, char** argv) {{\nint rows = 6, n = atoi(argv[1]);\n{runs}}}\n")
        shutil.copy(INPUTS / "edits" / "threads" / "numbers.h", self.folder)
        before = self.printed_on_host(["main.cu"], [("3",), ("70",)])
        plans = self.plan(list(self.marks()[0].values()), "main.cu", "--", f"-I{HEADERS}")
        proved = [plan for plan in plans if plan["edits"] and not plan["assumptions"]]
        self.make(proved)
        for after, expected in zip(self.printed_on_host(["main.cu"], [("3",), ("70",)]), before):
            differing = [line for line, other in zip(after.splitlines()[::4], expected.splitlines()[::4]) if line != other]
            self.assertEqual(after.splitlines(), expected.splitlines(), differing)
        self.assertIn(len(proved), range(len(cases) // 6, len(cases)))
