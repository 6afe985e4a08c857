/*
 * hashing.h
 *		Whether a type's hash function can stand in for its comparisons.
 */
#ifndef CASEOPT_HASHING_H
#define CASEOPT_HASHING_H

/*
 * Do equal values have one hash?  The hash function of "name", for one, ignores
 * a nondeterministic collation that its equality follows.
 */
extern bool hash_follows_equality(Oid type, Oid collation);

#endif /* CASEOPT_HASHING_H */
