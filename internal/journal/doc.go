// Package journal is a booth's audit log and its outbox: an append-only,
// checksummed, hash-chained log in segment files.
//
// A folder holds the segments, each named after its first sequence number; the
// mark and the tally, which remember how far writing and delivery have come; and
// the models that records cite. docs/journal.md gives the formats.
//
// [Open] returns the [Journal] that one process writes. [Inspect] returns a
// [Log], which only reads and may be used beside a running agent.
//
// Damage never stops a journal from opening. What is intact is kept, what is
// missing is declared in an alert, and no number is given out twice.
//
// A restored copy cannot know which numbers the original went on to use. Once it
// learns of them, [Journal.Move] puts its own records under a new id.
package journal
