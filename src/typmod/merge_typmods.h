/*
 * merge_typmods.h
 *		Finding the typmod that admits the values of two others.
 */
#ifndef CASEOPT_TYPMOD_MERGE_TYPMODS_H
#define CASEOPT_TYPMOD_MERGE_TYPMODS_H

typedef enum MergeResult
{
	MERGE_OK,	   /* the merged typmod admits all values of both, unchanged */
	MERGE_NONE,	   /* no typmod does */
	MERGE_CONFLICT /* none does, and mixing the two is probably a mistake */
} MergeResult;

/* Both typmods are valid ones of this type.  Sets *merged for MERGE_OK only. */
extern MergeResult typmod_merge(Oid type, int32 a, int32 b, int32 *merged);

/* The function that parses the type's typmods, or InvalidOid if it takes none. */
extern Oid typmod_input_function(Oid type);

#endif /* CASEOPT_TYPMOD_MERGE_TYPMODS_H */
