"""The wheels, made from this build's files and installed by pip into a virtual environment."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from browser import Browser
from support import BUILD, COPY, INPUTS, SCHEMA_1, ProductTest

SOURCE = INPUTS.parents[2]
# The prefix that has Boost also has the Python with Hatchling: /usr, or conda-forge's.
TOOLS = Path(os.environ["ALIGNED_BOOST"]).parent
VERSION = re.search(r"project\(aligned VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]


def run(*words):
    finished = subprocess.run(words, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout + finished.stderr


class Wheels(ProductTest):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        run(os.environ["ALIGNED_CMAKE"], "--install", BUILD, "--strip", "--prefix", cls.work / "files")
        (cls.work / "files/lib/clang").mkdir()
        run(SOURCE / "packaging/wheels", cls.work / "files", TOOLS, cls.work / "wheels")
        run(TOOLS / "bin/python3", "-m", "venv", "--without-pip", "--system-site-packages", cls.work / "venv")
        cls.bin = cls.work / "venv/bin"
        cls.install("aligned-cuda")
        [cls.packages] = cls.work.glob("venv/lib/python*/site-packages")

    @classmethod
    def install(cls, name):
        run(cls.bin / "python", "-m", "pip", "install", "--no-index", "--find-links", cls.work / "wheels", name)

    def python(self, code, *arguments, status=0):
        return self.execute(self.bin / "python", "-c", f"import sys, aligned_cuda\n{code}", *arguments, status=status)

    def test_every_package_has_the_projects_version(self):
        tag = f"{VERSION}-py3-none-manylinux_2_28_{os.uname().machine}.whl"
        self.assertCountEqual(os.listdir(self.work / "wheels"), [f"aligned_cuda-{tag}", f"aligned_cuda_check-{tag}"])
        self.assertEqual(self.execute(self.bin / "coalesce-report", "--version").stdout, f"coalesce-report {VERSION}\n")
        self.assertEqual(json.loads((SOURCE / "packaging/vcpkg/aligned/vcpkg.json").read_text())["version"], VERSION)
        self.assertIn(f"\n  version: {VERSION}\n", (SOURCE / "packaging/conda/recipe.yaml").read_text())

    def test_fix_names_the_checkers_wheel_until_it_is_installed(self):
        fix = [self.bin / "coalesce-report", "fix", "--build", "echo building >&2; exit 7", "./app"]
        self.says(self.execute(*fix, status=125, PATH="/usr/bin:/bin").stderr, "the wheel aligned-cuda-check")
        self.install("aligned-cuda[check]")
        self.says(self.execute(*fix, status=7, PATH="/usr/bin:/bin").stderr, "building")
        faulty = SOURCE / "tests/check/inputs/marked/by_value_param_inherited_alignment.cpp"
        self.says(self.execute(self.bin / "aligned-check", "--msvc", "2015-x86", faulty, status=1).stdout, "C2719")

    def test_the_program_inherits_nothing_from_python(self):
        script = "grep SigIgn /proc/self/status; echo ${LC_CTYPE:-unset}"
        launcher = ["env", "-i", "PATH=/usr/bin:/bin"]
        profiled = self.execute(*launcher, self.bin / "coalesce-report", "--engine", "counters", "sh", "-c", script, status=125)
        self.assertEqual(profiled.stdout, self.execute(*launcher, "sh", "-c", script).stdout)

    def test_nvidias_packages_beside_it_are_found_with_no_environment_active(self):
        library = self.packages / "nvidia/cu13/lib/libsanitizer-public.so"
        library.parent.mkdir(parents=True)
        library.touch()
        found = self.execute(self.bin / "coalesce-report", "--engine", "addresses", "printenv", "COALESCE_SANITIZER", status=125)
        self.assertEqual(found.stdout, f"{library.resolve()}\n")

    def test_the_headers_need_no_other_folder(self):
        include, cmake = self.python("print(aligned_cuda.get_include(), aligned_cuda.get_cmake_dir(), sep='\\n')").stdout.splitlines()
        used = self.execute(os.environ["ALIGNED_CXX"], "-std=c++17", "-M", "-I", include, "-xc++", f"{include}/aligned/soa.hpp").stdout
        self.assertEqual({word.partition("/boost/")[0] for word in used.split() if "/boost/" in word}, {include})
        self.execute(os.environ["ALIGNED_CMAKE"], "-S", INPUTS / "consumer", "-B", "consumer", f"-Daligned_DIR={cmake}",
                     "-DCOMPONENTS=headers")

    def test_python_gets_the_report_and_the_status_or_the_complaint(self):
        code = "report = aligned_cuda.profile(*sys.argv[1:]); print(report.status, report)"
        gated = self.python(code, "--fail-below", "90", "--engine", "model", "--block", "128", "--arg", "2=2", COPY)
        self.assertRegex(gated.stdout, r"(?s)^3 .*50%")
        self.says(self.python("aligned_cuda.show('-absent.json')", status=1).stderr, "cannot read -absent.json")

    def test_a_notebook_shows_a_page_whose_links_work(self):
        frame = self.python("print(aligned_cuda.show(sys.argv[1])._repr_html_())", SCHEMA_1).stdout
        # The frame is out of the test's reach, so a script in it clicks and reports.
        probe = """<script>addEventListener('hashchange', () => setTimeout(() => parent.postMessage(document.body.innerText, '*')));
            setTimeout(() => [...document.links].findLast((link) => link.textContent == 'conj_loose').click());</script>"""
        listener = "<script>window.heard = new Promise((done) => addEventListener('message', (event) => done(event.data)))</script>"
        (self.folder / "notebook.html").write_text(listener + frame.replace("&lt;/body&gt;", probe + "</body>"))
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open((self.folder / "notebook.html").as_uri())
        shown = browser.evaluate("heard")
        self.assertIn("conj_loose", shown)
        self.assertNotIn("copy_stride2", shown)
