"""A function for each chart. Each takes a result and returns an Altair chart."""

from .causal import *
from .discovery import *
from .trials import *
