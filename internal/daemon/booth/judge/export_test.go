package judge

import "slices"

// ProofNames lists the table's rows.
func ProofNames() (names []string) {
	for _, p := range proofs {
		names = append(names, p.name)
	}
	return names
}

// WithoutProof takes a row out of the table until restore is called.
func WithoutProof(name string) (restore func()) {
	table, clauses := proofs, refutations
	row := slices.IndexFunc(table, func(p proof) bool { return p.name == name })
	proofs = slices.Delete(slices.Clone(table), row, row+1)
	refutations = slices.DeleteFunc(slices.Clone(clauses), func(c *clause) bool {
		return slices.ContainsFunc(table[row].refutedBy, func(own clause) bool { return own.bit == c.bit })
	})
	return func() { proofs, refutations = table, clauses }
}
