"""Charts of validation in one trial and across trials."""
