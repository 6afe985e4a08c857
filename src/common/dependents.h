/*
 * dependents.h
 *		The entries of pg_depend that refer to an object.
 */
#ifndef CASEOPT_DEPENDENTS_H
#define CASEOPT_DEPENDENTS_H

#include "catalog/pg_depend.h"

/* The entry lasts only for the call. */
typedef bool (*DependentVisitor)(const FormData_pg_depend *entry, void *context);

/* Stops, and returns true, once the visitor does.  Takes no lock on the object. */
extern bool visit_dependents(Oid catalog, Oid object, DependentVisitor visitor, void *context);

#endif /* CASEOPT_DEPENDENTS_H */
