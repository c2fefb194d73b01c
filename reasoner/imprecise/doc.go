// Package imprecise computes posteriors on a [reasoner.Network] in the metrics
// that say how little is known: probability intervals ([Intervals]),
// Dempster-Shafer belief and plausibility ([DS]), the same with overlapping
// states ([DSm]), and triangular fuzzy numbers ([Fuzzy]).
//
// The engines share one shape. A constructor takes all the memory that the
// engine will ever use. Update sets the evidence, and Posterior then answers for
// one node, so a caller pays only for the nodes that it asks about. Neither
// allocates, and the same input always gives the same bits. An engine serves one
// goroutine at a time.
//
// Exact intervals and beliefs take exponential time in general. Each engine
// first finds bounds that are sure to contain the exact ones, and then spends
// [Options.Work] on closing the gap. [Bounds.Exact] says whether it did.
//
// # How it works
//
// All four engines run variable elimination on a plan (plan.go, arrange.go), which is
// laid out for each question over only the nodes that bear on it (selection.go).
//
//   - Fuzzy runs the plain sum (sum.go) three times, once for each corner of the triangles.
//   - Intervals first solves a relaxation that gives outer bounds (relax.go, odds.go), and
//     then narrows them by branch and bound over the rows' vertices (search.go).
//   - DS takes outer bounds from plain sums over beliefs and over plausibilities (ds.go), and
//     then tries elimination on whole mass functions (enumerate.go).
//   - DSm is DS on a network whose states are the regions of each node's Venn diagram.
package imprecise
