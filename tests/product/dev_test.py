"""./dev and the build's choices on machines unlike this one, which stand-in programs play."""

import os
import shutil

from support import INPUTS, ProductTest, tool

SOURCE = INPUTS.parents[2]
CMAKE = os.environ["ALIGNED_CMAKE"]
BASE_TOOLS = ("bash", "dirname", "grep", "ln", "mkdir", "nproc", "sed", "sort", "uname", "cp", "cat", "nice", "env")


class Machine(ProductTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "bin").mkdir()
        for name in BASE_TOOLS:
            (self.folder / "bin" / name).symlink_to(tool(name))

    def program(self, name: str, script: str = "") -> None:
        file = self.folder / "bin" / name
        file.write_text(f'#!/bin/sh\necho "{name} $*" >>"{self.folder}/calls"\n{script}\n')
        file.chmod(0o755)

    def gpus(self, driver: str, *capabilities: str) -> None:
        self.program("nvidia-smi", f'''[ $# = 0 ] && echo "| Driver Version: 1.2   CUDA Version: {driver}   |" ||
                                       printf "%s\\n" {" ".join(capabilities)}''')

    def nvcc(self, release: str, name: str = "nvcc") -> None:
        self.program(name, f'echo "Cuda compilation tools, release {release}, V{release}.1"; printf "sm_75\\nsm_90\\n"')


class Dev(Machine):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(SOURCE / "dev", self.folder)
        shutil.copytree(SOURCE / "packaging", self.folder / "packaging")
        (self.folder / "build").mkdir()
        for name in ("cmake", "ctest", "dpkg-query"):
            self.program(name)
        self.program("apt-get", "exit 1")
        self.program("id", "echo 1000")
        self.nvcc("13.1", "fetched")
        self.program("micromamba", 'mkdir -p "$5/bin" "$5/conda-meta"; case $* in *nvcc*) cp bin/fetched "$5/bin/nvcc"; esac')

    def dev(self, command: str = "build", status: int = 0) -> str:
        (self.folder / "calls").write_text("")
        said = self.execute("./dev", command, status=status, PATH=str(self.folder / "bin"), CUDA_HOME="/absent",
                            CUDACXX="", MAMBA_EXE="").stderr
        return said + self.read("calls")

    def test_without_root_it_installs_through_micromamba_once(self) -> None:
        calls = self.dev()
        self.assertRegex(calls, r"micromamba create .*/\.deps/tools .* gxx=13")
        self.assertNotIn("apt-get", calls)
        self.assertNotIn("micromamba", self.dev())

    def test_without_root_or_micromamba_it_names_both_ways(self) -> None:
        (self.folder / "bin" / "micromamba").unlink()
        self.says(self.dev(status=1), "install micromamba, which needs no root, or as root: g++ cmake")

    def test_a_failed_download_is_not_blamed_on_a_missing_micromamba(self) -> None:
        self.program("micromamba", "exit 1")
        self.says(self.dev(status=1), "micromamba could not install them")

    def test_it_fetches_a_toolkit_that_the_driver_and_the_gpus_can_run(self) -> None:
        self.assertIn("cuda-version=13.1", self.dev())
        for driver, gpus, release in [("12.2", ["8.0"], "12.6"), ("12.8", ["9.0"], "12.8"), ("13.0", ["12.0"], "13.0"),
                                      ("13.0", ["12.0", "7.0"], "12.9"), ("14.0", ["9.0"], "13.1")]:
            shutil.rmtree(self.folder / ".deps")
            self.gpus(driver, *gpus)
            self.assertIn(f"cuda-version={release}", self.dev(), driver)

    def test_it_keeps_the_installed_toolkit_only_if_that_serves(self) -> None:
        self.gpus("12.8", "9.0")
        self.nvcc("12.9")
        self.assertNotIn("cuda-version", self.dev())
        self.nvcc("13.0")
        calls = self.dev()
        self.says(calls, "runs only up to CUDA 12.8")
        self.assertIn("cuda-version=12.8", calls)
        self.assertIn("--fresh", calls)
        self.nvcc("12.0")
        self.says(self.dev(), "older than 12.6")

    def test_the_tests_require_every_part_and_stop_at_a_failed_compile(self) -> None:
        self.assertRegex(self.dev("test"), r"(?s)-DALIGNED_REQUIRE_ALL=ON.*ctest .*--no-tests=error")
        self.program("cmake", '[ "$1" != --build ]')
        self.assertNotIn("ctest", self.dev("test", status=1))

    def test_ci_fails_if_either_the_tests_or_the_linter_does(self) -> None:
        self.program("python3", "echo linted")
        self.dev("ci")
        self.assertEqual(self.read("build/lint.log"), "linted\n")
        for failing, passing in ("ctest", "python3"), ("python3", "ctest"):
            self.program(failing, "exit 1")
            self.program(passing)
            self.dev("ci", status=1)

    def test_with_apt_ci_has_every_package_before_it_configures_the_tests(self) -> None:
        for name, script in ("id", "echo 0"), ("apt-get", ""), ("apt-cache", "echo 'Candidate: 1'"), ("python3", ""), ("clang-tidy-22", ""):
            self.program(name, script)
        self.assertRegex(self.dev("ci"), r"(?s)--target coalesce-report.*REQUIRE_ALL=ON.*ctest")
        self.assertRegex(self.read("calls"), r"(?s)apt-get install [^\n]*mypy [^\n]*chromium.*REQUIRE_ALL=ON")
        self.program("apt-get", "case $* in *mypy*) exit 1; esac")
        self.assertNotIn("ctest", self.dev("ci", status=1))


class Configure(Machine):
    def test_a_gpu_that_the_toolkit_does_not_know_is_left_out(self) -> None:
        self.gpus("13.0", "9.0", "6.1", "9.0", "12.0", "7.5")
        self.nvcc("12.6")
        (self.folder / "ask.cmake").write_text(f'''cmake_minimum_required(VERSION 3.25)
            include("{SOURCE}/cmake/PresentArchitectures.cmake")
            aligned_present_architectures(nvcc found)
            message("found ${{found}}.")''')
        said = self.execute(CMAKE, "-P", "ask.cmake", PATH=str(self.folder / "bin")).stderr
        for phrase in ("found 90;75.", "sm_61 GPU is left out", "sm_120 GPU is left out"):
            self.says(said, phrase)

    def test_a_cuda_compiler_that_fails_is_an_error_where_all_is_required(self) -> None:
        self.program("nvcc", "exit 1")
        parts = [f"-DALIGNED_BUILD_{part}=OFF" for part in ("PROFILER", "CHECK", "TESTS")]
        said = self.execute(CMAKE, "-S", SOURCE, "-B", "build", "-DALIGNED_REQUIRE_ALL=ON", *parts, status=1,
                            CUDACXX=str(self.folder / "bin" / "nvcc")).stderr
        self.says(said, "the build lacks a CUDA compiler")


class ArchiveCheck(ProductTest):
    def test_it_names_what_would_not_travel(self) -> None:
        check = SOURCE / "packaging" / "check-archive"
        for folder in ("bin", "lib/aligned/runtime"):
            (self.folder / folder).mkdir(parents=True)
        (self.folder / "empty.c").write_text("int f(void) { return 0; }\n")
        (self.folder / "new.c").write_text("int gettid(void); int f(void) { return gettid(); }\n")
        shared = [tool("gcc"), "-shared", "-fPIC", "-Wl,--no-as-needed", "-o"]
        self.execute(*shared, "lib/aligned/runtime/libcarried.so", "empty.c")
        carried = ["empty.c", "-Llib/aligned/runtime", "-lcarried"]
        self.execute(*shared, "bin/program", *carried)
        self.execute(check, ".")

        self.execute(*shared, "lib/aligned/libcollector.so", *carried)
        self.execute(*shared, "lib/aligned/runtime/libcupti.so.13", "new.c")
        said = self.execute(check, ".", status=1).stderr
        self.says(said, "libcollector.so needs libcarried.so")
        self.says(said, "libcupti.so.13 is NVIDIA's")
        if "GLIBC_2.30" in self.execute("objdump", "-p", "lib/aligned/runtime/libcupti.so.13").stdout:
            self.says(said, "needs glibc 2.30")
