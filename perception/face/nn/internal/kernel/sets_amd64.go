package kernel

import "golang.org/x/sys/cpu"

// Sets returns the sets that this processor can run, the fastest first.
func Sets() (sets []*Set) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []*Set{&Portable}
	}
	avx2 := simd("AVX2", 2)
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI {
		wide := avx2
		wide.Name, wide.PointwisePlanes, wide.DotPlanes, wide.ConvolvePlanes = "AVX-512", MostPlanes, MostPlanes, MostPlanes
		wide.Pointwise, wide.Dot, wide.Convolve, wide.Depthwise = pointwise512, dot512, convolveWidest, depthwise512
		sets = append(sets, &wide)
	}
	if cpu.X86.HasAVXVNNI {
		vnni := avx2
		vnni.Name, vnni.Dot = "AVX-VNNI", dotVNNI
		sets = append(sets, &vnni)
	}
	avx2.ShortSums = true
	return append(sets, &avx2, &Portable)
}

func convolveWidest(k *Convolve) {
	if k.DstPlanes == MostPlanes {
		convolve512(k)
	} else {
		convolveSIMD(k)
	}
}

func dotVNNI(k *Dot)
func pointwise512(k *Pointwise)
func dot512(k *Dot)
func convolve512(k *Convolve)
func depthwise512(k *Depthwise)
