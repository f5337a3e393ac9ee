"""The code in a report is a sketch that cannot replace a line, and computes what the plain code does."""

import os
import re

from sketches import FLAGS, Sketch, SketchTest, checks, program_of

CXX = os.environ["ALIGNED_CXX"]
NEEDS_GPU = re.compile("warp_access|warp_atomic|elementwise|soa")


class Sketches(SketchTest):
    def test_each_is_whole_definitions_in_made_up_names_and_fits_a_terminal(self) -> None:
        sketches = self.all_sketches()
        self.assertEqual({sketch.kind for sketch in sketches}, checks().keys() - {"a struct alone"})
        for kind, code, _ in sketches:
            with self.subTest(kind):
                first, *lines = code.splitlines()
                self.assertIn("not your code", first)
                self.assertLessEqual(max(map(len, lines)), 69)
                for line in lines:
                    self.assertRegex(line, r"^(  |#|\}$|template <)|[Ee]xample")

    def test_results_on_the_host(self) -> None:
        sketches = self.with_spoilt_copies([each for each in self.all_sketches() if not NEEDS_GPU.search(each.code)])
        source = re.sub(r"([\w<>]+)<<<(.*?)>>>(\(.*?\));", r"on_host(waits, \2, [&] { \1\3; });", program_of(sketches))
        (self.folder / "sketches.cpp").write_text(source)
        self.execute(CXX, *FLAGS, "-std=c++20", "-pthread", "-fsanitize=bounds", "-fsanitize-undefined-trap-on-error",
                     "sketches.cpp", "-o", "sketches")
        self.only_the_spoilt_are_wrong(sketches, self.execute("./sketches").stdout)

    def test_a_struct_for_a_c_header_is_c(self) -> None:
        structs = [code for _, code, _ in self.all_sketches() if "for C" in code and "example" not in code]
        self.assertEqual(len(structs), 5)
        for code in structs:
            [size] = re.findall(r"alignas\((\d+)\)", code)
            (self.folder / "a.c").write_text(f'{code}\n_Static_assert(sizeof(Example) == {size} && alignof(Example) == {size}, "");\n')
            self.execute(CXX, "-x", "c", "-std=c11", "-pedantic-errors", "-fsyntax-only", "a.c")

    def test_a_sketch_without_a_check_fails(self) -> None:
        self.assertRaisesRegex(AssertionError, "no check", program_of, [Sketch("compact", "void example();")])
