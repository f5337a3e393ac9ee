"""Small random programs around each edit print the same before and after it.

Each test strings many cases together, some safe to edit and some not. The checker decides which, and the host
runs the result, with a sanitizer that stops at a misaligned access. ALIGNED_SEED chooses other programs.
"""

import os
import random
import re

from planned_edits import CHECK, HEADERS, EditTest, request_for
from support import INPUTS

CASES = 40
INCLUDES = "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n#include <new>\n"
LAUNCH = re.compile(r"(\w+)<<<1, dim3\(([^()]*)\)>>>")


class Properties(EditTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = random.Random(os.environ.get("ALIGNED_SEED", "1"))

    def any(self, *choices):
        return self.random.choice(choices)

    def some(self, most, *choices):
        return " ".join(self.any(*choices) for _ in range(self.random.randint(1, most)))

    def printed(self) -> list[str]:
        text = self.read("main.cu").replace("#include <aligned/warp_access.hpp>", "")
        (self.folder / "host.cpp").write_text(LAUNCH.sub(r"on_host(\1, \2)", text))
        self.execute(os.environ["ALIGNED_CXX"], "-std=c++17", "-w", "-fsanitize=alignment", "-fno-sanitize-recover=all",
                     "-include", INPUTS / "edits" / "on_host.h", f"-I{HEADERS}", "host.cpp", "-o", "host")
        return self.execute("./host").stdout.splitlines()

    def write(self, case, shared="") -> None:
        """Each case defines run@(), and `@` stands for its number."""
        text = "".join(case().replace("@", str(n)) + "\n" for n in range(CASES))
        calls = "".join(f'printf("{n}:"); run{n}(); puts("");\n' for n in range(CASES))
        (self.folder / "main.cu").write_text(f"{INCLUDES}{shared}\n{text}int main() {{\n{calls}}}\n")

    def expect_same(self, kind, name, number, case, shared="", least=CASES // 8) -> None:
        """`// here @` marks the line that the request names."""
        self.write(case, shared)
        before = self.printed()
        lines = self.read("main.cu").splitlines()
        places = [[{"file": "main.cu", "line": at} for at, line in enumerate(lines, 1) if line.endswith(f"// here {n}")]
                  for n in range(CASES)]
        plans = self.plan([request_for(kind, f"{name}{n}", number, places[n]) for n in range(CASES)],
                          "main.cu", "--", f"-I{HEADERS}")
        made = [plan for plan in plans if plan["edits"] and not plan["assumptions"]]
        self.make(made)
        self.assertEqual(self.printed(), before)
        self.assertGreaterEqual(len(made), least, [plan["obstacle"] for plan in plans])

    def test_by_reference(self) -> None:
        def case() -> str:
            body = self.some(3, "sum += v.x;", "sum += v.twice();", "sum += first(v);", "sum += *pointer;", "++global.x;",
                             "touch();", "*pointer += 3;", "other.x = v.y;", "v.x += 2;", "v.grow();", "{ Guard guard; }",
                             "const int& seen = v.x; touch(); sum += seen; }{", "for (int i = 0; i < 2; ++i) sum += v.y;")
            argument = self.any("global", "local", "Cell{5, 6}", "cells[1]", "*(Cell*)&global")
            pointer = self.any("&global.x", "&local.x", "&cells[1].y", "&number", "touched()")
            other = self.any("global", "local", "cells[1]")
            call = self.any("f@({0}, {1}, {2})", "Holder@{{{0}, {1}, {2}}}.total").format(argument, pointer, other)
            return (f"int f@(Cell v, int* pointer, Cell& other) {{ int sum = 0; {{ {body} }} return sum{self.any('', ' + v.x')}; }}\n"
                    f"struct Holder@ {{ int total; Holder@(Cell v, int* pointer, Cell& other) : total(v.x) {{ int sum = 0; {{ {body} }} total += sum; }} }};\n"
                    f"void run@() {{ Cell local{{1, 2}}; int number = 7; global = {{3, 4}}; cells[1] = {{8, 9}}; const int result = {call};\n"
                    '  printf("%d %d %d %d %d", result, global.x, local.x, cells[1].x, cells[1].y); }')

        self.write(case, """
            struct alignas(16) Cell { int x, y; int twice() const { return 2 * x; } void grow() { ++x; } } global, cells[2];
            int first(const Cell& cell) { return cell.x; }
            void touch() { global.x += 10; cells[1].x += 10; }
            int* touched() { touch(); return &global.y; }
            struct Guard { ~Guard() { touch(); } };""")
        before = self.printed()
        self.says(self.execute(CHECK, "--fix", "main.cu", "--", "-std=c++14").stderr, f"fixed {2 * CASES} findings")
        self.assertEqual(self.printed(), before)
        self.assertIn(self.read("main.cu").count("Cell v = v_in;"), range(1, 2 * CASES))

    def test_align(self) -> None:
        def case() -> str:
            source = self.any("void* raw = malloc(512);", "void* raw = malloc(512);", "void* raw; cudaMalloc(&raw, 512);",
                              "static struct { int tag; char bytes[512]; } block; void* raw = block.bytes;",
                              "void* raw = new float[128];")
            route = self.some(3, "raw = same@(raw);", "raw = (char*)raw + 32;", "raw = (Quad@*)raw + count;",
                              "raw = (char*)raw + count * sizeof(Quad@);", "raw = (float*)raw + count;", "raw = (char*)raw + 8;",
                              "kept@ = raw; raw = kept@;", "{ Box@ box{raw}; raw = box.inside; }", "skip@(&raw, 4 * count);",
                              "skip@(&raw, 16);", "{ void* copy; memcpy(&copy, &raw, sizeof raw); raw = copy; }",
                              "raw = (void*)((size_t)raw + 4);", "{ auto later = [&] { raw = (int*)raw + 1; }; later(); }",
                              "{ void* list[] = {raw, (char*)raw + 4}; raw = list[count]; }")
            typed = self.any("Quad@* quad = (Quad@*)raw;", "Quad@* quad = new (raw) Quad@;",
                             "Quad@* quad; *(void**)&quad = raw;", "Quad@* quad = &reinterpret_cast<Quad@&>(*(char*)raw);")
            holder = self.any("", "", "Quad@ second;", "double tag[2];", "int tag;")
            return ("struct Quad@ { float a, b, c, d; };  // here @\n"
                    f"struct Holder@ {{ {holder} Quad@ quad; }}; struct Box@ {{ void* inside; }}; void* kept@;\n"
                    "static void* same@(void* given) { return given; }\n"
                    "static void skip@(void** at, size_t bytes) { *at = (char*)*at + bytes; }\n"
                    f"void run@() {{ int count = rand() % 1 + 1; {source} {route} {typed}\n"
                    '  quad->d = 4; printf("%g %zu", quad->d, sizeof(Holder@)); }')

        self.expect_same("align", "Quad", 16, case)

    def test_reorder_fields(self) -> None:
        def case() -> str:
            uses = self.some(2, "all[1] = all[0];", "memcpy(all + 1, all, sizeof *all);", "memset(all + 1, 0, sizeof(Record@));",
                             "bump@(&all[0].id);", "{ Record@ copy = *all; copy.group += 1; all[1] = copy; }", "all[1] = {};",
                             "all[1] = {4, 5, 6};", "memcpy(all + 1, all, 8);", 'printf("%d", *(int*)all);',
                             'printf("%zu", sizeof(Record@));', "show(all);", 'printf("%d", (&all->id)[4]);',
                             '{ auto [id, value, group] = *all; printf("%d", (int)id); }',
                             '{ int words[6]; memcpy(words, all, sizeof *all); printf("%d", words[0]); }',
                             '{ void* untyped = all; printf("%d", ((Record@*)untyped)->group); }')
            return ("struct Record@ { int id; double value; int group; };  // here @\n"
                    "static void bump@(int* number) { ++*number; }\n"
                    "void run@() { Record@* all = (Record@*)calloc(4, sizeof(Record@)); all->id = 1; all->value = 2; all->group = 3;\n"
                    f'  {uses} printf(" %d %g %d", all[1].id, all[1].value, all[1].group); }}')

        self.expect_same("reorder-fields", "Record", 8, case,
                         'void show(const void* data) { printf("%d", *(const char*)data); }')

    def test_pad_rows(self) -> None:
        def case() -> str:
            index = self.any("x", "x", "y", "x + y", "x % 8", "x / 2", "x & 7", "7 - x", "2 * x", "x + 1", "x ^ y", "x < 8 ? x : 0")
            read = self.any(f"sum += tile@[3][{index}];", f"if (x < 8) sum += tile@[3][{index}];",
                            f"if (x >= 8) return; sum += tile@[3][{index}];", f"int k = {index}; k += y; sum += tile@[3][k];",
                            f"for (int k = {index}; k < {self.any(8, 8, 9, 16)}; k += {self.any(1, 4)}) sum += tile@[3][k];",
                            f"for (int k = 0; k < {self.any(8, 9)}; k += 4) sum += tile@[3][k + y];",
                            f"int k = {index}; if (k < 8) {{ {self.any('', 'k += 4;')} sum += tile@[3][k]; }}",
                            f"for (int m = 6; m >= 0; --m) if (x <= {self.any('m', 'm', 'y')}) sum += tile@[3][x + {self.any(7, 7, 8)} - m];",
                            f"for (int k = {self.any(7, 8)}; k >= 0; --k) sum += tile@[3][k];")
            return ("__global__ void kernel@(int* out) {\n  __shared__ int tile@[8][8];  // here @\n"
                    "  for (int r = 0; r < 8; ++r) for (int c = 0; c < 8; ++c) tile@[r][c] = 8 * r + c + 1;\n"
                    f"  int x = threadIdx.x, y = threadIdx.y, sum = 0; {read} *out = *out % 9973 * 31 + sum; }}\n"
                    f'void run@() {{ int out = 0; kernel@<<<1, dim3({self.any(4, 8, 8, 16)}, {self.any(1, 4, 8)})>>>(&out); printf("%d", out); }}')

        self.expect_same("pad-rows", "tile", 0, case)

    POINTS = """
        struct Point { int x, y, z; } points[96];
        void reset() { for (int i = 0; i < 96; ++i) points[i] = {i, 2 * i + 1, 3 * i + 2}; }
        void show() { unsigned sum = 0; for (const Point& p : points) sum = ((sum * 31 + p.x) * 31 + p.y) * 31 + p.z; printf("%u", sum); }"""

    def test_move_whole(self) -> None:
        def statement() -> str:
            field = lambda: f"{self.any('in', 'in', 'out')}[i].{self.any('x', 'y', 'z')}"
            return self.any(f"sum += {field()};", f"sum += {field()};", f"out[i].{self.any('x', 'y', 'z')} += {field()};",
                            f"out[i].x = sum; out[i].y = {field()}; out[i].z = 1;", "number[3 * i + 1] = sum;",
                            "sum += number[3 * i];", "++i;")

        def case() -> str:
            body = "".join(f"  {statement()}  // here @\n" for _ in range(self.random.randint(2, 4)))
            return ("__global__ void kernel@(Point* in, Point* out, int* number) {\n  int i = threadIdx.x, sum = 0;\n"
                    f"{body}  points[95].x += sum; }}\n"
                    f"void run@() {{ reset(); kernel@<<<1, dim3(8, 1)>>>(points, points + {self.any(0, 0, 32)}, &points[{self.any(0, 64)}].x); show(); }}")

        self.expect_same("move-whole", "", 12, case, self.POINTS)

    def test_warp_access(self) -> None:
        def case() -> str:
            start = self.any("int i = threadIdx.x;", "unsigned i = threadIdx.x;", "int i = threadIdx.x - 2;", "int i = threadIdx.x + shift;")
            guard = self.any("", "if (i >= n) return;", "if (i < n)", "if (i >= n) return; n -= 3;", "if (i >= n) return; i += 3;",
                             "if (i >= n) return; for (; i < 3 * n; i += n)", "for (; i < n; i += 2)", "if (i < n || shift < 0)",
                             "if (i < n) for (int n = 0; n < 1; ++n)")
            return (f"__global__ void kernel@(const Point* in, Point* out, int n, int shift) {{ {start} {guard}\n"
                    "  out[i] = in[i];  // here @\n}\n"
                    "void run@() { reset(); kernel@<<<1, dim3(8, 1)>>>(points + 8, points + 56, 6, -2); show(); }")

        self.expect_same("warp-access", "", 12, case, self.POINTS, least=CASES)

    def test_grid_constant(self) -> None:
        def case() -> str:
            body = self.some(2, "*out += table@.at[threadIdx.x];", "*out += peek(&table@);", "*out += table@.first();",
                             "table@.at[0] += 1;", "poke(table@);", "*out += kind(table@);", "const_cast<int&>(table@.last()) = 9;")
            return (f"__global__ void kernel@(Table table@, int* out) {{  // here @\n  {body} *out += table@.at[0] + table@.at[3]; }}\n"
                    'void run@() { int out = 0; kernel@<<<1, dim3(4, 1)>>>(Table{{1, 2, 3, 4}}, &out); printf("%d", out); }')

        self.expect_same("grid-constant", "table", 0, case, """
            struct Table { int at[4]; __device__ int first() const { return at[0]; } __device__ const int& last() const { return at[3]; } };
            __device__ int peek(const Table* table) { return table->at[1]; }
            __device__ void poke(Table& table) { table.at[0] = 7; }
            __device__ int kind(Table&) { return 1; }
            __device__ int kind(const Table&) { return 2; }""")

    def test_hold_in_registers(self) -> None:
        def case() -> str:
            statement = lambda: self.any(
                "a[i] += b[k];", "a[i] += b[k] * c[i];", "c[i] -= a[i];", "if (b[k] % 2) a[i] += c[k];", "a[i + 1] += k;",
                "if (b[k] > a[i]) a[i] = b[k];", "b[k] = a[i] + 1;", "b[2 * k + i] += c[0];", "c[b[0] & 3] += 1;",
                "a[i] += b[n - 1 - k];", "if (k == 2) break;", "if (k == 1) continue;", "a[i] += read(b, k);", "bump(c);",
                "{ int at = k + i; a[0] += b[at]; }", "{ int& mine = a[i]; mine += b[k]; }", "if (k % 2) ++a; else c[1] += 2;",
                "for (int m = 0; m < k; ++m) a[i] += c[m];", "if (b[k] == 7) return;", "k > 1 && (c[i] += 3);")
            loop = self.any("for (int k = 0; k < n; ++k)", "for (int k = i; k <= n; k += 2)", "for (int k = n - 1; k >= 0; --k)",
                            "for (int k = 0; k < n + (a[i] & 1); ++k)")
            pointer = lambda own: self.any(own, own, own, "x + 1", "y")
            # The second launch has other offsets, so that what is tested at run time goes both ways.
            return ("__global__ void k@(int* a, int* b, int* c, int n) {\n  int i = threadIdx.x;\n"
                    f"  {loop} {{ {statement()} {statement()} {statement()} }}  // here @\n}}\n"
                    "void run@() { int *x = make(), *y = make(), *z = make();\n"
                    f"  k@<<<1, dim3(3, 1)>>>({pointer('x')}, {pointer('y')}, {pointer('z')}, 4);\n"
                    f"  k@<<<1, dim3(3, 1)>>>(x + {self.any(0, 12)}, {pointer('y')}, z, {self.any(0, 3)});\n"
                    "  show(x); show(y); show(z); }")

        self.expect_same("hold-in-registers", "", 0, case, least=CASES // 3, shared="""
            __device__ int read(const int* from, int k) { return from[k]; }
            __device__ void bump(int* at) { at[1] += 1; }
            int* make() { int* p; cudaMalloc((void**)&p, 128); for (int i = 0; i < 32; ++i) p[i] = i * 5 % 11; return p; }
            void show(const int* p) { for (int i = 0; i < 32; ++i) printf(" %d", p[i]); }""")
