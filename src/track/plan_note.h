/*
 * plan_note.h
 *		What a plan remembers of the decisions that made it.
 */
#ifndef CASEOPT_TRACK_PLAN_NOTE_H
#define CASEOPT_TRACK_PLAN_NOTE_H

#include "common/decision.h"
#include "track/index_need.h"

/* A bit for each Reason that was applied. */
typedef struct FeatureSet
{
	uint32 words[NUM_REASONS / 32 + 1];
} FeatureSet;

/* Codes and OIDs only: no value from the statement. */
typedef struct PlanNote
{
	bool is_stock; /* observed, skipped or switched off */
	FeatureSet features;
	Reason reason; /* why there is no feature, or REASON_NONE */
	Oid function;  /* that the reason is about */
	int nneeds;
	IndexNeed needs[2 * MAX_NEEDS];
} PlanNote;

/* "aside" is why the plan is stock's, or REASON_NONE. */
extern void plan_note_attach(PlannedStmt *stmt, const DecisionLog *log, Reason aside);
extern void plan_note_read(const PlannedStmt *stmt, PlanNote *note);

static inline bool
feature_is_in(const FeatureSet *features, Reason reason)
{
	return (features->words[reason / 32] >> (reason % 32)) & 1;
}

#endif /* CASEOPT_TRACK_PLAN_NOTE_H */
