"""This table has all that the window can be told to do. Menus, toolbar, keys and the shortcut sheet all read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence

from ...core.model.upright import UP_AXES
from ...core.session.animating.recording import Effect
from ...sidecar.mech.fields import UpAxis
from ...viewer.display import MODES, ColorMode, Mode, mode_title
from .. import needs, settings
from ..needs import Need
from ..workspace import Workspace


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    text: str
    run: Callable[[Workspace], object]
    key: str = ""
    icon: str = ""
    need: Need = needs.nothing  # which also says why it is greyed out
    checked: Callable[[Workspace], object] | None = None
    tool_need: Callable[[Workspace], str] = lambda _: ""  # the same, for what a tool keeps outside the session

    def why_greyed_out(self, workspace: Workspace) -> str:
        return self.need(workspace.session) or self.tool_need(workspace)


@dataclass(frozen=True, slots=True)
class Menu:
    """A menu holds action ids, menus, "-" for a line, and "@name" for a list that is made as it opens."""

    title: str
    items: tuple["str | Menu", ...]
    icon: str = ""


def plain_title(text: str) -> str:
    """Return an action's or a menu's text as it reads outside a menu."""
    return text.replace("&", "").removesuffix("…")


def _passes_change_points(workspace: Workspace) -> bool:
    return bool(workspace.session.document and workspace.session.document.graph.passes_change_points)


def _look(view: str, key: str) -> Action:
    title = "Isometric" if view == "iso" else view.capitalize()
    return Action(f"look.{view}", title, lambda w: w.pane.view.look(view), key, need=needs.view)


def _style(mode: Mode) -> Action:
    title = mode_title(mode)
    return Action(
        f"style.{mode}", title, lambda w: w.pane.set_mode(mode), checked=lambda w: w.pane.display.mode == mode
    )


def _coloring(mode: ColorMode, text: str, need: Need) -> Action:
    def is_chosen(w: Workspace) -> bool:
        return w.pane.display.surfaces.color_mode == mode

    def run(w: Workspace) -> None:
        w.pane.set_color_mode("original" if is_chosen(w) else mode)

    return Action(f"color.{mode}", text, run, need=need, checked=is_chosen)


def _up(axis: UpAxis) -> Action:
    title = f"{axis.upper().replace('-', '−')} Up" if axis.startswith("-") else f"&{axis.upper()} Up"
    return Action(
        f"up.{axis}", title, lambda w: w.set_up(axis), need=needs.model, checked=lambda w: w.session.up == axis
    )


def _theme(name: str) -> Action:
    return Action(
        f"theme.{name}", name.capitalize(), lambda w: w.set_theme(name), checked=lambda _: settings.THEME.get() == name
    )


def _dock(name: str, need: Need) -> Action:
    def is_open(w: Workspace) -> bool:
        return not w.docks[name].isHidden()

    return Action(
        f"dock.{name}", f"{name.capitalize()} Panel", lambda w: w.docks.toggle(name), need=need, checked=is_open
    )


def _tool(name: str, text: str, key: str, icon: str, need: Need = needs.model) -> Action:
    return Action(
        f"tool.{name}", text, lambda w: w.tools[name].toggle(), key, icon, need, lambda w: w.tools[name].is_open
    )


def _effect(effect: Effect, text: str) -> Action:
    def run(w: Workspace) -> None:
        w.session.animating.adding(lambda recorder: recorder.affect(w.session.marking.selection, effect))

    return Action(f"key.{effect.replace(' ', '_')}", text, run, need=needs.parts_to_fade)


def _measurements(workspace: Workspace) -> str:
    return "" if workspace.measure_tool.measurements.all else "Nothing has been measured yet."


_VIEW_KEYS = {"iso": "0", "front": "1", "top": "2", "right": "3", "back": "4", "bottom": "5", "left": "6"}

# fmt: off
ACTIONS = (
    Action("file.open", "&Open…", lambda w: w.choose_files(), "Ctrl+O", "folder-open-outline"),
    Action("file.reload", "&Reload", lambda w: w.session.reload(), "F5", "reload", needs.view),
    Action("file.watch", "Reload on &Change", lambda w: w.toggle_watching(), checked=lambda _: settings.RELOAD_ON_CHANGE.get()),  # noqa: E501
    Action("file.encoding", "Encoding of &Names…", lambda w: w.show_encodings(), need=needs.step_text),
    Action("file.save", "&Save Joints", lambda w: w.saving.save(), "Ctrl+S", "content-save-outline", needs.mech),
    Action("file.save_copy", "Save a Co&py…", lambda w: w.saving.save_copy(), "Ctrl+Shift+S", need=needs.rigging),
    Action("file.revert", "Re&vert Joints", lambda w: w.saving.revert(), need=needs.unsaved),
    Action("file.close", "Close &Window", lambda w: w.close(), "Ctrl+W"),
    Action("file.quit", "&Quit", lambda w: w.quit(), "Ctrl+Q"),
    Action("export.snapshot", "&Snapshot…", lambda w: w.export("snapshot"), "F12", "camera-outline", needs.model),
    Action("export.video", "&Video…", lambda w: w.export("video"), "", "movie-open-outline", needs.clips),
    Action("export.glb", "&GLB…", lambda w: w.export("glb"), "Ctrl+E", "cube-send", needs.solids),
    Action("export.mesh", "&Mesh (STL, 3MF)…", lambda w: w.export("mesh"), "", "printer-3d", needs.solids),
    Action("export.html", "&Web Page…", lambda w: w.export("html"), "", "web", needs.solids),
    Action("export.urdf", "&ROS Package (URDF)…", lambda w: w.export("urdf"), "", "robot-industrial", needs.solids),
    Action("export.mjcf", "Mu&JoCo Model…", lambda w: w.export("mjcf"), "", "atom", needs.solids),
    Action("export.step", "&Annotated STEP…", lambda w: w.export("step"), "", "file-cog-outline", needs.solids),

    Action("edit.undo", "&Undo", lambda w: w.session.history.undo(), "Ctrl+Z", "undo", needs.undo),
    Action("edit.redo", "&Redo", lambda w: w.session.history.redo(), "Ctrl+Shift+Z", "redo", needs.redo),
    Action("edit.copy_reference", "&Copy Reference", lambda w: w.copy_reference(), "Ctrl+Shift+C", "content-copy", needs.selection),  # noqa: E501
    Action("edit.look", "Colour and &Material", lambda w: w.choose_look(), "", "palette-outline", lambda s: needs.selection(s) or needs.rigging(s)),  # noqa: E501
    Action("edit.deselect", "Close Tool or &Deselect", lambda w: w.escape(), "Esc", need=needs.view),
    Action("edit.preferences", "&Preferences…", lambda w: w.show_preferences(), "Ctrl+,", "cog-outline"),
    Action("edit.find", "&Find Part", lambda w: w.find_part(), "Ctrl+F", "magnify", needs.view),

    Action("view.fit", "&Fit", lambda w: w.pane.view.fit(), "F", "fit-to-screen-outline", needs.view),
    Action("view.fit_selection", "Fit &Selection", lambda w: w.pane.fit_selection(), "Shift+F", need=needs.selection),
    *(_look(view, key) for view, key in _VIEW_KEYS.items()),
    *map(_up, UP_AXES),
    *map(_style, MODES),
    _coloring("by-part", "Colour by P&art", needs.view),
    _coloring("by-link", "Colour by &Link", needs.joints),
    Action("view.perspective", "&Perspective", lambda w: w.pane.toggle_projection(), "P", checked=lambda w: w.pane.display.focal_length_mm),  # noqa: E501
    Action("view.edges", "&Edges", lambda w: w.pane.toggle_group("edges"), "E", checked=lambda w: w.pane.display.edges.enabled),  # noqa: E501
    Action("view.grid", "&Grid", lambda w: w.pane.toggle_group("grid"), "G", checked=lambda w: w.pane.display.grid.enabled),  # noqa: E501
    Action("view.hide", "&Hide", lambda w: w.session.marking.hide_selection(), "H", "eye-off-outline", needs.selection),
    Action("view.isolate", "&Isolate", lambda w: w.session.marking.isolate_selection(), "I", "select", needs.selection),
    Action("view.ghost", "G&host", lambda w: w.session.marking.ghost_selection(), "T", "ghost-outline", needs.selection),  # noqa: E501
    Action("view.show_all", "Show &All", lambda w: w.session.marking.show_all(), "Shift+H", "eye-outline", needs.view),
    *map(_theme, ("system", "light", "dark")),
    _dock("model", needs.view),
    _dock("properties", needs.view),
    _dock("pose", needs.joints),
    _dock("mechanism", needs.joints),
    _dock("checks", needs.model),
    _dock("parts", needs.model),
    _dock("issues", needs.nothing),
    Action("view.reset_layout", "Reset &Layout", lambda w: w.docks.reset()),
    Action("view.full_screen", "F&ull Screen", lambda w: w.toggle_full_screen(), "F11"),

    Action("pose.reset", "&Reset Pose", lambda w: w.session.reset_pose(), "R", "restore", needs.joints),
    Action("pose.straight_on", "Pass C&hange Points", lambda w: w.session.pass_change_points(not _passes_change_points(w)), "", "", needs.joints_to_rig, _passes_change_points),  # noqa: E501
    Action("pose.sweep", "S&weep…", lambda w: w.show_sweep(), "", "chart-bell-curve", needs.joints),
    Action("view.traces", "&Traces", lambda w: w.traces.toggle(), checked=lambda _: settings.TRACES.get()),
    Action("clip.play", "&Play or Pause", lambda w: w.session.playback.toggle(), "Space", "play", needs.clip),
    Action("clip.back", "One Frame &Back", lambda w: w.session.playback.step(-1), ",", need=needs.playhead),
    Action("clip.on", "One Frame &On", lambda w: w.session.playback.step(1), ".", need=needs.playhead),
    Action("clip.start", "Go to the &Start", lambda w: w.session.playback.go_to_start(), "Home", need=needs.playhead),
    Action("clip.end", "Go to the &End", lambda w: w.session.playback.go_to_end(), "End", need=needs.playhead),
    Action("clip.loop", "&Loop", lambda w: w.session.animating.set_loop(not w.session.playback.loop), "L", "", needs.clip, lambda w: w.session.playback.loop),  # noqa: E501

    Action("animate.new", "&New Animation", lambda w: w.session.animating.new(), "Ctrl+N", "movie-open-plus-outline", needs.animating),  # noqa: E501
    Action("animate.presets", "New from the &Presets", lambda w: w.session.animating.chain_presets(), "", "bookmark-multiple-outline", needs.presets),  # noqa: E501
    Action("animate.turntable", "New &Turntable", lambda w: w.director.new_turntable(), "", "rotate-360", needs.animating),  # noqa: E501
    Action("animate.explosion", "New E&xplode and Return", lambda w: w.director.new_explosion(), "", "arrow-expand-all", needs.animating),  # noqa: E501
    Action("animate.edit", "&Edit Animation", lambda w: w.session.animating.edit_chosen(), "A", "", needs.timeline, lambda w: w.session.animating.entry),  # noqa: E501
    Action("key.pose", "&Record Pose", lambda w: w.session.animating.adding(lambda r: r.record()), "K", "rhombus", needs.joints_to_animate),  # noqa: E501
    Action("key.camera", "Key the &Camera", lambda w: w.session.animating.adding(lambda r: r.key_camera()), "Shift+K", "video-outline", needs.animating),  # noqa: E501
    Action("key.turntable", "Camera &Once Round", lambda w: w.director.add_turntable(), "", "rotate-360", needs.animating),  # noqa: E501
    Action("key.explode", "E&xplode", lambda w: w.director.explode(), "", "arrow-expand-all", needs.animating),
    Action("key.assemble", "&Assemble", lambda w: w.session.animating.adding(lambda r: r.explode(0)), "", "arrow-collapse-all", needs.animating),  # noqa: E501
    *map(_effect, ("fade out", "fade in", "hide", "show"), ("&Fade Out the Selection", "Fade &In the Selection", "&Hide the Selection", "&Show the Selection")),  # noqa: E501
    Action("animate.follow", "&Follow the Camera's Keys", lambda w: w.session.animating.follow_camera(not w.session.animating.follows_camera), need=needs.model, checked=lambda w: w.session.animating.follows_camera),  # noqa: E501
    Action("key.previous", "Pre&vious Key", lambda w: w.session.animating.go_to_key(-1), "[", need=needs.keys),
    Action("key.next", "Next &Key", lambda w: w.session.animating.go_to_key(1), "]", need=needs.keys),
    Action("animate.return", "Return to the &Start", lambda w: w.session.animating.return_to_start(), "", "keyboard-return", needs.keys),  # noqa: E501
    Action("animate.reverse", "Re&verse", lambda w: w.session.animating.reverse(), "", "swap-horizontal", needs.keys),
    Action("animate.stretch", "Stretch to a &Length", lambda w: w.playbar.ask_for_length(), "", "arrow-expand-horizontal", needs.keys),  # noqa: E501
    Action("animate.delete", "&Delete Animation", lambda w: w.session.animating.delete(), "", "trash-can-outline", needs.open_timeline),  # noqa: E501

    _tool("find", "Fin&d Joints", "Ctrl+Shift+J", "auto-fix", needs.rigging),
    _tool("joint", "Add &Joint", "J", "robot-industrial-outline", needs.rigging),
    _tool("slot", "Add Slot or &Track", "", "vector-curve", needs.rigging),
    _tool("fasten", "&Fasten Parts", "Shift+J", "screw-machine-flat-top", needs.rigging),
    _tool("gears", "Mesh &Gears", "Shift+G", "cogs", needs.joints_to_rig),
    _tool("point", "Add &Point", "", "vector-point", needs.rigging),
    Action("rig.coupling", "Add &Coupling…", lambda w: w.rigging.add_coupling(), "", "swap-horizontal", needs.two_joints),  # noqa: E501
    Action("rig.preset", "Save Pose as Pre&set…", lambda w: w.rigging.add_preset(), "", "bookmark-plus-outline", needs.joints_to_rig),  # noqa: E501
    Action("rig.list", "&Edit or Delete…", lambda w: w.rigging.show_list(), "Ctrl+J", "playlist-edit", needs.rigging),

    Action("loads.parts", "&Parts List", lambda w: w.loads.show_parts(), "", "format-list-numbered", needs.model),
    Action("loads.center", "&Centre of Gravity", lambda w: w.loads.marks.toggle_center(), "", "", needs.model, lambda w: w.loads.marks.shows_center),  # noqa: E501
    _tool("load", "&Add Payload or Force", "", "weight", needs.rigging),
    Action("loads.on_joint", "Add &Spring, Damper or Friction…", lambda w: w.loads.add_on_joint(), need=needs.joints_to_rig),  # noqa: E501
    Action("loads.marks", "Show Payloads and &Forces", lambda w: w.loads.marks.toggle_loads(), "", "", needs.model, lambda w: w.loads.marks.shows_loads),  # noqa: E501
    Action("loads.holding", "&Holding Torques", lambda w: w.loads.toggle_holding(), "", "", needs.joints, lambda w: w.session.weighing.holding.is_on),  # noqa: E501
    Action("loads.motors", "Size the &Motors", lambda w: w.loads.plot("Motors"), "Ctrl+L", "engine-outline", needs.joints),  # noqa: E501
    Action("loads.joints", "Plot &Joint Forces", lambda w: w.loads.plot("Joints"), need=needs.joints),

    _tool("move", "&Move Parts", "D", "hand-back-right-outline", needs.joints),
    Action("view.handles", "All Joint &Handles", lambda w: w.move_tool.all_joints.toggle(), "Shift+D", "", needs.joints, lambda w: w.move_tool.handles.shows_all),  # noqa: E501
    _tool("wiggle", "W&iggle", "W", "vibrate", needs.joints),
    _tool("measure", "&Measure", "M", "ruler"),
    Action("measure.copy", "Co&py Measurements", lambda w: w.measure_tool.copy(), need=needs.model, tool_need=_measurements),  # noqa: E501
    Action("measure.clear", "Cle&ar Measurements", lambda w: w.measure_tool.measurements.clear(), "Shift+M", need=needs.model, tool_need=_measurements),  # noqa: E501
    _tool("section", "&Section", "C", "box-cutter"),
    _tool("explode", "E&xplode", "X", "arrow-expand-all"),
    Action("check.interference", "Check &Interference", lambda w: w.show_checks().check_interference(), "Ctrl+I", "vector-intersection", needs.model),  # noqa: E501
    Action("check.live", "&Light Up Clashes", lambda w: w.session.checks.live.toggle_lights(), "", "", needs.model, lambda w: w.session.checks.live.lights),  # noqa: E501
    Action("check.stop", "Stop at C&ontact", lambda w: w.session.checks.live.toggle_stops(), "", "", needs.joints, lambda w: w.session.checks.live.stops),  # noqa: E501
    Action("check.limits", "Find Li&mits", lambda w: w.show_checks().find_limits(), "", "arrow-expand-horizontal", needs.joints),  # noqa: E501
    Action("check.swept", "Swept &Volume", lambda w: w.show_checks().sweep_selection(), "", "blur-linear", needs.model),
    Action("check.connections", "Check &Connections", lambda w: w.show_checks().check_connections(), "Ctrl+K", "link-variant", needs.motion),  # noqa: E501
    Action("check.contract", "Check a Contrac&t…", lambda w: w.show_checks().choose_contract(), "", "file-check-outline", needs.motion),  # noqa: E501
    Action("issues.next", "&Next Issue", lambda w: w.next_issue(), "F8", need=needs.issues),
    Action("help.shortcuts", "&Keys and Mouse", lambda w: w.show_keys(_keys_by_menu()), "?", "keyboard-outline"),
    Action("help.about", "&About", lambda w: w.show_about()),
)

_EXPORT = Menu("&Export", ("export.snapshot", "export.video", "export.glb", "export.mesh", "export.step", "-",
                           "export.html", "export.urdf", "export.mjcf"), "export-variant")
_UP = Menu("U&p Axis", ("up.z", "up.y", "up.x", "-", "up.-z", "up.-y", "up.-x"))
_VIEWS = Menu("&Views", (*(f"look.{view}" for view in _VIEW_KEYS), "-", _UP), "cube-outline")
_STYLE = Menu("S&tyle", (*(f"style.{mode}" for mode in MODES), "-", "color.by-part", "color.by-link", "-",
                         "view.perspective", "view.edges", "view.grid"), "palette-outline")
_TOOLS = ("tool.measure", "tool.section", "tool.explode")
_CHECKS = ("check.interference", "check.live", "check.stop", "check.limits", "check.swept", "-", "check.connections", "check.contract")  # noqa: E501
_PARTS = ("view.hide", "view.isolate", "view.ghost", "view.show_all")
_NEW_ANIMATIONS = ("animate.presets", "animate.turntable", "animate.explosion")
_ADD_KEYS = Menu("&Add", (Menu("&Preset", ("@preset keys",), "bookmark-outline"), "-",
                          "key.camera", "key.turntable", "-", "key.explode", "key.assemble", "-",
                          "key.fade_out", "key.fade_in", "key.hide", "key.show"))
_CHANGE = Menu("C&hange", ("animate.return", "animate.reverse", "animate.stretch", "-", "animate.delete"))
PLAYBAR_MENUS = (Menu("Other Animations", _NEW_ANIMATIONS), _ADD_KEYS, _CHANGE)

MENUS = (
    Menu("&File", ("file.open", Menu("Open Rece&nt", ("@recent",)), Menu("Open E&xample", ("@examples",)), "-",
                   "file.save", "file.save_copy", "file.revert", "-",
                   "file.reload", "file.watch", "file.encoding", "-", _EXPORT, "-", "file.close", "file.quit")),
    Menu("&Edit", ("edit.undo", "edit.redo", "-",
                   "edit.look", "edit.copy_reference", "edit.deselect", "edit.find", "-", "edit.preferences")),
    Menu("&View", ("view.fit", "view.fit_selection", _VIEWS, _UP, _STYLE, "-", *_PARTS, "-",
                   Menu("The&me", ("theme.system", "theme.light", "theme.dark")),
                   "dock.model", "dock.properties", "dock.pose", "dock.mechanism", "dock.checks", "dock.parts",
                   "dock.issues", "view.reset_layout", "view.full_screen")),
    Menu("&Motion", (Menu("Pre&sets", ("@presets",)), "pose.reset", "pose.sweep", "pose.straight_on",
                     "view.traces", "-",
                     "tool.move", "view.handles", "tool.wiggle", "-",
                     "clip.play", "clip.back", "clip.on", "clip.start", "clip.end", "clip.loop")),
    Menu("&Animate", ("animate.new", *_NEW_ANIMATIONS, "-", "animate.edit", "key.pose", _ADD_KEYS, _CHANGE, "-",
                      "key.previous", "key.next", "animate.follow")),
    Menu("&Rig", ("tool.find", "-", "tool.joint", "tool.slot", "tool.fasten", "tool.gears", "rig.coupling",
                  "tool.point", "rig.preset", "-", "rig.list")),
    Menu("&Loads", ("loads.parts", "loads.center", "-", "tool.load", "loads.on_joint", "loads.marks", "-",
                    "loads.holding", "loads.motors", "loads.joints")),
    Menu("&Inspect", (*_TOOLS, "-", "measure.copy", "measure.clear", "-",
                      *_CHECKS, "-", "dock.issues", "issues.next")),
    Menu("&Help", ("help.shortcuts", "help.about")),
)
_CHECK = Menu("Check", _CHECKS, "clipboard-check-outline")
TOOLBAR = ("file.open", "-", "view.fit", "view.show_all", _VIEWS, _STYLE, "-", "tool.move", "tool.joint", "-",
           *_TOOLS, "-", _CHECK, _EXPORT)
# The order in which the toolbar's buttons lose their words as room runs short.
TOOLBAR_RANKS = (("file.open", "view.fit", "view.show_all"), (_VIEWS, _STYLE), _TOOLS, (_CHECK, _EXPORT),
                 ("tool.move", "tool.joint"))
PART_MENU = Menu("", (*_PARTS, "-", "view.fit_selection", "view.fit", "-", "edit.look", "edit.copy_reference"))
# fmt: on


def _keys_by_menu() -> dict[str, list[tuple[str, str]]]:
    return {plain_title(menu.title): list(_keys_in(menu)) for menu in MENUS}


def _keys_in(menu: Menu, verb: str = "") -> Iterator[tuple[str, str]]:
    """Out of its menu, an entry such as "GLB" needs the verb that the menu gave it."""
    actions = {action.id: action for action in ACTIONS if action.key}
    for item in menu.items:
        if isinstance(item, Menu):
            yield from _keys_in(item, "Export " * (plain_title(item.title) == "Export"))
        elif action := actions.get(item):
            key = QKeySequence(action.key).toString(QKeySequence.SequenceFormat.NativeText)
            yield key, verb + plain_title(action.text)
