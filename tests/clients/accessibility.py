"""Runs axe-core's accessibility rules on a page."""

import functools
import subprocess

from tests.support import ROOT, tool

LOOKS = [({"width": 1280, "height": 800}, "light"), ({"width": 390, "height": 720}, "dark")]
"""Layout follows the size and colours follow the theme, so two looks cover both sizes and both themes."""
_RUN = """async () => {
  const ending = document.getAnimations().filter(({ effect }) => effect.getComputedTiming().endTime < 5000);
  await Promise.allSettled(ending.map(({ finished }) => finished));
  const rules = { "target-size": { enabled: true } };
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"], rules });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary.replace(/\\s+/g, " ")}`));
}"""


@functools.cache
def _axe_source():
    tool("npm")
    subprocess.run([ROOT / "scripts" / "install-page-tools"], check=True)
    return (ROOT / ".tools/page/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def violations(page):
    """Returns a line for each broken rule, in each of LOOKS, and one if the page is wider than the screen."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe_source())
    found, size = [], page.viewport_size
    for viewport, theme in LOOKS:
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=theme)
        lines = page.evaluate(_RUN)
        if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
            lines.append("The page scrolls sideways.")
        found += [f"{viewport['width']} px, {theme}: {line}" for line in lines]
    page.set_viewport_size(size)
    page.emulate_media(color_scheme="light")
    return found
