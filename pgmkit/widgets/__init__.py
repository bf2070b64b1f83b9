"""Widgets for Jupyter. Each is one call, and its state can be read from Python."""

from pgmkit.widgets.graph_view import GraphView
from pgmkit.widgets.panel import Panel

__all__ = ["GraphView", "Panel"]
