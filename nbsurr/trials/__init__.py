"""Validation of a surrogate in one trial and across trials."""
