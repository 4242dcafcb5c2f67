"""The report in Firefox, which Playwright cannot drive: a script added to the page uses it."""

import json
import shutil
import subprocess

import pytest

import fastroc

PREFERENCES = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,  # or Firefox itself calls home
    "network.connectivity-service.enabled": False,
    "network.captive-portal-service.enabled": False,
}
LISTENER = "<script>errors = []; onerror = (message) => errors.push(message);</script>"
READER = """<script>
const find = (selector) => document.querySelector(selector);
const middle = (selector) => {
  const box = find(selector).getBoundingClientRect();
  return box.x + box.width / 2;
};
{
  find("#models button:nth-child(2)").click();
  find("#cut").value = "0.3";
  find("#cut").dispatchEvent(new Event("change", { bubbles: true }));
  dump("found " + JSON.stringify({
    errors,
    address: location.hash,
    answer: find("#answer").textContent,
    cells: ["tp", "fp", "tn", "fn"].map((cell) => Number(find(`#${cell}`).textContent)),
    offset: middle("#scores .line") - middle("#scores .x-tick:nth-child(4)"),
  }) + "\\n");
}
</script>"""


def test_the_page_works_in_firefox(unavailable, cancer_csv, tmp_path):
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        unavailable("there is no firefox on PATH")
    path, rows = tmp_path / "report.html", {"data": cancer_csv, "pos_label": "malignant"}
    fastroc.report("diagnosis", ["logistic", "neighbours"], path, **rows)
    page = path.read_text("utf-8").replace("<body>", "<body>" + LISTENER)
    path.write_text(page.replace("</body>", READER + "</body>"), "utf-8")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(on)});\n' for name, on in PREFERENCES.items())
    )
    # Taking a picture makes it wait for the page, and then quit.
    flags = ["--no-remote", "--profile", profile, "--screenshot", tmp_path / "page.png"]
    command = [firefox, *flags, path.as_uri()]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    found = json.loads(printed.partition("found ")[2].splitlines()[0])
    table = fastroc.confusion("diagnosis", "neighbours", 0.3, **rows)
    assert found["errors"] == []
    assert found["cells"] == [table.tp, table.fp, table.tn, table.fn]
    assert found["address"] == "#model=neighbours&cut=0.3"
    assert found["answer"].startswith("“logistic” is better than “neighbours”")
    assert found["offset"] == pytest.approx(0, abs=1.5)
