"""The HTML report, in headless Chromium."""

import html
import json
import os
import re
from typing import Any

from support import INPUTS, ProductTest, packed, tool, with_many_kernels, with_text

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const names = () => texts('#kernels .name');
const press = (text) => all('button').find((button) => button.textContent.startsWith(text)).click();
const bytes = (figure, kind) => [...figure.querySelectorAll(kind)].reduce((sum, box) => sum + +box.dataset.bytes, 0);
let answer;
try { answer = (() => { %s })(); } catch (error) { answer = String(error); }
document.body.replaceChildren(Object.assign(document.createElement('output'), {textContent: JSON.stringify(answer)}));
</script>"""


class Html(ProductTest):
    def ask(self, script: str, *flags: str) -> Any:
        """Runs `script` in out.html, and returns what it returns."""
        page = self.folder / "probed.html"
        page.write_text(self.read("out.html") + PROBE % script, encoding="utf-8")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = self.execute(tool("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                           "--disable-background-networking", "--disable-component-update", "--disable-sync",
                           f"--user-data-dir={self.folder / 'profile'}", *as_root, *flags, "--dump-dom",
                           page.as_uri()).stdout
        return json.loads(html.unescape(re.findall("<output>(.*)</output>", dom)[-1]))

    def test_a_run(self) -> None:
        self.report("show", INPUTS.parents[1] / "recordings" / "patterns-addresses.json", "-o", "out.html")
        self.assertNotRegex(self.read("out.html"), r"https?:|\b(src|href)=|@import")
        seen = self.ask("""
            const seen = {count: names().length, light: getComputedStyle(document.body).backgroundColor};
            press('store'); seen.worst = names()[0];
            press('store'); seen.last = names().at(-1);
            press('copy_vec3');
            seen.figures = all('figure').map((figure) => [bytes(figure, '.used'), bytes(figure, '.wasted'),
              figure.querySelectorAll('.lane').length, figure.querySelectorAll('.sector').length]);
            seen.colours = new Set(all('figure .wasted, figure .used').map((box) => box.getAttribute('fill'))).size;
            seen.captions = texts('figcaption b');
            seen.source = texts('#source .flagged').join();
            press('Light'); seen.dark = getComputedStyle(document.body).backgroundColor;
            return seen;""")
        self.assertEqual((seen["count"], seen["worst"], seen["last"]), (16, "transpose", "histogram"))
        self.assertEqual(seen["figures"], [[128, 256, 32, 12], [128, 0, 32, 4]])
        self.assertEqual(seen["colours"], 3)
        self.assertEqual(seen["captions"], ["Now (measured)", "After the fix (predicted)"])
        self.assertRegex(seen["source"], r"out\[i\] = in\[i\].*33.3% odd-size in copy_vec3")
        self.assertNotEqual(seen["light"], seen["dark"])

    def test_a_diff_in_the_dark(self) -> None:
        self.report("diff", self.predict(4, "a.json"), self.predict(1, "b.json"), "-o", "out.html")
        seen = self.ask("""return [all('#kernels td:nth-child(2) .fill').map((bar) => bar.style.width),
            texts('#earlier figcaption b')[0], all('#findings').length, document.documentElement.className];""",
                        "--blink-settings=preferredColorScheme=0")
        self.assertEqual(seen, [["25%", "100%"], "Now (predicted)", 0, "dark"])

    def test_names_and_source_stay_text(self) -> None:
        text = "</script><!--<img src=x>&amp;"
        self.report("show", self.save(with_text(text)), "-o", "out.html")
        seen = self.ask("return [all('img').length, texts('#source code'), all('#kernels .name')[0].title];")
        self.assertEqual(seen, [0, [text], text])

    def test_many_kernels_come_a_page_at_a_time(self) -> None:
        document = with_many_kernels(130)
        # Kernels that share no line need an edit each.
        document["recording"]["kernels"] = [json.loads(json.dumps(kernel).replace("patterns.cu", f"{i}.cu"))
                                            for i, kernel in enumerate(document["recording"]["kernels"])]
        self.report("merge", self.save(document), "-o", "out.html")
        seen = self.ask("""
            const counts = [names().length, all('#minor article').length, all('#spread tbody tr').length];
            press('Show more'); counts.push(names().length);
            const box = all('input')[0];
            box.value = 'k129'; box.dispatchEvent(new Event('input'));
            return [counts, names()];""")
        self.assertEqual(seen, [[50, 10, 100, 100], ["k129"]])

    def test_banks_and_padding_before_and_after(self) -> None:
        self.report("show", self.save(packed("beyond-sectors")), "-o", "out.html")
        seen = self.ask("""
            const piles = () => all('figure').map((figure) => figure.querySelectorAll('.word.waits').length);
            const choose = (label) => {
              const box = all('input')[0];
              box.value = label; box.dispatchEvent(new Event('input'));
            };
            choose('staged_structs'); const banks = [piles(), texts('figcaption')];
            choose('Gappy'); return [...banks, texts('figcaption')];""")
        self.assertEqual(seen, [[28, 0],
                                ["Now (measured): the lanes use 4 of the 32 banks and take 8 turns",
                                 "After the fix (predicted): the lanes use 32 of the 32 banks and take 1 turn"],
                                ["Now: 32 bytes, 16 of them padding", "After the fix: 16 bytes, none of them padding"]])
