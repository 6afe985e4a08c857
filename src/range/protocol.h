/*
 * protocol.h
 *		How the client sent the statement at hand.
 */
#ifndef CASEOPT_PROTOCOL_H
#define CASEOPT_PROTOCOL_H

/* Is this argument of the planner a Query message, whose plan is run once and at once? */
extern bool protocol_is_simple(const char *query_string);

/*
 * Is the planner, or the start of the executor, serving the Bind message of a
 * named portal?  Its client can send other statements before Execute.
 */
extern bool protocol_plans_named_portal(void);
extern bool protocol_starts_named_portal(void);

/* Is this the text of the active portal's own query, rather than of one that it has led to? */
extern bool protocol_is_portal_text(const char *query_string);

#endif /* CASEOPT_PROTOCOL_H */
