import numpy as np

from stepmotion.core import open_document
from stepmotion.viewer.display import read_display
from stepmotion.viewer.paint import LeafMarks, mix_paint
from support.models import model


def test_only_what_clashes_is_red_and_its_faint_context_has_no_edges():
    with open_document(model("gearbox")) as document:
        sun, carrier = (document.assembly.mask([document.find(name)]) for name in ("sun", "carrier"))
        leaf_of_row = document.appearance.leaf_of_row

        def paint(mode="solid", **flags):
            return mix_paint(document.appearance, read_display({"mode": mode}), LeafMarks(**flags), np.ones(len(sun)))

        def redness(colors, leaves):
            red, green, *_ = colors[leaves[leaf_of_row]][0]
            return red - green

        clash = paint(alarmed=sun, ghosted=~sun)
        assert redness(clash.colors, carrier) < 0.1 < 0.5 < redness(paint().colors, carrier)
        assert redness(clash.colors, sun) > 0.5
        assert (clash.inks[:, 3] > 0).tolist() == sun[leaf_of_row].tolist()
        assert paint("wireframe", ghosted=~sun).inks[:, 3].all()
