"""Widgets for Jupyter. Each is one call, and its state can be read from Python."""

from pgmkit.widgets.adjustment import AdjustmentExplorer
from pgmkit.widgets.drill import DrillPanel
from pgmkit.widgets.editor import DAGEditor
from pgmkit.widgets.equivalence import EquivalenceExplorer
from pgmkit.widgets.evidence import EvidenceExplorer
from pgmkit.widgets.graph_view import GraphView
from pgmkit.widgets.network import NetworkExplorer
from pgmkit.widgets.panel import Panel
from pgmkit.widgets.pc_player import PCPlayer
from pgmkit.widgets.pedigree import PedigreeExplorer
from pgmkit.widgets.plates import PlateExplorer
from pgmkit.widgets.ranking import RankingExplorer
from pgmkit.widgets.separation import DSeparationExplorer
from pgmkit.widgets.workbench import Workbench

__all__ = [
    "AdjustmentExplorer",
    "DAGEditor",
    "DSeparationExplorer",
    "DrillPanel",
    "EquivalenceExplorer",
    "EvidenceExplorer",
    "GraphView",
    "NetworkExplorer",
    "PCPlayer",
    "Panel",
    "PedigreeExplorer",
    "PlateExplorer",
    "RankingExplorer",
    "Workbench",
]
