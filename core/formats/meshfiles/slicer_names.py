"""Slicers keep names in a 3MF archive's settings, instead of in its model."""

from xml.etree import ElementTree

# Bambu Studio and OrcaSlicer write the first; PrusaSlicer and SuperSlicer the second.
SETTINGS_FILES = ("Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config")

Names = dict[tuple[str, ...], str]  # by an object's id, or by that and the id of one of its parts


def names_in(settings: ElementTree.Element) -> Names:
    names: Names = {}
    for whole in settings.iterfind("object"):
        identifier, parts = whole.get("id", ""), whole.findall("part")
        names[identifier,] = _name_of(whole)
        if len(parts) > 1:  # an only part is just its object's shape
            names |= {(identifier, part.get("id", "")): _name_of(part) for part in parts}
    return names


def _name_of(element: ElementTree.Element) -> str:
    entry = element.find("metadata[@key='name']")
    return "" if entry is None else " ".join(entry.get("value", "").split())
