"""The experiments of the two papers, as functions that return tables: `cln_mb` and `af`."""
