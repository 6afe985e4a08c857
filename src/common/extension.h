/*
 * extension.h
 *		Whether the extension exists in this database, and where its objects are.
 */
#ifndef CASEOPT_EXTENSION_H
#define CASEOPT_EXTENSION_H

#include "nodes/plannodes.h"

/* The version of the SQL objects that this library can use in full. */
#define EXTENSION_VERSION "1.1"

extern void extension_init(void);

/* These read the catalogs on a cache miss, so they need a transaction. */
extern bool extension_exists(void);
extern bool extension_is_updated(void); /* to EXTENSION_VERSION */

/*
 * The member with this name, or InvalidOid.  A database that has not been
 * updated lacks the newer members, and a feature that needs one stays off.
 */
extern Oid extension_function(const char *name);
extern Oid extension_type(const char *name);
extern Oid extension_relation(const char *name);

extern bool extension_function_is_for_plans(Oid function);

/*
 * Call this before putting a member into a plan.  It keeps the extension from
 * being dropped while that plan runs, and returns false if it is too late.
 */
extern bool extension_hold(void);

/* Counts the calls of extension_hold(), so that the planner hook can tell if a plan made one. */
extern uint64 extension_holds;

/* Has the plan made again after extension_invalidate_plans(), CREATE or DROP EXTENSION. */
extern void extension_track_plan(PlannedStmt *stmt, bool uses_members);

/* Whether the last entry of the plan's range table is there only for its lock. */
extern bool extension_is_locked_by(const PlannedStmt *stmt);

/* Replans this connection's cached plans, without parsing them again.  Needs no transaction. */
extern void extension_invalidate_plans(void);

/* The same in every connection and on standbys, once the transaction commits. */
extern void extension_invalidate_all_plans(void);

#endif /* CASEOPT_EXTENSION_H */
