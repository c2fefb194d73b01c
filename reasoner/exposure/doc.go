// Package exposure models how a person's identity attributes give one another
// away, after Liau, Nokhbeh Zaeem and Barber, "An Evaluation Framework for Future
// Privacy Protection Systems: A Dynamic Identity Ecosystem Approach" (2020).
//
// An [Ecosystem] is a belief network whose nodes are safe or exposed. An
// [Analyst] answers its three queries: what is at risk, what was the likely
// cause, and what will it cost. A [Game] lets the owner and an attacker change
// attributes round by round until a target is exposed; its [Solution] holds both
// minimax policies, against which any [Strategy] of the owner can be measured.
// A [Matrix] is a zero-sum game of one round.
//
// The text under the paper's Table 1 swaps the players' mixes. The equilibrium of
// its payoffs is 8/21 and 13/21 for the owner, and 11/21 and 10/21 for the
// attacker.
//
// The queries are in queries.go and cause.go; a network too large for exact inference is
// sampled (gibbs.go, sampler.go). The game is solved by policy iteration (solve.go), which
// needs a matrix game solved in each state (simplex.go) and each pair of policies valued
// (play.go, gmres.go).
package exposure
