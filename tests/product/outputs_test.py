"""-o: early checks, whole files, and names for many processes."""

import os
import socket

from support import COPY, REPORT, SCHEMA_1, ProductTest, model_of_copy


class Outputs(ProductTest):
    def test_a_bad_path_is_found_before_the_program_runs(self) -> None:
        (self.folder / "folder.json").mkdir()
        for path, cause in [("absent/run.json", "folder does not exist"), ("folder.json", "Is a directory"),
                            ("run.txt", ".json, .html, .htm, .md or .csv"), ("run.%x.json", "%r (rank)"),
                            ("run.json%", "%r (rank)"), ("run.%r.json", "needs a rank"),
                            ("%q{UNSET_NAME}.json", "UNSET_NAME is not set")]:
            with self.subTest(path):
                self.says(self.report("--engine", "counters", "-o", path, "touch", "ran", status=2).stderr, cause)
                self.assertEqual(os.listdir(self.folder), ["folder.json"])

    def test_no_room_at_all_is_found_early(self) -> None:
        script = 'ulimit -f 0; exec "$0" --engine counters -o run.json touch ran'
        self.says(self.execute("sh", "-c", script, REPORT, status=2).stderr, "cannot write run.json")
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_write_that_fails_half_way_loses_nothing(self) -> None:
        (self.folder / "run.json").write_text("earlier")
        script = 'ulimit -f 32; exec "$0" show "$1" -o run.json -o run.csv'
        finished = self.execute("sh", "-c", script, REPORT, SCHEMA_1, status=125)
        self.says(finished.stdout, "strided in transpose")
        self.says(finished.stderr, "cannot write run.json")
        self.assertEqual(self.read("run.json"), "earlier")
        self.assertIn("conj_loose", self.read("run.csv"))
        self.assertCountEqual(os.listdir(self.folder), ["run.json", "run.csv"])

    def test_a_full_standard_output_is_a_failure(self) -> None:
        finished = self.execute("sh", "-c", '"$0" show "$1" -o run.json >/dev/full', REPORT, SCHEMA_1, status=125)
        self.says(finished.stderr, "No space left")
        self.assertEqual(len(self.load("run.json")["kernels"]), 16)
        finished = self.execute("sh", "-c", '"$0" targets "$1" --gpu sm_90 >/dev/full', REPORT, COPY, status=125)
        self.says(finished.stderr, "No space left")

    def test_links_and_permissions_are_kept(self) -> None:
        target = self.folder / "target.json"
        target.touch(mode=0o640)
        (self.folder / "link.json").symlink_to("target.json")
        self.execute("sh", "-c", 'umask 022; "$0" show "$1" -o link.json -o new.MD', REPORT, SCHEMA_1)
        self.assertEqual(self.load("target.json")["schema"], 1)
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        self.assertEqual((self.folder / "new.MD").stat().st_mode & 0o777, 0o644)

    def test_an_input_is_never_overwritten(self) -> None:
        before = self.read(self.predict(1, "a.json"))
        self.says(self.report("diff", "a.json", SCHEMA_1, "-o", "./a.json", status=2).stderr, "would overwrite")
        self.assertEqual(self.read("a.json"), before)

    def test_placeholders(self) -> None:
        script = 'echo $$; JOB=j7 exec "$0" -o %h.%p.%q{JOB}.100%%.json "$@"'
        process = self.execute("sh", "-c", script, REPORT, *model_of_copy(1)).stdout.strip()
        self.assertEqual(os.listdir(self.folder), [f"{socket.gethostname()}.{process}.j7.100%.json"])

    def test_the_innermost_launcher_gives_the_rank(self) -> None:
        for rank, variables in enumerate([{"SLURM_PROCID": "0"}, {"SLURM_PROCID": "9", "PMI_RANK": "1"},
                                          {"PMIX_RANK": "9", "RANK": "2", "LOCAL_RANK": "0"},
                                          {"OMPI_COMM_WORLD_RANK": "3", "RANK": "9"}]):
            self.predict(1, "run.%r.json", **variables)
            self.assertEqual(self.load(f"run.{rank}.json")["rank"], rank)

    def test_ranks_that_share_a_file_are_warned(self) -> None:
        finished = self.report("-o", "run.json", *model_of_copy(1), RANK="1", WORLD_SIZE="2")
        self.says(finished.stderr, "every rank writes run.json")
