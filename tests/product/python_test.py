"""What the report makes of tests/profiler/programs/python_lines.py, as recorded on an H100."""

from support import ProductTest, packed


def by_comment(run):
    """The findings, by the comment on the script's line that they name as their call."""
    text = {place["line"]: line for place, line in run["recording"]["source_lines"]}
    return {text[found["call"]["source"]["line"]].partition("# ")[2]: found | {"kernel": kernel["label"]}
            for kernel in run["kernels"] for found in kernel["findings"] if found["call"]["source"]}


def advice_of(found):
    return " ".join([found["fix"]["summary"], *found["fix"]["steps"], *found["fix"]["price"]])


class Python(ProductTest):
    def test_channels_last_comes_first_with_its_lines_and_the_kernels_that_it_spares(self):
        run = self.analyse(packed("python-images"))
        [edit] = [edit for edit in run["edits"] if edit["worth"] == "advised"]
        # Converted to channels_last, this net measured 1.6x on an H200.
        self.assertAlmostEqual(1 / (1 - edit["time_share"]), 1.6, delta=0.15)
        self.assertCountEqual([each["kernel"] for each in edit["side_effects"]], ["nchwToNhwcKernel", "nhwcToNchwKernel"])
        text = self.report("show", "analysed.json").stdout
        self.assertRegex(text, r"\n1\. python_lines.py:\d+: strided in aten::")
        for phrase in "`self.normalise(pixels)` at", "`batch + pixels.permute(0, 3, 1, 2)` at", "torch.channels_last":
            self.says(text, phrase)

    def test_lines_that_share_a_kernel_and_a_grid_are_told_apart(self):
        found = by_comment(self.analyse(packed("python-arrays")))
        transposed, sliced = found["transposed"], found["sliced"]
        self.assertEqual((transposed["kernel"], transposed["call"]["grid"]), (sliced["kernel"], sliced["call"]["grid"]))
        self.assertEqual([(each["step_bytes"], each["call"]["expression"], each["call"]["operation"]) for each in (transposed, sliced)],
                         [(16384, "square + square.t()", "aten::add"), (8, "square + wide[..., 0]", "aten::add")])

    def test_advice_is_in_the_frameworks_words_and_a_copy_is_not_told_to_copy(self):
        found = by_comment(self.analyse(packed("python-arrays"))) | by_comment(self.analyse(packed("python-kernels")))
        for comment, operation, words in (("copied", "aten::contiguous", "do without this copy"),
                                          ("turned", "cupy.copy", "do without this copy"),
                                          ("picked", "aten::index", "torch.argsort"),
                                          ("columns", "cupy.multiply", 'order="F"'),
                                          ("jitted", None, "swap the array's axes"),
                                          ("numba launch", None, 'order="F"'),
                                          ("triton launch", None, "tl.arange")):
            with self.subTest(comment):
                self.assertEqual(found[comment]["call"]["operation"], operation)
                self.assertIn(words, advice_of(found[comment]))
                self.assertNotIn("channels_last", advice_of(found[comment]))
        for comment in "copied", "turned":
            self.assertNotRegex(advice_of(found[comment]), r"a copy|contiguous\(")

    def test_a_kernel_of_the_users_keeps_its_own_line_if_it_has_one(self):
        text = self.report("show", self.save(packed("python-kernels"))).stdout
        self.assertRegex(text, r"strided in every_eighth\n.*# triton kernel\n  call .* at python_lines.py:\d+\n")
        self.says(text, "lineinfo=True")
        self.assertNotIn("-lineinfo", text)

    def test_an_installed_program_gets_its_line_outside_the_frameworks(self):
        document = packed("python-images")
        launches = [profile["launch"] for kernel in document["recording"]["kernels"] for profile in kernel["profiles"]]
        for launch in launches:
            *inner, own = launch["python_stack"]
            launch["python_stack"] = [*inner, own | {"file": "/venv/lib/python3.12/site-packages/net/blocks.py"}]

        def first_call():
            run = self.analyse(document)
            label = run["edits"][0]["findings"][0]["kernel"]
            call = next(kernel for kernel in run["kernels"] if kernel["label"] == label)["findings"][0]["call"]
            return [place and place["file"].rsplit("/")[-1] for place in (call["source"], call["through"])]

        self.assertEqual(first_call(), ["blocks.py", None])
        for launch in launches:
            launch["python_stack"].append(launch["python_stack"][-1] | {"file": "/home/train.py"})
        self.assertEqual(first_call(), ["train.py", "blocks.py"])
