"""`coalesce-report fix` as a whole, under the model. The demo's test takes it through alignas."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from support import INPUTS, REPORT, Finished, ProductTest, tool

# As a Windows editor might save it.
ORIGINAL = b"// caf\xe9\r\n" + (INPUTS / "fix" / "tile.cu").read_bytes().replace(b"\n", b"\r\n").rstrip()
PADDED = ORIGINAL.replace(b"[32][32]", b"[32][32 + 1]")
# The edit for the structs adds a line above the tile, which is padded in the next round.
TWO_FAULTS = """struct Point { float x, y, z, u, v, w, mass; };

__global__ void transpose(const Point* in, Point* out) {
  __shared__ float tile[32][32];
  int i = threadIdx.y * 32 + threadIdx.x;
  Point p = in[i];
  tile[threadIdx.y][threadIdx.x % 32] = p.x + p.y;
  __syncthreads();
  p.z += tile[threadIdx.x][threadIdx.y % 32];
  out[i] = p;
}
"""
# It compiles each text once. $WHEN_EDITED runs in place of the first build of an edited one.
BUILD_SCRIPT = """
if grep -q '32 + 1' "$SOURCE" && [ ! -e happened ]; then touch happened; eval "$WHEN_EDITED"; fi
printf '[{"directory": "%s", "file": "%s", "command": "nvcc -ptx"}]' "$PWD" "$SOURCE" > compile_commands.json
built=$CACHE/$(cksum < "$SOURCE" | tr ' ' -)$(echo "$SOURCE" | tr / -)
[ -e "$built" ] || "$ALIGNED_NVCC" -ptx -lineinfo "$SOURCE" -o - | sed '/^\\s*\\.file/s|".*"|"'"$SOURCE"'"|' > "$built"
cp "$built" tile.ptx
"""


class Fix(ProductTest):
    cache: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.cache = tempfile.mkdtemp()
        cls.addClassCleanup(shutil.rmtree, cls.cache)

    def setUp(self) -> None:
        super().setUp()
        self.source = self.folder / "tile.cu"
        self.source.write_bytes(ORIGINAL)
        (self.folder / "build.sh").write_text(BUILD_SCRIPT)

    def fix(self, *words: str, when_edited: str = "", status: Optional[int] = 0, program: Path = REPORT,
            **variables: str) -> Finished:
        return self.execute(program, "fix", "--build", ". ./build.sh", "--engine", "model", "--block", "32,32",
                            "--grid", "1", "-o", "fixes.patch", *words, "tile.ptx", status=status, CACHE=self.cache,
                            WHEN_EDITED=when_edited, SOURCE=str(self.source.relative_to(self.folder)), **variables)

    def assert_left(self, text: bytes) -> None:
        """The source holds this, the program was built from it, and nothing else of ours remains."""
        self.assertEqual(self.source.read_bytes(), text)
        self.assertIn(f"tile[{4 * 32 * (33 if b'+ 1' in text else 32)}]", self.read("tile.ptx"))
        self.assertEqual(list(self.folder.glob(".*coalesce*")), [])

    def test_it_ends_with_a_patch_that_git_takes_and_the_sources_as_they_were(self) -> None:
        shown = self.fix("-o", "fix.json").stdout
        self.says(shown, "1 tile 6.1% -> 100% (100%)")
        self.says(shown, "rows of tile longer by 1 (tile.cu:4): kept; proved, not compared")
        self.says(shown, "The program was not run.")
        self.assert_left(ORIGINAL)
        outcome = self.load("fix.json")["fix"]
        self.assertEqual((outcome["measured"], outcome["seconds"], outcome["builds"]), (False, None, 3))
        self.execute(tool("git"), "apply", "fixes.patch")
        self.assertEqual(self.source.read_bytes(), PADDED)

    def test_the_command_that_it_prints_can_be_pasted(self) -> None:
        shown = self.execute(REPORT, "fix", "--build", "$ALIGNED_NVCC -ptx -lineinfo tile.cu", "--engine", "model",
                             "--block", "32,32", "-o", "Jo's fixes.patch", "tile.ptx").stdout
        self.execute("sh", "-c", shown.splitlines()[-1])
        self.assertEqual(self.source.read_bytes(), PADDED)

    def test_a_quiet_build_needs_no_flags_and_ends_as_the_user_had_it(self) -> None:
        self.source.write_text(TWO_FAULTS)
        (self.folder / "Makefile").write_text(f"tile.ptx: tile.cu\n\t@{os.environ['ALIGNED_NVCC']} -ptx tile.cu\n")
        shown = self.report("fix", "--build", "make", "--engine", "model", "--block", "32,32", "--grid", "1", "--apply",
                            "-o", "fix.json", "-o", "fixes.patch", "tile.ptx").stdout
        kept = [edit for edit in self.load("fix.json")["fix"]["edits"] if edit["verdict"] == "kept"]
        self.assertEqual([edit["round"] for edit in kept], [1, 2])
        self.says(shown, "rows of tile longer by 1 (tile.cu:4): kept")
        self.says(shown, "Add this line to the Makefile: export CPATH := ")
        self.assertNotIn(".loc\t", self.read("tile.ptx"))
        self.execute("make", "-q")
        self.execute(tool("git"), "apply", "--reverse", "fixes.patch")
        self.assertEqual(self.source.read_text(), TWO_FAULTS)

    def test_it_names_the_kernels_that_the_model_could_not_follow(self) -> None:
        shown = self.report("fix", "--build", "$ALIGNED_NVCC -ptx tile.cu", "--engine", "model", "tile.ptx", status=125)
        self.says(shown.stdout, "note: transpose: it reads threadIdx.y, so it needs the block's shape: give --block")

    def test_apply_leaves_the_edit_and_the_permissions(self) -> None:
        self.source.chmod(0o640)
        self.says(self.fix("--apply", "--check", "true").stdout, "--check passes. The program was not run. Kept 1 edit, in 2 builds.")
        self.assert_left(PADDED)
        self.assertEqual(self.source.stat().st_mode & 0o777, 0o640)

    def test_an_edit_that_fails_the_build_or_the_check_is_undone(self) -> None:
        self.says(self.fix("--apply", when_edited="echo 'error: no room'; exit 1").stdout,
                  "undone, because the build fails: error: no room")
        self.assert_left(ORIGINAL)
        self.says(self.fix("--apply", "--check", "! grep -q 4224 tile.ptx").stdout,
                  "undone, because the results change: --check exits with 1")
        self.assert_left(ORIGINAL)
        self.assertEqual(self.read("fixes.patch"), "")

    def test_a_check_keeps_the_results_that_it_saved_first_and_none_of_a_trial(self) -> None:
        shown = self.fix("--check", "cp tile.ptx last; [ -e first ] || cp last first; cmp -s first last").stdout
        self.says(shown, "--check exits with 1")
        self.assertEqual(self.read("last"), self.read("first"))

    def test_a_build_that_ignores_the_edit_is_noticed(self) -> None:
        self.says(self.fix(when_edited="exit 0").stdout, "--build did not make tile.ptx again")

    def test_a_failure_before_any_edit_gives_its_own_status(self) -> None:
        self.says(self.fix("--check", "echo wrong sum; exit 9", status=9).stderr, "--check failed before any edit (status 9): wrong sum")
        (self.folder / "build.sh").write_text("echo no compiler; exit 7")
        self.says(self.fix(status=7).stderr, "the build failed before any edit (status 7): no compiler")

    def test_an_interruption_restores_the_sources_and_the_program(self) -> None:
        self.says(self.fix("--apply", when_edited="rm tile.ptx; (kill -TERM $PPID); exec sleep 60", status=143).stderr, "restored tile.cu")
        self.assert_left(ORIGINAL)

    def test_an_interruption_gives_the_patch_of_the_finished_rounds(self) -> None:
        self.source.write_text(TWO_FAULTS)
        (self.folder / "build.sh").write_text(
            "if grep -q '32 + 1' tile.cu && grep -q aligned:: tile.cu; then (kill -TERM $PPID); exec sleep 60; fi" + BUILD_SCRIPT)
        self.fix("--apply", status=143)
        self.assertEqual(self.source.read_text(), TWO_FAULTS)
        self.assertEqual(sum(edit in self.read("fixes.patch") for edit in ("32 + 1", "aligned::")), 1)

    def test_an_edit_to_a_generated_source_is_left_out(self) -> None:
        shutil.copy(self.source, self.folder / "template")
        self.says(self.fix(when_edited="cp template tile.cu").stdout, "not made: the build writes tile.cu anew")
        self.assert_left(ORIGINAL)

    def test_an_interruption_ends_the_commands_of_the_build(self) -> None:
        self.fix(when_edited="sleep 600 & echo $! > compiler; (kill -TERM $PPID); wait", status=143)
        self.assertRaises(ProcessLookupError, os.kill, int(self.read("compiler")), 0)

    def test_the_next_start_undoes_what_a_kill_left(self) -> None:
        self.fix(when_edited="kill -KILL $PPID; exit", status=-9)
        self.assertEqual(self.source.read_bytes(), PADDED)
        self.says(self.fix().stderr, "restored tile.cu, which an earlier run had left edited")
        self.assert_left(ORIGINAL)

    def test_what_a_kill_left_is_undone_from_any_folder_of_the_project(self) -> None:
        top, deep = self.folder, self.folder / "docs" / "deep"
        deep.mkdir(parents=True)
        for has_repository in (False, True):
            if has_repository:
                self.execute(tool("git"), "init", "-q")
            self.fix(when_edited="kill -KILL $PPID; exit", status=-9)
            self.assertEqual(self.source.read_bytes(), PADDED)
            stopped = self.execute("sh", "-c", 'cd "$1" && "$0" fix --build false app', REPORT, deep, status=1)
            self.says(stopped.stderr, "restored ../../tile.cu, which an earlier run had left edited")
            self.assertEqual(self.source.read_bytes(), ORIGINAL)
            (top / "happened").unlink()

    def test_what_a_kill_left_in_a_folder_below_is_undone(self) -> None:
        top, self.folder = self.folder, self.folder / "app"
        self.folder.mkdir()
        for name in ("tile.cu", "build.sh"):
            (top / name).rename(self.folder / name)
        self.source = self.folder / "tile.cu"
        self.fix(when_edited="kill -KILL $PPID; exit", status=-9)
        self.folder = top
        self.says(self.report("fix", "--build", "false", "app", status=1).stderr, "restored app/tile.cu")
        self.assertEqual(self.source.read_bytes(), ORIGINAL)

    def test_a_project_that_moved_after_a_kill_gets_its_own_files_back(self) -> None:
        self.fix(when_edited="kill -KILL $PPID; exit", status=-9)
        self.folder = Path(shutil.copytree(self.folder, Path(self.cache) / "moved"))
        self.source = self.folder / "tile.cu"
        self.fix()
        self.assert_left(ORIGINAL)

    def test_a_build_that_removes_the_journal_loses_no_source(self) -> None:
        for ending, status in [("true", 0), ("(kill -TERM $PPID); exec sleep 60", 143)]:
            self.fix(when_edited=f"rm -r .coalesce-fix; {ending}", status=status)
            self.assert_left(ORIGINAL)
            (self.folder / "happened").unlink()

    def test_a_file_changed_after_a_kill_is_not_overwritten(self) -> None:
        self.fix(when_edited="kill -KILL $PPID; exit", status=-9)
        self.source.write_bytes(PADDED + b" // mine")
        finished = self.fix()
        self.says(finished.stderr, "is left as it is. Its original is tile.cu.before-fix")
        self.says(finished.stdout, "tile.cu may still hold an earlier run's trial edit")
        self.assertNotIn("as they were", " ".join(finished.stdout.split()))
        self.assert_left(PADDED + b" // mine")
        self.assertEqual((self.folder / "tile.cu.before-fix").read_bytes(), ORIGINAL)

    def test_a_file_changed_during_the_run_is_not_overwritten(self) -> None:
        self.says(self.fix(when_edited="printf ' // mine' >> tile.cu", status=125).stderr, "was changed meanwhile")
        self.assert_left(PADDED + b" // mine")

    def test_a_second_run_in_the_folder_is_turned_away(self) -> None:
        self.fix(when_edited='"$SECOND" fix --build true tile.ptx 2> second.log', SECOND=str(REPORT))
        self.says(self.read("second.log"), "another coalesce-report fix is running in this project")

    def test_files_that_are_not_the_users_to_edit_get_advice(self) -> None:
        os.link(self.source, self.folder / "other_name.cu")
        self.says(self.fix().stdout, "not made: tile.cu is a hard link")
        self.source.chmod(0o444)
        self.says(self.fix().stdout, "not made: tile.cu is read-only advice")
        self.source = self.folder / "third_party" / "tile.cu"
        self.source.parent.mkdir()
        self.source.write_bytes(ORIGINAL)
        self.says(self.fix("--apply").stdout, "not made: third_party/tile.cu belongs to another project")
        self.assert_left(ORIGINAL)

    def test_without_the_checker_it_stops_before_building(self) -> None:
        alone = Path(shutil.copy(REPORT, self.folder))
        self.says(self.fix(program=alone, status=125, PATH=os.devnull).stderr, "fix makes its edits with aligned-check")
        self.assertFalse((self.folder / "tile.ptx").exists())

    def test_wrong_usage_is_named(self) -> None:
        self.says(self.report("fix", "app", status=2).stderr, "fix needs --build COMMAND")
        self.says(self.report("compare", "--assume", "a", "--", "b", status=2).stderr, "--assume belongs to fix")
        self.says(self.report("--apply", "app", status=2).stderr, "--apply belongs to fix")
        self.says(self.report("fix", "--build", "true", "app", status=2).stderr, "Name the folder of a compile_commands.json with -p")
        self.says(self.report("fix", "--build", "true", "-p", ".", "app", status=2).stderr, "there is no ./compile_commands.json")
