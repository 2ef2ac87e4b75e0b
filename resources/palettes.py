"""The colours of the light and dark themes, which the window and the exported page share."""

_NAMES = ("window", "base", "text", "muted", "faint", "line", "hover", "soft", "accent", "error", "ink", "warning")
_COLORS = {
    "light": "#F8F9FB #FFFFFF #1F2733 #657080 #A9B1BC #D9DEE5 #EBEEF2 #DCE9FD #2470E0 #C4322A #445061 #A85F00",
    "dark": "#24272C #2E3238 #E4E8EE #9CA6B3 #69727E #3F444C #33383F #2B4468 #4A90F5 #FF8078 #C5CCD6 #F2B24C",
}
PALETTES: dict[str, dict[str, str]] = {
    theme: dict(zip(_NAMES, colors.split(), strict=True)) for theme, colors in _COLORS.items()
}
GRADIENTS = {"light": ("#F4F6F8", "#D9DEE4"), "dark": ("#3A3F46", "#1E2024")}  # behind the model, from the top
