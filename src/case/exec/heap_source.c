/*
 * heap_source.c
 *		Batches straight from the pages of a heap table.
 *
 * The Seq Scan's own scan descriptor does the work that matters for
 * correctness: asked for one tuple, it picks the next page (with the other
 * workers, if the scan is parallel), prunes it, tests visibility, looks for
 * serializable conflicts, and lists the visible tuples.  This file takes that
 * whole list and tells the scan that it has reached the end of the page.  It
 * is the only one that knows the inside of a HeapScanDesc.
 *
 * It depends on heapgettup_pagemode() in heapam.c: that lists a page's tuples
 * in rs_vistuples, and moves on once rs_cindex is at the last of them.  If it
 * did not, each comparison with stock in sql/case_scan.sql would fail.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "case/exec/deform.h"
#include "case/exec/sources.h"
#include "common/compat.h"

/* A batch points into its pages, so they stay pinned.  A bulk read's ring has twice as many. */
#define MAX_BATCH_PAGES 16

/* So many tuples touch most lines of a page. */
#define DENSE_PAGE_TUPLES (BLCKSZ / (4 * LINE_BYTES))

typedef struct HeapSource
{
	Source source;
	SeqScanState *scan;
	bool streams;
	bool exhausted;

	/* The visible tuples of the scan's current page that are in no batch yet. */
	const OffsetNumber *pending;
	int npending;
	bool sparse_page;
	Buffer last_buffer;

	int page_limit;
	int final_page_limit;
	int npinned;
	int spare_pins;				/* its part of spare_pins_held */
	MemoryContextCallback exit; /* returns those after an error too */
	Buffer pinned[MAX_BATCH_PAGES];

	Deformer deformer;
} HeapSource;

/*
 * Any number of scans can be stopped halfway, by a LIMIT or in a cursor.  Each
 * holds one pin, as a Seq Scan does, and these are the others of them all.
 */
static int spare_pins_held = 0;

/*
 * Most of a scan is waiting for memory, which is fastest when it is read in
 * order.  A table that was read in one go lies in consecutive buffers, and
 * then the page to ask for is the next one.  A wrong guess does no harm.
 */
static void
prefetch_page(HeapSource *heap, Buffer buffer)
{
	const char *page = BufferGetPage(buffer);

	if (buffer == heap->last_buffer + 1 && !BufferIsLocal(buffer) && buffer < NBuffers)
		page += BLCKSZ;
	heap->last_buffer = buffer;

	heap->sparse_page = heap->npending < DENSE_PAGE_TUPLES;
	for (int offset = 0; offset < (heap->sparse_page ? 2 * LINE_BYTES : BLCKSZ);
		 offset += LINE_BYTES)
		__builtin_prefetch(page + offset, 0, 2);
}

static bool
next_page(HeapSource *heap)
{
	ScanState *scan = &heap->scan->ss;
	Relation relation = scan->ss_currentRelation;
	HeapScanDesc desc;

	/* A parallel scan has been given its descriptor by now. */
	if (scan->ss_currentScanDesc == NULL)
		scan->ss_currentScanDesc = begin_sequential_scan(scan);
	desc = (HeapScanDesc) scan->ss_currentScanDesc;

	if (!table_scan_getnextslot(&desc->rs_base, ForwardScanDirection, scan->ss_ScanTupleSlot))
		return false;

	if (desc->rs_base.rs_flags & SO_ALLOW_PAGEMODE)
	{
		Assert(desc->rs_cindex == 0);
		heap->pending = desc->rs_vistuples;
		heap->npending = (int) desc->rs_ntuples;
		desc->rs_cindex = desc->rs_ntuples - 1;
		if (relation->pgstat_info != NULL)
			tuples_returned_of(relation) += heap->npending - 1;
	}
	else
	{
		/* Under a snapshot that is not MVCC there is no list, only this tuple. */
		heap->pending = &desc->rs_ctup.t_self.ip_posid;
		heap->npending = 1;
	}
	prefetch_page(heap, desc->rs_cbuf);
	return true;
}

/* Moves as many pending tuples into the batch as fit. */
static void
take_pending(HeapSource *heap)
{
	Source *source = &heap->source;
	HeapScanDesc desc = (HeapScanDesc) heap->scan->ss.ss_currentScanDesc;
	Page page = BufferGetPage(desc->rs_cbuf);
	const OffsetNumber *offsets = heap->pending;
	HeapTupleHeader *tuples = &heap->deformer.tuples[source->nrows];
	int count = Min(heap->npending, BATCH_ROWS - source->nrows);

	IncrBufferRefCount(desc->rs_cbuf);
	heap->pinned[heap->npinned++] = desc->rs_cbuf;

	for (int i = 0; i < count; i++)
		tuples[i] = (HeapTupleHeader) PageGetItem(page, PageGetItemId(page, offsets[i]));
	if (heap->sparse_page)
		for (int i = 0; i < count; i++)
			__builtin_prefetch(&tuples[i]->t_hoff);
	if (source->tids != NULL)
		for (int i = 0; i < count; i++)
			ItemPointerSet(&source->tids[source->nrows + i], desc->rs_cblock, offsets[i]);

	source->nrows += count;
	heap->pending += count;
	heap->npending -= count;
}

static void
return_spare_pins(void *source)
{
	HeapSource *heap = source;

	spare_pins_held -= heap->spare_pins;
	heap->spare_pins = 0;
}

static void
unpin_pages(Source *source)
{
	HeapSource *heap = (HeapSource *) source;

	while (heap->npinned > 0)
		ReleaseBuffer(heap->pinned[--heap->npinned]);
	return_spare_pins(heap);
}

static void
restart_batch(Source *source)
{
	ListCell *lc;

	deform_start(&((HeapSource *) source)->deformer, source->nrows);
	foreach(lc, source->columns)
		((Column *) lfirst(lc))->loaded = false;
	source->live = ALL_ROWS;
	mask_keep_range(&source->live, 0, source->nrows);
}

static bool
next_batch(Source *source)
{
	HeapSource *heap = (HeapSource *) source;
	NodeInstrumentation *instrument = heap->scan->ss.ps.instrument;
	int pages = heap->page_limit;

	if (instrument != NULL)
		InstrStartNode(instrument);

	unpin_pages(source);
	if (heap->streams)
		pages = Min(pages, 1 + Max(2 * heap->final_page_limit - spare_pins_held, 0));

	source->nrows = 0;
	while (!heap->exhausted && source->nrows < BATCH_ROWS && heap->npinned < pages)
	{
		if (heap->npending > 0 || next_page(heap))
			take_pending(heap);
		else
			heap->exhausted = true;
	}
	heap->page_limit = Min(heap->page_limit * 2, heap->final_page_limit);

	if (heap->streams)
	{
		heap->spare_pins = Max(heap->npinned - 1, 0);
		spare_pins_held += heap->spare_pins;
	}
	restart_batch(source);

	/* The reader adds the rows, when it knows which ones pass the filter. */
	if (instrument != NULL)
		InstrStopNode(instrument, 0);
	return source->nrows > 0;
}

static void
load_column(Source *source, Column *column)
{
	deform_through(&((HeapSource *) source)->deformer, column, &source->live);
}

/* A small part of the buffers that this backend can count on. */
static int
pages_to_pin(Relation relation)
{
	int buffers =
		RelationUsesLocalBuffers(relation) ? num_temp_buffers / 16 : NBuffers / MaxBackends;

	return Max(Min(buffers / 4, MAX_BATCH_PAGES), 1);
}

Source *
heap_source_open(SeqScanState *scan, List *columns, bool streams, bool keeps_tids)
{
	HeapSource *heap = palloc0(sizeof(HeapSource));
	ListCell *lc;

	heap->source = (Source){.next = next_batch,
							.restart = restart_batch,
							.load = load_column,
							.close = unpin_pages,
							.columns = columns};
	if (keeps_tids)
		heap->source.tids = palloc(BATCH_ROWS * sizeof(ItemPointerData));
	heap->scan = scan;
	heap->streams = streams;
	heap->page_limit = heap->final_page_limit = pages_to_pin(scan->ss.ss_currentRelation);
	if (streams)
	{
		heap->page_limit = 1;
		heap->exit = (MemoryContextCallback){.func = return_spare_pins, .arg = heap};
		MemoryContextRegisterResetCallback(CurrentMemoryContext, &heap->exit);

		/* A page that the reader never gets to must not cause a serialization failure. */
		if (IsolationIsSerializable())
			heap->final_page_limit = 1;
	}

	deform_init(&heap->deformer, RelationGetDescr(scan->ss.ss_currentRelation));
	foreach(lc, columns)
	{
		Column *column = lfirst(lc);
		TargetEntry *entry = list_nth(scan->ss.ps.plan->targetlist, column->index);

		deform_into(&heap->deformer, castNode(Var, entry->expr)->varattno, column);
	}
	return &heap->source;
}
