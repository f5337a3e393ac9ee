"""The HTML report, in headless Chromium. ALIGNED_SCREENSHOTS names a folder for a picture of each view."""

import json
import os
import re
from pathlib import Path

from browser import Browser
from support import INPUTS, ProductTest, packed, recorded, with_many_kernels, with_text

RECORDINGS = INPUTS.parents[1] / "recordings"
FOCUSED = "document.activeElement.textContent"

# Whatever reaches beyond the window or its card, or has more content than room.
CUT_OFF = """all('body *').filter((node) => {
  const box = node.getBoundingClientRect();
  const frame = (node.parentElement.closest('figure svg, .card') ?? document.documentElement).getBoundingClientRect();
  const isSqueezed = node.matches('td, .gauge') && node.scrollWidth > node.clientWidth + 1;
  return !node.closest('.definitions') && box.width > 0 && (isSqueezed || box.left < frame.left - 1 || box.right > frame.right + 1);
}).map((node) => node.outerHTML.slice(0, 80))"""

PAINTS_IN = """[...new Set(all('%s').map((box) => `${getComputedStyle(box).fill} ${getComputedStyle(box).opacity}`))].sort()"""


class Html(ProductTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, fragment="", **screen):
        self.browser.open((self.folder / "out.html").as_uri() + fragment, **screen)
        return self.browser

    def show(self, *words):
        """Writes out.html, and returns the terminal's report."""
        finished = self.report(*words, "--top", "all", "-o", "out.html")
        return finished.stdout + finished.stderr

    def patterns(self):
        return self.show("show", RECORDINGS / "patterns-addresses.json")

    def open_edit_in(self, kernel, **screen):
        page = self.open(f"#kernel={kernel}", **screen)
        page.follow(".edits a")
        return page

    def test_it_opens_on_a_summary_the_terminals_edits_and_the_table(self):
        terminal = self.show("show", self.save(packed("beyond-sectors")))
        self.assertNotRegex(self.read("out.html"), r"https?:|\b(src|href)=|@import")
        page = self.open(width=1920, height=1080)
        self.assertRegex(page.texts("#summary p")[0], r"^\d+ edits are advised. The first saves about \d+% of the kernel time.$")
        self.assertEqual(page.texts("#edits a"), re.findall(r"^\d+\. .*", terminal, re.MULTILINE)[:5])
        for title in page.texts("#minor a"):
            self.says(terminal, title)
        self.assertLess(page.evaluate("all('#kernels tbody tr')[2].getBoundingClientRect().bottom"), 1080)

    def test_an_edit_and_a_kernel_have_an_address_that_the_keyboard_opens_and_back_leaves(self):
        self.patterns()
        page = self.open()
        for _ in range(10):
            page.press("Tab")
            if page.evaluate(FOCUSED).startswith("2. "):
                break
        title = page.evaluate(FOCUSED)
        page.navigating(lambda: page.press("Enter"))
        self.assertEqual(page.evaluate(f"[location.hash, {FOCUSED}]"), ["#edit=2", title])
        page.reload()
        self.assertEqual(page.texts(".opened"), [title])
        page.back()
        self.assertEqual(page.evaluate(f"[location.hash, {FOCUSED}]"), ["", title])

        page.click("th button", "store")
        page.follow("#kernels a", "histogram")
        self.assertEqual(page.evaluate(f"[location.hash, {FOCUSED}]"), ["#kernel=histogram", "histogram"])
        page.back()
        self.assertEqual(page.evaluate(f"[location.hash, {FOCUSED}, scrollY > 0]"), ["#sort=store", "histogram", True])
        self.assertEqual(self.open("#kernel=other").texts("#nothing"), ["This report has no kernel \u201cother\u201d."])

    def test_sorting_and_filtering(self):
        self.patterns()
        page = self.open()
        page.click("th button", "store")
        self.assertEqual(page.texts("#kernels a")[0], "transpose")
        page.click("th button", "store")
        self.assertEqual(page.texts("#kernels a")[-1], "histogram")
        page.type("input", "odd-size")
        page.reload()
        self.assertEqual(page.texts("#kernels a"), ["copy_vec3"])
        page.type("input", "no such")
        self.assertEqual(page.texts("#nothing, #kernels, #edits"), ["No kernel or edit matches \u201cno such\u201d."])

    def test_a_picture_has_its_figures_and_a_key_for_each_colour(self):
        self.patterns()
        page = self.open_edit_in("copy_vec3")
        self.assertEqual(page.evaluate("""all('figure').map((figure) => [
            ...['.used', '.wasted'].map((kind) => all(kind, figure).reduce((sum, box) => sum + +box.dataset.bytes, 0)),
            all('.lane', figure).length, all('.sector', figure).length])"""), [[128, 256, 32, 12], [128, 0, 32, 4]])
        self.assertEqual(page.texts("figcaption b"), ["A typical request now (measured)", "After the fix (predicted)"])
        self.assertIn("12 sectors (the mean is 12)", page.texts("figcaption")[0])
        self.assertEqual(page.texts(".changes b"), ["Mean load efficiency", "Mean store efficiency"])
        for kernel in "copy_vec3", "transpose", "one_field":
            page = self.open_edit_in(kernel)
            self.assertEqual(page.evaluate(PAINTS_IN % ".swatch .used, .swatch .wasted"),
                             page.evaluate(PAINTS_IN % "figure .used, figure .wasted"))

    def test_the_drawn_request_is_a_typical_one(self):
        """As in a binary search, the lanes start at one address, and part later."""
        document = json.loads((RECORDINGS / "patterns-addresses.json").read_text())
        document["recording"]["kernels"] = [recorded(document, "gather")]
        instructions = recorded(document, "gather")["profiles"][0]["instructions"]
        scattered = max(instructions, key=lambda each: each["traffic"]["sectors"])
        first = scattered["requests"][0]
        first["steps"] = [0] * len(first["steps"])
        self.show("show", self.save(document))
        drawn, mean = re.search(r"in (\d+) sectors? \(the mean is ([\d.]+)\)", self.open("#edit=1").texts("figcaption")[0]).groups()
        self.assertAlmostEqual(float(drawn), float(mean), delta=1)
        for request in scattered["requests"]:
            request["steps"] = [step % 64 if lane % 8 == 0 else 0 for lane, step in enumerate(request["steps"])]
        self.show("show", self.save(document))
        self.assertEqual(self.open("#edit=1").texts("figure"), [])
        self.assertIn("None of the recorded requests is close to that", self.browser.texts(".untypical")[0])

    def test_banks_and_padding_before_and_after(self):
        self.show("show", self.save(packed("beyond-sectors")))
        page = self.open_edit_in("staged_structs")
        self.assertEqual(page.evaluate("all('figure').map((figure) => all('.word.waits', figure).length)"), [28, 0])
        self.assertEqual(page.texts("figcaption"),
                         ["The worst request now (measured): the lanes use 4 of the 32 banks and take 8 wavefronts",
                          "After the fix (predicted): the lanes use 32 of the 32 banks and take 1 wavefront"])
        self.assertEqual(self.open_edit_in("padded").texts("figcaption"),
                         ["Now: 32 bytes, 16 of them padding", "After the fix: 16 bytes, none of them padding"])

    def test_each_place_of_a_sketch_is_copied_on_its_own(self):
        self.patterns()
        page = self.open_edit_in("copy_vec3")
        self.assertEqual(page.texts(".part .faint"), ["At the top of the file", "The kernel", "The launch"])
        page.click(".part:nth-of-type(2) .copy")
        self.assertEqual(page.texts(".copy"), ["Copy", "Copied", "Copy"])
        self.assertRegex(page.clipboard(), r"\A__global__ void example\(.*\{\n(  .*\n)+\}\n?\Z")

    def test_the_source_has_lines_of_context(self):
        document = with_text("out[i] = in[2 * i];")
        [(place, text)] = document["recording"]["source_lines"]
        document["recording"]["source_lines"] += [[place | {"line": line}, f"// {line}"] for line in (1, 2, 4, 6, 7)]
        self.show("show", self.save(document))
        page = self.open()
        page.follow("nav a", "Source")
        self.assertEqual(page.texts("#source code"), ["// 1", "// 2", text, "// 4", "// 6"])
        self.assertRegex(page.texts(".flagged .remarks")[0], "Edit 1: strided in .*; mean efficiency 50%")

    def test_a_python_kernel_lists_its_lines_and_its_sketch_has_two_places(self):
        self.show("show", self.save(packed("python-images")))
        page = self.open("#edit=1")
        self.assertEqual(page.texts(".part .faint"), ["Where the model is built", "Where the input is loaded"])
        self.assertEqual([line.split("# ")[-1] for line in page.texts(".flagged code")], ["normalised", "added"])
        page.follow(".related a")
        self.assertRegex(" ".join(page.texts("#callers li")), r"py:25, batch \+ .*aten::add: about 71% .*py:23, .*aten::conv2d: about 29%")

    def test_a_diff_opens_on_its_speed_ups_and_marks_a_regression(self):
        before, after = packed("beyond-sectors"), packed("beyond-sectors")
        for name, factor in ("pick_axis", 0.25), ("tree", 2):
            for group in recorded(after, name)["groups"]:
                group["seconds"] *= factor
        self.show("diff", self.save(before, "before.json"), self.save(after))
        page = self.open()
        self.assertRegex(page.texts("#summary p")[0], "^Total kernel time: 3.2 ms \u2192 2.8 ms, a speed-up of 1.15x.$")
        self.assertEqual(page.texts("#summary p")[1:], ["Slower than before: tree."])
        self.assertEqual((page.texts("h2")[0], page.texts("th")[1]), ("Kernels (22)", "speed-up"))
        self.assertEqual(page.texts(".regression a, .regression .badge, .regression td:nth-child(2)"), ["tree", "slower", "0.50x"])

    def test_a_diff_in_the_dark(self):
        self.show("diff", self.predict(4, "a.json"), self.predict(1, "b.json"))
        page = self.open(scheme="dark")
        self.assertEqual(page.evaluate("all('#kernels td:nth-child(2) .fill').map((bar) => bar.style.width)"), ["25%", "100%"])
        page.follow("#earlier a")
        self.assertEqual(page.texts("figcaption b")[0], "A typical request now (predicted)")
        dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.click("#theme")
        self.assertEqual([dark, page.evaluate("getComputedStyle(document.body).backgroundColor")],
                         ["rgb(18, 22, 27)", "rgb(246, 247, 249)"])

    def test_nothing_is_cut_off_on_a_wide_screen_or_a_phone(self):
        document = packed("beyond-sectors")
        recorded(document, "tree")["symbol"] = "a_kernel_whose_name_goes_on" * 6
        saved = self.save(document)
        for name, command, views in (("run", ["show", saved], ["", "edit=3", "edit=4", "edit=5", "kernel=padded", "source"]),
                                     ("diff", ["diff", saved, saved], [""])):
            self.show(*command)
            for width, height in (1920, 1080), (1120, 800), (390, 844):
                page = self.open(width=width, height=height)
                for view in views:
                    if view:
                        page.navigating(lambda view=view: page.evaluate(f"location.hash = '{view}'"))
                    with self.subTest(name=name, width=width, view=view):
                        self.assertEqual(page.evaluate(CUT_OFF), [])
                        self.assertEqual(page.evaluate("innerWidth"), width)
                        # A picture that was scaled down would have text too small to read.
                        self.assertGreater(min(page.evaluate("all('figure svg').map((each) => each.getScreenCTM().a)") + [1]), 0.95)
                    if folder := os.environ.get("ALIGNED_SCREENSHOTS"):
                        (Path(folder) / f"{name}-{width}-{view}.png").write_bytes(page.screenshot())

    def test_names_and_source_stay_text(self):
        text = "</script><!--<img src=x>&amp;#a=b %"
        self.show("show", self.save(with_text(text)))
        page = self.open()
        page.follow("#kernels a")
        page.reload()
        self.assertEqual(page.texts("img, .opened, #source code"), [text, text])

    def test_many_kernels_come_a_page_at_a_time(self):
        document = with_many_kernels(130)
        # Kernels that share no line need an edit each.
        document["recording"]["kernels"] = [json.loads(json.dumps(kernel).replace("patterns.cu", f"{i}.cu"))
                                            for i, kernel in enumerate(document["recording"]["kernels"])]
        self.show("merge", self.save(document))
        page = self.open()
        self.assertEqual([len(page.texts(each)) for each in ("#kernels a", "#minor li", "#spread tbody tr")], [50, 5, 100])
        page.click("#kernels .more")
        page.navigating(lambda: page.press("Enter"))
        page.back()
        self.assertEqual(page.texts("#kernels a")[50::49], [page.evaluate(FOCUSED), page.texts("#kernels a")[-1]])
        page.type("input", "k129")
        self.assertEqual(page.texts("#kernels a"), ["k129"])
