package kernel

import "golang.org/x/sys/cpu"

// Sets returns the sets that this processor can run, the fastest first.
func Sets() (sets []*Set) {
	neon := simd("NEON", 1)
	if cpu.ARM64.HasASIMDDP {
		dot := neon
		dot.Name, dot.Dot = "NEON with dot product", dotSDOT
		sets = append(sets, &dot)
	}
	return append(sets, &neon, &Portable)
}

func dotSDOT(k *Dot)
