"""A graph in the formats that other programs read."""

from xml.etree import ElementTree

import pandas as pd

from ..core.spreadsheet import safe_csv

_TYPES = {"b": "boolean", "i": "int", "f": "double"}


def csv(edges: pd.DataFrame) -> str:
    return safe_csv([edges.columns, *edges.itertuples(index=False)])


def dot(nodes: pd.DataFrame, edges: pd.DataFrame) -> str:
    """For Graphviz, with a column for each visit."""
    lines = ["digraph biomarkers {", "  rankdir=LR;"]
    for _, visit in nodes.groupby("tier"):
        lines.append("  { rank=same; " + " ".join(f"{_quoted(name)};" for name in visit.index) + " }")
    for source, target, directed, frequency, backwards in edges.itertuples(index=False):
        style = ("" if directed else ", dir=none") + (", color=red" if backwards else "")
        ends = f"{_quoted(source)} -> {_quoted(target)}"
        lines.append(f"  {ends} [frequency={frequency:.4f}, penwidth={4 * frequency:.2f}{style}];")
    return "\n".join([*lines, "}", ""])


def _quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def graphml(nodes: pd.DataFrame, edges: pd.DataFrame) -> str:
    """For Cytoscape, yEd and igraph. Few programs read mixed graphs, so `directed` is an attribute of each edge."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = ElementTree.Element("graph", edgedefault="directed")
    tables = {"node": (nodes.reset_index(names="id"), ["id"]), "edge": (edges, ["source", "target"])}
    for kind, (table, identity) in tables.items():
        fields = table.columns.drop(identity)
        for field in fields:
            declared = {"for": kind, "attr.name": field, "attr.type": _TYPES.get(table[field].dtype.kind, "string")}
            ElementTree.SubElement(root, "key", declared, id=field)
        for row in table.to_dict("records"):
            element = ElementTree.SubElement(graph, kind, {name: row[name] for name in identity})
            for field in fields:
                text = str(row[field])
                ElementTree.SubElement(element, "data", key=field).text = (
                    text.lower() if isinstance(row[field], bool) else text
                )
    root.append(graph)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
