"""Whether two pointers of a kernel are shown to lie in different allocations, in the ways that programs keep them.

Each case launches a kernel of its own, K(in, out), whose sum can only stay in a register if the two are apart.
"""

from planned_edits import HEADERS, EditTest

COMMON = """
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>
#include <thrust/device_vector.h>
template <class T> T* zeros(int n) { T* p; cudaMalloc(&p, n * sizeof(T)); cudaMemset(p, 0, n); return p; }
inline void allocate(void** p) { void* made; cudaMalloc(&made, 64); *p = made; }
inline void exchange(float*& a, float*& b) { float* kept = a; a = b; b = kept; }
struct Buffer {
  Buffer() { cudaMalloc((void**)&p, 64); }
  ~Buffer() { cudaFree(p); }
  float* data() const { return p; }
  float* p;
};
struct View { float* p; };
float* from_other_file();
void never_defined(float** p);
extern int steps;
"""
OTHER_FILE = "#include <cuda_runtime.h>\nint steps;\nfloat* from_other_file() { float* p; cudaMalloc(&p, 64); return p; }\n"
TWO = "float *a = zeros<float>(9), *b = zeros<float>(9);"
REPEAT = "for (int step = 0; step < steps; ++step)"
RAW = "thrust::raw_pointer_cast"

# What comes before the function that `main` calls, and its body.
APART = {
    "wrapper": ("", f"{TWO} K(a + 1, b);"),
    "both_ways": ("", f"{TWO} K(a, b); K(b, a);"),
    "through_parameter": ("", "float *a, *b; allocate((void**)&a); allocate((void**)&b); K(a, b);"),
    "other_file": ("", "K(from_other_file(), from_other_file());"),
    "objects": ("", "Buffer a, b; K(a.data(), b.data());"),
    "members": ("struct Solver { Buffer a, b; void step() { K(a.data(), b.data()); } };",
                "auto solver = std::make_unique<Solver>(); solver->step();"),
    "virtual_call": ("struct Layer { virtual void run(float*) = 0; }; "
                     "struct Dense : Layer { Buffer own; void run(float* in) override { K(in, own.p); } };",
                     "Layer* layer = new Dense; layer->run(zeros<float>(9));"),
    "in_a_vector": ("struct Level { float *a, *b; };",
                    "std::vector<Level> all(3); for (Level& each : all) { cudaMalloc(&each.a, 64); cudaMalloc(&each.b, 64); } "
                    "K(all[0].a, all[1].b);"),
    "callback": ("float *first, *second; void draw() { K(first, second); }",
                 "cudaMalloc(&first, 64); cudaMalloc(&second, 64); atexit(draw);"),
    "lambda": ("", f"{TWO} auto run = [&](float* to) {{ K(a, to); }}; run(b);"),
    "timed_lambda": ("template <class F> void timed(F&& work) { work(); }", f"{TWO} timed([=] {{ K(a, b); }});"),
    "launcher_table": ("void launch(float* a, float* b) { K(a, b); } void (*launchers[])(float*, float*) = {launch};",
                       f"{TWO} launchers[steps](a, b);"),
    "thrust_vectors": ("", f"thrust::device_vector<float> a(9), b = a; K({RAW}(a.data()), {RAW}(&b[0]));"),
    "shared_ptr": ("", "std::shared_ptr<float> a(zeros<float>(9), cudaFree), b; b.reset(zeros<float>(9), cudaFree); K(a.get(), b.get());"),
    "swapped": ("", f"{TWO} {REPEAT} {{ K(a, b); std::swap(a, b); }}"),
    "swapped_by_hand": ("", f"{TWO} {REPEAT} {{ K(a, b); exchange(a, b); }}"),
    "swapped_members": ("struct Heat { Buffer now, next; void step() { K(now.p, next.p); std::swap(now.p, next.p); } };",
                        f"Heat heat; {REPEAT} heat.step();"),
    "swapped_thrust": ("", f"thrust::device_vector<float> a(9), b(9); {REPEAT} {{ K(a.data().get(), b.data().get()); a.swap(b); }}"),
    "printed_when_debugging": ("", f"{TWO}\n#ifdef TRACE\ncudaMemcpy(0, a, 4, cudaMemcpyDefault);\n#endif\nK(a, b);"),
    "filter_of_another_build": (f"void filter(float* host) {{ {TWO} cudaMemcpy(a, host, 4, cudaMemcpyDefault); K(a, b); }}\n"
                                "#ifdef TESTS\nvoid test() { filter(nullptr); }\n#endif", "float host; filter(&host);"),
}
MAY_OVERLAP = {
    "halves": ("", "float* a = zeros<float>(18); K(a, a + 9);"),
    "sometimes": ("", f"{TWO} K(a, steps ? a + 1 : b);"),
    "second_launch": ("", f"{TWO} K(a, b); K(b, b);"),
    "pool": ("float* carve() { static float* next = zeros<float>(99); return next += 9; }", "K(carve(), carve());"),
    "copied_view": ("", "View a{zeros<float>(9)}, b{zeros<float>(9)}; b = a; K(a.p, b.p);"),
    "copied_bytes": ("void copy(void* to, void* from) { memcpy(to, from, 8); }",
                     "View a{zeros<float>(9)}, b{zeros<float>(9)}; copy(&b, &a); K(a.p, b.p);"),
    "through_a_vector": ("", "View a{zeros<float>(9)}, b{zeros<float>(9)}; std::vector<View> all{a}; b = all[0]; K(a.p, b.p);"),
    "through_an_integer": ("", f"{TWO} b = (float*)(size_t)a; K(a, b);"),
    "set_elsewhere": ("", f"{TWO} never_defined(&b); K(a, b);"),
    "set_by_a_lambda": ("", f"{TWO} std::vector<int> once(1); std::for_each(once.begin(), once.end(), [&](int) {{ b = a; }}); K(a, b);"),
    "set_by_a_destructor": ("struct Undo { float *&at, *old; ~Undo() { at = old; } };", f"{TWO} {{ Undo undo{{b, a}}; }} K(a, b);"),
    "launcher_in_place": ("void start(float* a, float* b) { K(a, b); }", f"{TWO} auto* run = start; run(a, b); run(b, b);"),
    "launcher_handed_out": ("void begin(float* a, float* b) { K(a, b); } void keep(void (*)(float*, float*));",
                            f"{TWO} begin(a, b); keep(begin);"),
    "moved_thrust": ("", f"thrust::device_vector<float> a(9), b; float* p = {RAW}(a.data()); b = std::move(a); K(p, {RAW}(b.data()));"),
    "read_before_the_swap": ("", f"{TWO} float* old = a; std::swap(a, b); K(old, b);"),
    "kept_through_the_loop": ("", f"{TWO} float* old = a; {REPEAT} {{ K(old, b); std::swap(a, b); }}"),
    "set_after_the_swap": ("", f"{TWO} float* first = a; std::swap(a, b); a = first; K(a, b);"),
    "set_in_each_step": ("", f"{TWO} {REPEAT} {{ float* from = a; K(from, b); std::swap(from, b); }}"),
    "half_a_swap": ("", f"{TWO} {REPEAT} {{ K(a, b); a = b; }}"),
    "in_another_build": ("", "float *from = zeros<float>(9), *to = zeros<float>(9);\n#ifdef IN_PLACE\nto = from;\n#endif\nK(from, to);"),
    "launched_by_another_build": ("void halve(float* from, float* to) { K(from, to); }\n"
                                  "#ifdef TESTS\nvoid test(float* all) { halve(all, all); }\n#endif", f"{TWO} halve(a, b);"),
    "view_of_another_build": (f"void blur(View* own) {{ {TWO} if (own) a = own[0].p; if (own) b = own[1].p; K(a, b); }}\n"
                              "#ifdef TESTS\nvoid test(View* v) { blur(v); }\n#endif", "blur(nullptr);"),
}


class Overlap(EditTest):
    def test_pointers_are_apart_only_where_every_launch_shows_it(self) -> None:
        cases = APART | MAY_OVERLAP
        text, fixes = COMMON, []
        for name, (before, body) in cases.items():
            fixes.append({"kind": "hold-in-registers", "accesses": [{"file": "main.cu", "line": text.count("\n") + 1}]})
            text += f"__global__ void {name}(const float* in, float* out) {{ for (int k = 0; k < 3; ++k) *out += in[k * k]; }}\n"
            text += f"{before}\nvoid run_{name}() {{ {body} }}\n".replace("K(", f"{name}<<<1, 1>>>(")
        calls = " ".join(f"run_{name}();" for name in cases)
        (self.folder / "main.cu").write_text(f"{text}int main() {{ {calls} }}\n")
        (self.folder / "other.cpp").write_text(OTHER_FILE)
        for name, plan in zip(cases, self.plan(fixes, "main.cu", "other.cpp", "--", f"-I{HEADERS}")):
            with self.subTest(name):
                self.assertEqual(plan["obstacle"], "")
                self.assertEqual([each.split(" (")[0] for each in plan["assumptions"]],
                                 [] if name in APART else [f"'in' and 'out' never overlap in '{name}'"], plan["assumptions"])
