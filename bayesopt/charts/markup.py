"""HTML and SVG as trees, in which users' text can only be text."""

from xml.etree.ElementTree import Element, tostring

Child = Element | str | None


def tag(spec: str, *children: Child, **attributes: object) -> Element:
    """`spec` is a tag with any classes, as in "circle.result.hollow". An attribute's underscores become hyphens."""
    name, *classes = spec.split(".")
    made = Element(name, {key.replace("_", "-"): str(value) for key, value in attributes.items() if value is not None})
    if classes:
        made.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            made.append(child)
        elif child and len(made):
            made[-1].tail = (made[-1].tail or "") + child
        elif child:
            made.text = (made.text or "") + child
    return made


def as_html(element: Element) -> str:
    return tostring(element, encoding="unicode", method="html")


def shortened(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    kept = (most - 1) // 2
    return text if len(text) <= most else f"{text[:kept]}…{text[-kept:]}"
