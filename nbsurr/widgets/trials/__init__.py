"""Controls and views of validation in one trial and across trials."""
