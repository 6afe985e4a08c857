/*
 * json_key.h
 *		The containment that an equality on a key of a jsonb column implies.
 */
#ifndef CASEOPT_JSON_KEY_H
#define CASEOPT_JSON_KEY_H

#include "nodes/pathnodes.h"

/* A test that a GIN index on a column of the relation can serve, or NULL. */
extern Expr *json_key_containment(PlannerInfo *root, Index relid, Expr *clause);

#endif /* CASEOPT_JSON_KEY_H */
