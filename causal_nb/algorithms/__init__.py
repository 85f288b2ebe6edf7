"""One method a file. Each is a plain function of a run, written to be read beside its paper."""
