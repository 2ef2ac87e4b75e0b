import json
import re
import shutil
from pathlib import Path

from stepmotion.core import loads
from stepmotion.sidecar.mech.materials import MATERIALS
from support.models import model, sidecar_of

PAGE = (Path(__file__).parents[3] / "docs/loads.md").read_text(encoding="utf-8")


def test_the_manual_lists_every_material_with_its_density():
    listed = {name: float(density) for name, density in re.findall(r"\| `([a-z-]+)` \| (\d+) (?=\|)", PAGE)}
    assert listed == {name: stock.density for name, stock in MATERIALS.items()}


def test_the_manual_s_file_fits_the_example_arm(tmp_path):
    for file in (model("arm"), sidecar_of(model("arm"))):
        shutil.copy(file, tmp_path)
    content = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
    (tmp_path / "arm.step.mech.json").write_text(json.dumps(content))
    report = loads(tmp_path / "arm.step")
    assert (report["warnings"], "typed masses" in report["massSources"]) == ([], True)
