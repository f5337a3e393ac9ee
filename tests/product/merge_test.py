"""Many processes."""

import os

from support import INPUTS, REPORT, SCHEMA_1, ProductTest, model_of_copy, patterns, recorded, result, tool, with_kernels


class Merge(ProductTest):
    def test_ranks_of_open_mpi(self) -> None:
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        *options, _, _, ptx = model_of_copy(1)
        script = 'ptx=$1; shift; exec "$0" "$@" --arg 2=$((1 << OMPI_COMM_WORLD_RANK)) -o run.%r.json "$ptx"'
        self.execute(tool("mpirun"), *as_root, "--oversubscribe", "-n", "3", "sh", "-c", script, REPORT, ptx, *options)
        text = self.report("merge", "run.0.json", "run.2.json", "run.1.json", "-o", "all.json").stdout
        self.says(text, "(3 ranks): predicted")
        self.says(text, "copy 3/3 25%..100% 100% rank 2")
        self.says(text, "strided in copy, as on rank 2")
        load = result(self.load("all.json"), "copy")["load"]
        self.assertEqual(load["sectors"], 32 * (4 + 8 + 16))
        self.assertAlmostEqual(load["efficiency"], 100 * 12 / 28)
        self.assertEqual(self.report("show", "all.json").stdout, text)

    def test_one_bad_rank_fails_the_gate(self) -> None:
        files = [self.predict(3 if rank == 1 else 1, f"{rank}.json", RANK=str(rank)) for rank in range(4)]
        self.says(self.report("merge", *files, "--fail-below", "60", status=3).stdout, "50% of the sectors that it moves on rank 1")

    def test_ranks_without_figures_do_not_pass_unnoticed(self) -> None:
        files = self.save(with_kernels("copy_unit"), "0.json"), "1.json"
        document = with_kernels("copy_unit")
        recorded(document, "copy_unit").update(counters=[], profiles=[])
        self.save(document, files[1])
        self.says(self.report("merge", *files, "--fail-below", "60").stdout, "only 1 of its 2 ranks have figures")

    def test_merged_files_merge_again(self) -> None:
        files = [self.predict(step, f"{step}.json") for step in (1, 4, 2)]
        self.report("merge", *files[:2], "-o", "part.json")
        self.assertEqual(self.report("merge", "part.json", files[2]).stdout, self.report("merge", *files).stdout)

    def test_times_are_weighted_by_launches_and_devices_kept(self) -> None:
        files = []
        for rank, (launches, seconds) in enumerate([(1, 4e-3), (3, 8e-3)]):
            document = with_kernels("copy_unit", *["conj_loose"] * rank)
            document["recording"]["rank"] = rank
            document["recording"]["devices"][0]["name"] = f"GPU {rank}"
            recorded(document, "copy_unit")["launches"] = launches
            recorded(document, "copy_unit")["counters"][0]["seconds"] = seconds
            files.append(self.save(document, f"{rank}.json"))
        self.report("merge", *files, "-o", "all.json")
        merged = self.load("all.json")
        kernel = result(merged, "copy_unit")
        self.assertEqual((kernel["launches"], kernel["sampled_launches"]), (4, 2))
        self.assertAlmostEqual(kernel["seconds"], 7e-3)
        self.assertEqual(kernel["spread"]["seconds"]["most_rank"], "rank 1")
        self.assertEqual(result(merged, "conj_loose")["spread"]["ranks"], 1)
        device = recorded(merged, "conj_loose")["counters"][0]["launch"]["device"]
        self.assertEqual(merged["recording"]["devices"][device]["name"], "GPU 1")

    def test_times_are_not_credited_to_the_address_engine(self) -> None:
        files = [INPUTS.parents[1] / "recordings" / f"patterns-{engine}.json" for engine in ("addresses", "counters")]
        self.says(self.report("merge", *files, "-o", "all.json").stdout, "measured by counters and addresses")
        self.assertEqual(result(self.load("all.json"), "conj_loose")["engine"], "both")

    def test_each_kernel_keeps_its_own_types(self) -> None:
        files = []
        for name, struct in [("conj_loose", "First"), ("conj_loose_pair", "Second")]:
            document = with_kernels(name)
            size = 8 if struct == "First" else 4
            plain = {"name": "", "alignment": size, "element": None, "fields": [], "definition": None}
            fields = [{"name": "re", "offset": 0, "type": 0}, {"name": "im", "offset": size, "type": 0}]
            document["recording"]["types"] = [
                plain | {"kind": "scalar", "size": size},
                plain | {"kind": "struct", "size": 2 * size, "name": struct, "fields": fields},
                plain | {"kind": "pointer", "size": 8, "element": 1}]
            recorded(document, name)["parameters"] = [2, 2]
            files.append(self.save(document, f"{name}.json"))
        self.report("merge", *files, "-o", "all.json")
        self.assertEqual(result(self.load("all.json"), "conj_loose_pair")["findings"][0]["type"], "Second")

    def test_what_is_kept_does_not_grow_with_the_ranks(self) -> None:
        files = [self.save(with_kernels("conj_loose"), f"{rank:02}.json") for rank in range(40)]
        self.report("merge", *files[:2], "-o", "few.json")
        self.report("merge", *files, "-o", "many.json")
        self.assertEqual(result(self.load("many.json"), "conj_loose")["load"]["sectors"], 40 * 1048576)
        self.assertLess(len(self.read("many.json")), 1.05 * len(self.read("few.json")))

    def test_a_failed_rank_is_named(self) -> None:
        document = with_kernels()
        document["recording"] |= {"rank": 5, "exit_status": 139, "partial": True}
        text = self.report("merge", SCHEMA_1, self.save(document)).stdout
        self.says(text, "PARTIAL")
        self.says(text, "had failures; the first is rank 5")

    def test_refusals(self) -> None:
        measured = self.save(patterns())
        (self.folder / "cut.json").write_text('{"schema": 1, "ker')
        for other, cause in [(self.predict(1, "model.json"), "model.json, which the model predicted"),
                             (f"./{measured}", "named twice"), ("cut.json", "cut.json: it is truncated")]:
            self.says(self.report("merge", measured, other, status=2).stderr, cause)
