/*
 * zone_order.h
 *		Claims of order for the functions that pass through local time.
 *
 * These look at the zone only under wants_order, and otherwise claim nothing.
 */
#ifndef CASEOPT_ZONE_ORDER_H
#define CASEOPT_ZONE_ORDER_H

#include "preimage/zone.h"

/* Has the zone always had one offset? */
extern bool zone_is_constant(const PreimageRequest *request, const Zone *zone);

/* For a function that numbers the cell of the grid in which its input's local time lies. */
extern void zone_claim_cells(PreimageRequest *request, const Zone *zone, const Grid *grid);

/* For date_trunc(). */
extern void zone_claim_truncation(PreimageRequest *request, const Zone *zone, const Grid *grid);

/* For a conversion among date, timestamp and timestamptz. */
extern void zone_claim_conversion(PreimageRequest *request, const Zone *zone);

#endif /* CASEOPT_ZONE_ORDER_H */
