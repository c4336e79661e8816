"""Files and frames to validated inputs; imputation; examples and simulators."""
