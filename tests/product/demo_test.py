"""The demo, as ./dev runs it."""

from support import BUILD, INPUTS, ProductTest


class Demo(ProductTest):
    def test_it_succeeds_and_shows_the_gain(self) -> None:
        shown = self.execute(INPUTS.parents[2] / "examples" / "demo" / "run", BUILD / "bin", status=0).stdout
        self.assertRegex(shown, r"advance +12.5% -> 50% +12.5% -> 50% +[0-9.]+ [um]s -> ")
