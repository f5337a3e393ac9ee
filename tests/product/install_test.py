"""The packages, used from somewhere else, and the three ways into a CMake project."""

import os
import re
import shutil
import unittest
from pathlib import Path

from support import BUILD, INPUTS, ProductTest, tool

CMAKE = Path(os.environ["ALIGNED_CMAKE"])
NVCC = os.environ["ALIGNED_NVCC"]
PARTS = os.environ["ALIGNED_PARTS"].split()
PROGRAMS = [part for part in PARTS if part in ("coalesce-report", "aligned-check")]
SOURCE = INPUTS.parents[2]


@unittest.skipUnless("headers" in PARTS, "the headers are not part of this build")
class Install(ProductTest):
    def configure(self, *settings: str, status: int = 0) -> str:
        finished = self.execute(CMAKE, "-S", INPUTS / "consumer", "-B", "consumer", *settings, status=status)
        return finished.stdout + finished.stderr

    def consume(self, *settings: str) -> str:
        self.configure(*settings)
        log = self.execute(CMAKE, "--build", "consumer").stdout
        self.assertEqual(self.execute("consumer/consumer").stdout, "-3 4 16\n")
        self.assertNotRegex(self.read("consumer/CMakeCache.txt"), r"(?m)^(CMAKE_CUDA|CUDAToolkit|Clang_|LLVM_|fmt_)")
        return log

    def package(self, generator: str, ending: str) -> Path:
        self.execute(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator,
                     "-B", self.folder / "packages")
        return next((self.folder / "packages").glob(f"aligned*{ending}"))

    def use_profiler(self, prefix: Path) -> None:
        program = prefix / "bin" / "coalesce-report"
        if NVCC:
            self.execute(NVCC, "-g", "-lineinfo", INPUTS / "bodies.cu", "-o", "bodies")
            text = self.execute(program, "--engine", "model", "--block", "32", "./bodies").stderr
            self.says(text, "bodies.cu:5: partial-struct in weigh")
        self.says(self.execute(program, "compare", "true", "--", "touch", "new", status=3).stdout, "it also writes new")
        if "coalesce-collector" in PARTS:
            (self.folder / "link").symlink_to(program)
            injected = self.execute("./link", "--engine", "counters", "printenv", "CUDA_INJECTION64_PATH", status=125)
            self.assertEqual(Path(injected.stdout.strip()).parent, prefix.resolve() / "lib" / "aligned")
            # The user's program may have other versions of our libraries, or none.
            for library in ("collector", "file-watch", "build-watch"):
                headers = self.execute("objdump", "-p", prefix / "lib" / "aligned" / f"libcoalesce-{library}.so").stdout
                for needed in re.findall(r"NEEDED +(\S+)", headers):
                    self.assertRegex(needed, r"^(lib(c|m|dl|rt|pthread|gcc_s|asan|ubsan)\.|ld-linux)", library)

    def test_all_parts_work_from_an_unpacked_archive(self) -> None:
        self.execute(CMAKE, "-E", "tar", "xf", self.package("TGZ", ".tar.gz"))
        prefix = next(self.folder.glob("aligned-*")).rename(self.folder / "moved here")
        log = self.consume(f"-DCMAKE_PREFIX_PATH={prefix}")
        if "coalesce-report" in PARTS:
            self.use_profiler(prefix)
        if "aligned-check" in PARTS:
            self.assertIn("Running aligned-check", log)
            if NVCC:
                faulty = SOURCE / "tests" / "check" / "inputs" / "marked" / "under_aligned_double_pair.cu"
                finished = self.execute(prefix / "bin" / "aligned-check", "--warnings-as-errors", faulty, status=1)
                self.assertIn("under-aligned", finished.stdout + finished.stderr)
        for program in PROGRAMS if shutil.which("help2man") else []:
            page = (prefix / "share" / "man" / "man1" / f"{program}.1").read_text().replace("\\-", "-")
            for option in re.findall(r"--[a-z-]+", self.execute(prefix / "bin" / program, "--help").stdout):
                self.assertIn(option, page)

    def test_the_deb(self) -> None:
        tool("dpkg-shlibdeps")
        package = self.package("DEB", ".deb")
        listing = self.execute("dpkg-deb", "--contents", package).stdout
        for file in ["include/aligned/complex.hpp", *(f"bin/{program}" for program in PROGRAMS)]:
            self.assertIn(f"./usr/{file}", listing)
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        self.assertEqual("libc6" in depends, bool(PROGRAMS))
        self.assertNotRegex(depends, "cuda|cupti|nvidia")

    def test_the_headers_install_alone(self) -> None:
        self.execute(CMAKE, "--install", BUILD, "--component", "headers", "--prefix", self.folder / "prefix")
        self.assertCountEqual(os.listdir(self.folder / "prefix"), ["include", "share"])
        search = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
        self.consume(search, "-DCOMPONENTS=headers")
        self.says(self.configure(search, "-DCOMPONENTS=check", status=1), "aligned_FOUND to FALSE")

    def test_it_serves_a_project_written_against_an_earlier_release(self) -> None:
        self.execute(CMAKE, "--install", BUILD, "--component", "headers", "--prefix", self.folder / "prefix")
        search = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
        self.configure(search, "-DRELEASE=0.0")
        self.says(self.configure(search, "-DRELEASE=999", status=1), "999")

    def test_add_subdirectory(self) -> None:
        self.consume(f"-DSUBDIRECTORY={SOURCE}")

    def test_fetch_content(self) -> None:
        repository = self.folder / "repository"
        for folder in ("cmake", "include"):
            shutil.copytree(SOURCE / folder, repository / folder)
        shutil.copy(SOURCE / "CMakeLists.txt", repository)
        git = [tool("git"), "-C", str(repository), "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=no"]
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
            self.execute(*git, *command)
        self.consume(f"-DREPOSITORY={repository.as_uri()}")
