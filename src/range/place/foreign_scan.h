/*
 * foreign_scan.h
 *		Giving ranges to the scan of a foreign table.
 */
#ifndef CASEOPT_FOREIGN_SCAN_H
#define CASEOPT_FOREIGN_SCAN_H

#include "nodes/pathnodes.h"

extern bool foreign_takes_ranges(const RelOptInfo *rel);

/* Arranges for the ranges to be in place when the wrapper first reads the table's filters. */
extern void foreign_intercept(RelOptInfo *rel);

#endif /* CASEOPT_FOREIGN_SCAN_H */
