"""--fail-below, --fail-on-regression and suppressions."""

from support import SCHEMA_1, Json, ProductTest, model_of_copy, recorded, with_kernels

FAILURE = {"call": "cuLaunchKernel", "error": "CUDA_ERROR_INVALID_VALUE", "kernel": "", "detail": "", "advice": ""}


def counters_only(*names: str) -> Json:
    document = with_kernels(*names)
    for kernel in document["recording"]["kernels"]:
        kernel["profiles"] = []
    return document


class FailBelow(ProductTest):
    def test_the_limit_is_exact_with_the_model(self) -> None:
        # A step of 3 moves 12 + 4 sectors where 4 + 4 would do.
        self.says(self.report("--fail-below", "50", *model_of_copy(3)).stderr, "PASSED")
        failed = self.report("--fail-below=50.1%", *model_of_copy(3), status=3).stderr
        self.says(failed, "on predicted figures covered 1 of 1 kernels failed copy: needs 50% of the sectors that it moves")

    def test_a_broadcast_never_trips_it(self) -> None:
        self.report("--fail-below", "100", *model_of_copy(0))
        for document in (with_kernels("broadcast"), counters_only("broadcast")):
            self.report("show", self.save(document), "--fail-below", "100")

    def test_counters_fail_only_what_is_certain(self) -> None:
        file = self.save(counters_only("conj_loose"))
        self.says(self.report("show", file, "--fail-below", "55").stdout, "undecided conj_loose: needs 50% to 56%")
        self.report("show", file, "--fail-below", "57", status=3)

    def test_it_says_how_much_it_covered(self) -> None:
        document = with_kernels("copy_unit", "conj_loose")
        recorded(document, "conj_loose").update(counters=[], profiles=[], launches=3, unmeasured=["it waits"])
        text = self.report("show", self.save(document), "--fail-below", "90", "-o", "out.json").stdout
        self.says(text, "covered 1 of 2 kernels, 25% of launches not-judged conj_loose: it waits")
        gate = self.load("out.json")["gates"][0]
        self.assertEqual((gate["passed"], gate["judged_kernels"], gate["judged_time_share"]), (True, 1, None))

    def test_nothing_measured_fails(self) -> None:
        debug = with_kernels("copy_unit")
        recorded(debug, "copy_unit")["debug_build"] = True
        for document in (with_kernels(), debug):
            text = self.report("show", self.save(document), "--fail-below", "0", status=3).stdout
            self.says(text, "no kernel could be judged")

    def test_a_broken_run_fails(self) -> None:
        changes: list[Json] = [{"failures": [FAILURE]}, {"partial": True}, {"exit_status": 1}]
        for change in changes:
            document = with_kernels("copy_unit")
            document["recording"] |= change
            self.report("show", self.save(document), "--fail-below", "10", status=3)

    def test_the_programs_own_failure_wins(self) -> None:
        self.report("--engine", "counters", "--fail-below", "50", "sh", "-c", "exit 7", status=7)

    def test_bad_limits(self) -> None:
        for limit in ("101", "-1", "nan", "most", ""):
            self.says(self.report("show", SCHEMA_1, "--fail-below", limit, status=2).stderr, "from 0 to 100")


class Regression(ProductTest):
    def compare(self, before: str, after: str, status: int) -> str:
        return self.report("diff", before, after, "--fail-on-regression", status=status).stdout

    def test_only_more_waste_fails(self) -> None:
        broadcast, unit, strided = (self.predict(step, f"{step}.json") for step in (0, 1, 3))
        self.says(self.compare(unit, strided, 3), "copy: needed 100% of the sectors that it moved, and now needs 50%")
        for before, after in [(strided, unit), (strided, strided), (unit, broadcast)]:
            self.says(self.compare(before, after, 0), "PASSED")

    def test_with_counters_alone(self) -> None:
        worse = counters_only("conj_loose")
        worse["recording"]["kernels"][0]["symbol"] = with_kernels("conj_tight")["recording"]["kernels"][0]["symbol"]
        before, after = self.save(counters_only("conj_tight"), "a.json"), self.save(worse, "b.json")
        self.compare(before, after, 3)
        self.compare(after, before, 0)

    def test_a_figure_that_became_unknown_fails(self) -> None:
        document = self.load(self.predict(1, "a.json"))
        load = document["recording"]["kernels"][0]["profiles"][0]["instructions"][0]
        load.update(traffic=None, requests=[], why_unknown="the address depends on loaded data")
        self.says(self.compare("a.json", self.save(document), 3), "its load efficiency became unknown")

    def test_runs_with_no_kernel_in_common_fail(self) -> None:
        text = self.compare(self.save(with_kernels("conj_loose"), "a.json"), self.save(with_kernels("broadcast")), 3)
        self.says(text, "covered 0 of 2 kernels")


class Suppressions(ProductTest):
    def judge(self, suppressions: bytes, status: int) -> str:
        (self.folder / "known.txt").write_bytes(suppressions)
        file = self.save(with_kernels("conj_loose", "conj_loose_pair", "copy_unit"))
        finished = self.report("show", file, "--fail-below", "90", "--suppressions", "known.txt", status=status)
        return finished.stdout + finished.stderr

    def test_they_apply_with_their_reason_however_saved(self) -> None:
        text = "# Known\r\n\r\nconj_loose\u00a0# fixed by a café's ABI\r\n^gone$\t# old\r\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            printed = self.judge(text.encode(encoding), 0)
            self.says(printed, "suppressed conj_loose: needs 50% of the sectors that it moves (fixed by a café's ABI)")
            self.says(printed, "the suppression '^gone$' matches no kernel that fails")

    def test_other_kernels_still_fail(self) -> None:
        self.says(self.judge(b"^conj_loose$ # known", 3), "failed conj_loose_pair")

    def test_a_bad_line_is_named(self) -> None:
        self.says(self.judge(b"\nconj_loose\n", 2), "known.txt:2: 'conj_loose' has no reason")
        self.says(self.judge(b"conj[ # why\n", 2), "known.txt:1: 'conj[' is not a regular expression")
