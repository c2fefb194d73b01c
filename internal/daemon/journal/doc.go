// Package journal is a booth's audit log and its outbox: an append-only,
// checksummed, hash-chained log in segment files. docs/journal.md gives the formats.
//
// [Open] returns the [Journal] that one process writes. [Inspect] returns a
// [Log], which only reads and may be used beside a running agent.
//
// A journal's folder holds:
//
//   - the segments, each named after its first sequence number;
//   - the checkpoint, in the files "mark" and "tally", which says how far writing
//     and delivery have come;
//   - the models that records cite.
//
// A record takes one way to the disk. The writer gives it a number and chains it,
// the segment writer stores and syncs it, the checkpoint counts it, and only then
// does the Log show it to readers. So nobody sees a record that a power cut could
// take back.
//
// Damage never stops a journal from opening. What is intact is kept, what is
// missing is declared in an alert, and no number is given out twice.
//
// A restored copy cannot know which numbers the original went on to use. Once it
// learns of them, [Journal.Move] puts its own records under a new id.
package journal
