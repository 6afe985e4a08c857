/*
 * plan_note.c
 *		What a plan remembers of the decisions that made it.
 *
 * A cached plan runs long after it was made, maybe under other settings, and
 * after the statement's counters were reset or evicted.  So all that a call
 * reports travels with the plan.
 *
 * A PlannedStmt has no field for an extension.  The note goes, a word at a
 * time, into its list of invalidation items, under a cache id that no cache
 * has.  The plan cache copies such items and never acts on them, and neither
 * EXPLAIN nor the executor reads the list.
 */
#include "postgres.h"

#include "common/query_ids.h"
#include "track/plan_note.h"

#define NOTE_CACHE_ID (-0x7C0)

static void
begin_note(PlanNote *note, Reason aside)
{
	memset(note, 0, offsetof(PlanNote, needs));
	note->is_stock = aside != REASON_NONE;
	note->reason = aside == REASON_NONE || aside == REASON_OBSERVED ? REASON_NOTHING_TO_DO : aside;
}

static void
note_decision(PlanNote *note, const Verdict *verdict)
{
	if (reason_is_applied(verdict->reason))
	{
		note->features.words[verdict->reason / 32] |= 1U << (verdict->reason % 32);
		note->reason = REASON_NONE;
	}
	else if (note->reason == REASON_NOTHING_TO_DO && verdict->reason != REASON_OBSERVED)
	{
		note->reason = verdict->reason;
		note->function = verdict->function;
	}
}

void
plan_note_attach(PlannedStmt *stmt, const DecisionLog *log, Reason aside)
{
	PlanNote note;
	ListCell *lc;

	begin_note(&note, aside);
	foreach(lc, log->decisions)
		note_decision(&note, &((Decision *) lfirst(lc))->verdict);
	foreach(lc, log->tracked_ranges)
		if (note.nneeds < (int) lengthof(note.needs))
			note.needs[note.nneeds++] = *(IndexNeed *) lfirst(lc);

	for (const char *word = (char *) &note; word < (char *) (note.needs + note.nneeds);
		 word += sizeof(uint32))
	{
		PlanInvalItem *item = makeNode(PlanInvalItem);

		item->cacheId = NOTE_CACHE_ID;
		memcpy(&item->hashValue, word, sizeof(uint32));
		stmt->invalItems = lappend(stmt->invalItems, item);
	}
}

/* A plan from the fast path has no note.  It is the same on both sides, so the settings decide. */
pg_attribute_hot void
plan_note_read(const PlannedStmt *stmt, PlanNote *note)
{
	size_t size = 0;
	ListCell *lc;

	begin_note(note, reason_to_stand_aside(stmt->queryId));
	foreach(lc, stmt->invalItems)
	{
		const PlanInvalItem *item = lfirst(lc);

		if (item->cacheId == NOTE_CACHE_ID && size < sizeof(PlanNote))
		{
			memcpy((char *) note + size, &item->hashValue, sizeof(uint32));
			size += sizeof(uint32);
		}
	}
}
