"""The PyInstaller recipe. `python3 packaging/bootstrap.py app` runs it where stepmotion is installed from a wheel."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution, files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

sys.path.insert(0, SPECPATH)
from notices import write_notices

GPL_CODE = ["imageio_ffmpeg", "readline"]
UNUSED_MODULES = """
    vtk vtkmodules.all pyvista.demos pyvista.examples pyvista.trame
    PySide6.QtNetwork PySide6.QtDBus PySide6.QtQml PySide6.QtQuick PySide6.QtDesigner
    PySide6.QtUiTools PIL.AvifImagePlugin PIL.ImageTk Cython setuptools tkinter sqlite3 curses requests pygments
    charset_normalizer
""".split()
# They need parts of Qt or of the system that nothing else does. The virtual keyboard is GPL only.
UNUSED_QT_PLUGINS = "eglfs evdev tuiotouch linuxfb vnc vkkhr minimal offscreen gtk3 pdf virtualkeyboard".split()
USD_MODULES = "Ar Gf Kind Pcp Plug Sdf Sdr Tf Trace Ts Usd UsdGeom UsdShade UsdUI UsdUtils Vt Work".split()
# pyvista loads VTK's modules by name as it needs them. These are the ones that the view needs.
PROBE = "import sys, stepmotion.viewer.qt.viewport; print(*(name for name in sys.modules if 'vtkmodules.' in name))"
VTK_MODULES = subprocess.check_output([sys.executable, "-P", "-c", PROBE], text=True).split()
# Workers, lazy exports, USD, Draco and pyvistaqt import these by name, which PyInstaller cannot see.
IMPORTED_BY_NAME = [
    *(
        ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        for path in files("stepmotion")
        if path.suffix == ".py"
    ),
    *(f"pxr.{name}._{name[0].lower()}{name[1:]}" for name in USD_MODULES),
    "DracoPy",
    *collect_submodules("fcl"),
    *["AppKit"] * (sys.platform == "darwin"),
    *VTK_MODULES,
]

analysis = Analysis(
    ["launcher.py"],
    hiddenimports=IMPORTED_BY_NAME,
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    excludes=[*GPL_CODE, *UNUSED_MODULES],
    binaries=collect_dynamic_libs("lib3mf"),
    datas=[
        *collect_data_files("stepmotion.resources"),
        *collect_data_files("pxr", includes=["pluginfo"]),
        *copy_metadata("stepmotion"),
    ],
)
# A graphics driver loads only beside its own system's C++ runtime and X libraries.
analysis.exclude_system_libraries()


def is_used(name):
    path = Path(name)
    is_unused_plugin = "plugins" in path.parts and any(word in path.name for word in UNUSED_QT_PLUGINS)
    is_build_path = path.name == "direct_url.json"
    return not (is_unused_plugin or is_build_path or "translations" in path.parts or "Qt6EglF" in path.name)


contents = [entry for entry in [*analysis.binaries, *analysis.datas] if is_used(entry[0])]
icon = os.path.join(workpath, "icon.png")
QImage(str(distribution("stepmotion").locate_file("stepmotion/resources/icons/stepmotion.svg"))).save(icon)
# A console program, since it is the command line too. The console is hidden after a double click.
for_windows = {"icon": icon, "hide_console": "hide-early"} if sys.platform == "win32" else {}
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="stepmotion", **for_windows)
folder = Path(COLLECT(program, contents, name="stepmotion").name)

if sys.platform == "linux" and shutil.which("strip"):  # VTK's alone: it breaks the libraries that auditwheel patched
    subprocess.check_call(["strip", "--strip-unneeded", *folder.glob("_internal/vtkmodules/*.so")])
write_notices(folder, [source for _, source, _ in [*analysis.pure, *contents]])
