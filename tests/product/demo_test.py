"""The demo, as ./dev runs it."""

from support import BUILD, INPUTS, ProductTest


class Demo(ProductTest):
    def test_it_succeeds_and_shows_the_gain(self) -> None:
        shown = self.execute(INPUTS.parents[2] / "examples" / "demo" / "run", BUILD / "bin", status=0).stdout
        self.assertRegex(shown, r"advance +12.5% -> 50% +12.5% -> 50% +[0-9.]+ [um]s -> ")

    def test_it_ends_with_a_patch(self) -> None:
        if not (BUILD / "bin" / "aligned-check").exists():
            self.skipTest("aligned-check was not built")
        shown = self.execute(INPUTS.parents[2] / "examples" / "demo" / "fix", BUILD / "bin", status=0).stdout
        self.assertRegex(shown, r"Particle +12.5% -> 50% \(50%\) .* kept")
        if "The program was not run" not in shown:
            self.assertRegex(shown, r"Complex +50% -> 100% \(100%\) .* no faster")
        self.assertIn("\n+struct alignas(16) Particle {", shown)
