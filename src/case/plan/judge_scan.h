/*
 * judge_scan.h
 *		Whether a CaseScan can compute a Seq Scan's target list, and which part of it.
 */
#ifndef CASEOPT_JUDGE_SCAN_H
#define CASEOPT_JUDGE_SCAN_H

#include "case/plan/place.h"

/* A target list in three layers, each over the one before. */
typedef struct ScanDivision
{
	List *columns;	  /* that the Seq Scan returns, the filter's among them */
	List *outputs;	  /* that the node computes by the batch */
	List *projection; /* that it computes by the row */
	NodeOptions options;
} ScanDivision;

/*
 * Takes the scan's target list, or some of its entries, and changes neither.
 * Returns the reason against a CaseScan, or REASON_NONE with *division filled.
 */
extern Reason judge_scan(const Place *place, const Plan *scan, List *target_list,
						 ScanDivision *division);

#endif /* CASEOPT_JUDGE_SCAN_H */
