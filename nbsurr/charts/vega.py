"""The Vega runtime: as a script for browsers, and as a painter of still pictures."""

import os
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

import platformdirs
import vl_convert


@cache
def vega_bundle() -> str:
    """JavaScript that defines `window.vegaEmbed`. Building it takes seconds, so it is kept on disk."""
    path = platformdirs.user_cache_path("nbsurr") / f"vega-{version('vl-convert-python')}.js"
    try:
        return path.read_text(encoding="utf-8")
    except OSError:
        bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    partial = path.with_suffix(f".{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(bundle, encoding="utf-8")
        partial.replace(path)
    except OSError:
        pass  # a read-only home only costs time
    return bundle


def filled_spec(spec: Mapping[str, Any], data: Mapping[str, Any], signals: Mapping[str, Any]) -> dict[str, Any]:
    """One specification from the three parts that a live view keeps apart."""
    params = [
        {**param, "value": signals[param["name"]]} if param["name"] in signals else param
        for param in spec.get("params", ())
    ]
    return {**spec, "params": params, "datasets": {**spec.get("datasets", {}), **data}}


def still_svg(spec: Mapping[str, Any], data: Mapping[str, Any], signals: Mapping[str, Any]) -> str:
    """The picture that a browser would draw."""
    return vl_convert.vegalite_to_svg(filled_spec(spec, data, signals), allowed_base_urls=[])
