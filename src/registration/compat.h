/*
 * compat.h
 *		The differences between PostgreSQL versions that registration meets.
 */
#ifndef CASEOPT_REGISTRATION_COMPAT_H
#define CASEOPT_REGISTRATION_COMPAT_H

/* What the current user may do with a function. */
#if PG_VERSION_NUM >= 160000
#define may_execute(function) \
	(object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK)
#define owns_function(function) object_ownercheck(ProcedureRelationId, function, GetUserId())
#else
#define may_execute(function) (pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK)
#define owns_function(function) pg_proc_ownercheck(function, GetUserId())
#endif

#endif /* CASEOPT_REGISTRATION_COMPAT_H */
