"""Live views and controls. A control has an observable `.value`, and a view has a settable `.result`."""

from .causal import *
from .discovery import *
from .text import TableView as TableView
from .text import TextView as TextView
from .trials import *
from .view import ChartView as ChartView
