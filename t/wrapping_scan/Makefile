# A library that knows nothing of caseopt, for test_case_neighbours.py.
MODULES = wrapping_scan

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
