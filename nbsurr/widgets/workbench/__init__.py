"""From a user's file to a finished report, without code."""

from .bench import Workbench as Workbench
