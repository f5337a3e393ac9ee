"""Input beyond a limit is refused, with its name and the limit, before it can use up the memory or the stack."""

import json

from support import BUILD, COPY, REPORT, SCHEMA_1, ProductTest, model_of_copy, with_text

CHECK = BUILD / "bin" / "aligned-check"
DEEP = 200_000
PROJECT = """<Project><ItemGroup><ProjectConfiguration Include="Release|x64"/><ClCompile Include="a.cpp"/></ItemGroup>
{}</Project>"""


class Limits(ProductTest):
    def setUp(self):
        super().setUp()
        self.write("a.cpp", "int a;\n")

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def sparse(self, name, mebibytes):
        with open(self.folder / name, "wb") as file:
            file.truncate(mebibytes * 2**20 + 1)
        return name

    def refuses(self, words, *phrases):
        said = self.execute("time", "-f", "%M", "-o", "peak", *words, status=2).stderr
        self.assertLess(int(self.read("peak").split()[-1]), 400_000, "KiB of memory")
        self.assertLess(len(said), 1000)
        for phrase in phrases:
            self.says(said, phrase)

    def test_every_json_file(self):
        readers = [([REPORT, "show"], 1024), ([REPORT, "merge"], 1024), ([REPORT, "diff", SCHEMA_1], 1024),
                   ([CHECK, "-p"], 512), ([CHECK, "a.cpp", "--baseline"], 512), ([CHECK, "a.cpp", "--plan-edits"], 512)]
        self.write("brackets.json", "[" * 50_000_000)
        self.write("objects.json", "[" + "{}," * (2**24 + 1))
        for words, mebibytes in readers:
            with self.subTest(words):
                self.refuses([*words, "brackets.json"], "brackets.json", "limit of 64 levels")
                self.refuses([*words, "objects.json"], "objects.json", "objects")
                self.refuses([*words, self.sparse("huge.json", mebibytes)], "huge.json", f"limit of {mebibytes} MiB")

    def test_brackets_in_a_string_are_no_nesting(self):
        self.report("show", self.save(with_text('\\"' + "[{" * 100 + "\\")))

    def test_long_names_in_a_recording(self):
        for name in (f"_ZN6cudapy1kB{DEEP}{'v' * DEEP}Ev", "_ZN1kB2v" + "1" * DEEP, "_Z1k" + "P" * DEEP + "i", "<" * DEEP):
            self.report("show", self.save(with_text(name)))

    def test_regular_expressions(self):
        for pattern, cause in [("(" * 20_000 + "a" + ")" * 20_000, "64 levels"), ("a" + "*" * 20_000, "2048 operators"),
                               ("(" * 40 + "a" + ")+" * 40, "operators"), ("(a{1000}){1000}", "65536 characters"),
                               ("a|" * 20_000 + "b", "2048 operators"), (r"(|)(\1\1)*", "back-reference")]:
            with self.subTest(cause):
                self.write("known.txt", f"# Known.\n{pattern} # why\n")
                self.refuses([REPORT, "show", SCHEMA_1, "--fail-below", "90", "--suppressions", "known.txt"], "known.txt:2", cause)
                self.refuses([REPORT, "-k", pattern, *model_of_copy(1)], cause)

    def test_long_and_odd_expressions_within_the_limits_still_match(self):
        for pattern in ("(" * 64 + "copy" + ")" * 64, "|".join(f"^kernel_{i}$" for i in range(600)) + "|copy",
                        "[](]?" * 100 + r"\(?" * 100 + "[[:alpha:](]{0,200}copy"):
            self.says(self.report("-k", pattern, *model_of_copy(2)).stderr, "50%")

    def test_a_file_of_suppressions(self):
        gate = [REPORT, "show", SCHEMA_1, "--fail-below", "90", "--suppressions"]
        self.refuses([*gate, self.write("many.txt", "a # b\n" * 10_001)], "many.txt:10001", "10000 suppressions")
        self.refuses([*gate, self.sparse("huge.txt", 1)], "huge.txt", "1 MiB")

    def test_visual_studios_files(self):
        for i in range(100):
            self.write(f"{i}.props", f'<Project><Import Project="{i + 1}.props"/></Project>')
        for body, cause in [("<Choose><When>" * DEEP + "</When></Choose>" * DEEP, "64 levels"),
                            ("<a/>" * 2**21, "2097152 tags"), ('<Import Project="0.props"/>', "64 levels"),
                            (f'<PropertyGroup Condition="{"(" * DEEP}"/>', "64 levels"),
                            (f'<PropertyGroup Condition="{"!" * DEEP}true"/>', "64 levels"),
                            (f"<PropertyGroup><A>{'$(' * DEEP}</A></PropertyGroup>", "64 levels"),
                            (f"<PropertyGroup><A>a</A>{'<A>$(A)$(A)</A>' * 50}</PropertyGroup>", "bytes in one setting")]:
            with self.subTest(body[:40]):
                self.refuses([CHECK, self.write("a.vcxproj", PROJECT.format(body))], "a.vcxproj", cause)
        for name in ("huge.sln", "huge.slnx", "huge.vcxproj"):
            self.refuses([CHECK, self.sparse(name, 64)], name, "64 MiB")

    def test_a_response_file(self):
        command = {"directory": str(self.folder), "file": "a.cpp", "command": f"c++ @{self.sparse('flags', 4)} a.cpp"}
        self.refuses([CHECK, "-p", self.write("commands.json", json.dumps([command]))], "flags", "4 MiB")

    def test_source_that_overflows_clangs_stack_costs_only_its_own_file(self):
        self.write("deep.cpp", f"int f(int a) {{ return {'!' * DEEP}a; }}")
        said = self.execute(CHECK, "deep.cpp", "a.cpp", status=2)
        self.assertRegex(said.stdout + said.stderr, r"(?s)deep.cpp.* could not be analysed.*1 file could not")

    def test_ptx(self):
        start, end = COPY.read_text().rsplit("ret;", 1)
        for code, cause in [("{" * DEEP + "}" * DEEP, "nested too deeply"),
                            (f"mov.b32 %r1, {'{' * DEEP}1{'}' * DEEP};", "line"), (f"mov.b32 %r1, {'(' * DEEP}1{')' * DEEP};", "line")]:
            with self.subTest(code[:20]):
                said = self.report("--engine", "model", self.write("a.ptx", f"{start}{code} ret;{end}"), status=None)
                self.assertIn(said.returncode, (2, 125))
                self.says(said.stderr, cause)
